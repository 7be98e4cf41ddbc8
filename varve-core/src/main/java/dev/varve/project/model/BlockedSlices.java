package dev.varve.project.model;

import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Slice;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What of one table cannot be built or read now.
 *
 * @param ofTable what blocks all of it, whichever slices it has or should have
 * @param hours for each failed delivery of events whose times are all known, the hours that it touches
 */
public record BlockedSlices(
        Optional<Blocker> ofTable, NavigableMap<Slice, Blocker> bySlice, Map<Slice, EventHours> hours) {
    public static final BlockedSlices NONE = of(Map.of());

    /** The one slice of a table without slices is all of it. */
    public static BlockedSlices of(Map<Slice, Blocker> slices) {
        NavigableMap<Slice, Blocker> bySlice = new TreeMap<>(slices);
        return new BlockedSlices(Optional.ofNullable(bySlice.remove(Slice.WHOLE)), bySlice, Map.of());
    }

    public static BlockedSlices all(Blocker blocker) {
        return NONE.andAll(blocker);
    }

    public BlockedSlices andAll(Blocker blocker) {
        return new BlockedSlices(Optional.of(blocker), bySlice, hours);
    }

    public BlockedSlices touching(Map<Slice, EventHours> known) {
        return new BlockedSlices(ofTable, bySlice, known);
    }

    public boolean isEmpty() {
        return ofTable.isEmpty() && bySlice.isEmpty();
    }

    /** That of the table comes first, and then those of its slices in order. */
    public Stream<Blocker> blockers() {
        return Stream.concat(ofTable.stream(), bySlice.values().stream());
    }
}
