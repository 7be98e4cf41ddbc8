package dev.varve;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Lineage} folded for people to read: many slices of one input are one entry, whose inputs are those of them all.
 *
 * @param slices of one table, and at least one
 * @param repeated whether its inputs are left out, since the tree has them further up
 */
public record LineageRange(List<Lineage> slices, List<LineageRange> inputs, boolean repeated) {
    private static final int MOST_APART = 3;

    private record Stored(String table, @Nullable String slice, long version, List<String> files, boolean gone) {
        static Stored of(Lineage slice) {
            return new Stored(slice.table(), slice.slice(), slice.version(), slice.files(), slice.gone());
        }
    }

    public static LineageRange of(Lineage lineage) {
        return of(List.of(lineage), new HashSet<>());
    }

    private static LineageRange of(List<Lineage> reads, Set<List<Stored>> shown) {
        Map<Stored, Lineage> distinct = new LinkedHashMap<>();
        reads.forEach(read -> distinct.merge(Stored.of(read), read, LineageRange::both));
        List<Lineage> slices = List.copyOf(distinct.values());
        if (slices.stream().anyMatch(slice -> !slice.inputs().isEmpty())
                && !shown.add(List.copyOf(distinct.keySet()))) {
            return new LineageRange(slices, List.of(), true);
        }

        List<LineageRange> inputs = new ArrayList<>();
        for (List<Lineage> ofTable : grouped(
                slices.stream().flatMap(slice -> slice.inputs().stream()),
                input -> input.table() + " " + input.gone())) {
            Collection<List<Lineage>> apart = grouped(ofTable.stream(), Stored::of);
            (apart.size() > MOST_APART ? List.of(ofTable) : apart).forEach(group -> inputs.add(of(group, shown)));
        }
        return new LineageRange(slices, inputs, false);
    }

    private static Collection<List<Lineage>> grouped(Stream<Lineage> slices, Function<Lineage, Object> key) {
        return slices.collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    /** Joins two reads of one slice, which differ only in who fell back on it. */
    private static Lineage both(Lineage one, Lineage other) {
        return other.fallbackFor().isEmpty()
                ? one
                : new Lineage(
                        one.table(),
                        one.slice(),
                        one.version(),
                        one.pinned(),
                        one.files(),
                        one.inputs(),
                        one.query(),
                        Stream.concat(one.fallbackFor().stream(), other.fallbackFor().stream())
                                .distinct()
                                .toList(),
                        one.gone());
    }

    public String table() {
        return slices.get(0).table();
    }

    /** Returns its slices, as in {@code 2020-06-01..2020-06-07}; empty for a table without any. */
    public String span() {
        return Slices.fold(slices.stream()
                .map(Lineage::slice)
                .filter(Objects::nonNull)
                .distinct()
                .toList());
    }

    /** Returns what to say beside it, as in {@code version 3, pinned}. */
    public String remarks() {
        LongSummaryStatistics versions =
                slices.stream().mapToLong(Lineage::version).summaryStatistics();
        return (versions.getMin() == versions.getMax() ? "version " : "versions up to ")
                + versions.getMax()
                + (slices.get(0).pinned() ? ", pinned" : "")
                + (repeated ? ", as above" : "");
    }

    public List<String> files() {
        return slices.stream()
                .flatMap(slice -> slice.files().stream())
                .distinct()
                .toList();
    }

    /** Returns a sentence for each fallback on one of its slices, and one if the receipt ends here. */
    public List<String> warnings() {
        return Stream.concat(
                        slices.stream()
                                .filter(slice -> !slice.fallbackFor().isEmpty())
                                .map(slice -> "%s fell back on %s"
                                        .formatted(Slices.fold(slice.fallbackFor()), slice.slice())),
                        Stream.of("the receipt ends here, since this version is no longer in the log")
                                .filter(any -> slices.get(0).gone()))
                .toList();
    }
}
