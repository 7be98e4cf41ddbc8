package dev.varve.project.model;

import dev.varve.shared.time.Slice;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The slices that a model's inputs call for. There may be very many, so they are not held as a list.
 *
 * @param only if given, the range has no other slices
 */
public record SliceRange(Slice first, Slice last, Optional<NavigableSet<Slice>> only) {
    public static final SliceRange WHOLE = new SliceRange(Slice.WHOLE, Slice.WHOLE, Optional.empty());

    /** From the first of the slices to the last. */
    static Optional<SliceRange> spanning(NavigableSet<Slice> slices) {
        return slices.isEmpty()
                ? Optional.empty()
                : Optional.of(new SliceRange(slices.first(), slices.last(), Optional.empty()));
    }

    SliceRange only(NavigableSet<Slice> slices) {
        return new SliceRange(first, last, Optional.of(slices));
    }

    public SliceRange from(Slice slice) {
        return slice.compareTo(first) > 0 ? new SliceRange(slice, last, only) : this;
    }

    public SliceRange upTo(Slice slice) {
        return slice.compareTo(last) < 0 ? new SliceRange(first, slice, only) : this;
    }

    public SliceRange extendedTo(Slice slice) {
        return slice.compareTo(last) > 0 ? new SliceRange(first, slice, only) : this;
    }

    public SliceRange including(List<Slice> others) {
        if (others.isEmpty()) {
            return this;
        }
        NavigableSet<Slice> all = new TreeSet<>(only.orElse(new TreeSet<>(List.of(first, last))));
        all.addAll(others);
        return new SliceRange(all.first(), all.last(), only.map(any -> all));
    }

    public boolean isEmpty() {
        return first.compareTo(last) > 0;
    }

    public boolean contains(Slice slice) {
        return first.compareTo(slice) <= 0
                && slice.compareTo(last) <= 0
                && only.map(slices -> slices.contains(slice)).orElse(true);
    }

    /** Returns its last slice before this one. */
    public Optional<Slice> before(Slice slice) {
        Slice bound = Collections.min(List.of(slice.plus(-1), last));
        return Optional.ofNullable(only.isPresent() ? only.get().floor(bound) : bound)
                .filter(this::contains);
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
