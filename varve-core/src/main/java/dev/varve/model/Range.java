package dev.varve.model;

import dev.varve.value.Slice;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The slices that a model's inputs call for. It may be vast, so it is not a list.
 *
 * @param only if given, the range has no other slices
 */
public record Range(Slice first, Slice last, Optional<NavigableSet<Slice>> only) {
    public static final Range WHOLE = new Range(Slice.WHOLE, Slice.WHOLE, Optional.empty());

    /** From the first of the slices to the last. */
    static Optional<Range> spanning(NavigableSet<Slice> slices) {
        return slices.isEmpty()
                ? Optional.empty()
                : Optional.of(new Range(slices.first(), slices.last(), Optional.empty()));
    }

    Range only(NavigableSet<Slice> slices) {
        return new Range(first, last, Optional.of(slices));
    }

    public Range from(Slice slice) {
        return slice.compareTo(first) > 0 ? new Range(slice, last, only) : this;
    }

    public Range upTo(Slice slice) {
        return slice.compareTo(last) < 0 ? new Range(first, slice, only) : this;
    }

    public Range extendedTo(Slice slice) {
        return slice.compareTo(last) > 0 ? new Range(first, slice, only) : this;
    }

    public boolean isEmpty() {
        return first.compareTo(last) > 0;
    }

    public boolean contains(Slice slice) {
        return first.compareTo(slice) <= 0
                && slice.compareTo(last) <= 0
                && only.map(slices -> slices.contains(slice)).orElse(true);
    }

    public long size() {
        return isEmpty() || only.isPresent() || first.isWhole() ? stream().count() : first.until(last) + 1;
    }

    public Stream<Slice> stream() {
        if (isEmpty()) {
            return Stream.empty();
        }
        if (first.isWhole()) {
            return Stream.of(first);
        }
        return only.map(slices -> slices.subSet(first, true, last, true).stream())
                .orElseGet(() -> LongStream.rangeClosed(0, first.until(last)).mapToObj(first::plus));
    }
}
