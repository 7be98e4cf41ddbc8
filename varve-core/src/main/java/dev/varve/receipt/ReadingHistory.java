package dev.varve.receipt;

import dev.varve.schema.SettledColumn;
import dev.varve.schema.SettledType;
import dev.varve.time.Slice;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** How each of a source's deliveries was read. From it, a delivery gets the clues that it would get if all had come in the order of their dates. */
public final class ReadingHistory {
    private final Set<Reading> unrecorded = new HashSet<>();
    private final Map<Slice, Set<Reading>> bySlice = new HashMap<>();
    private final Map<Reading, NavigableSet<Slice>> clues = new HashMap<>();

    /** @param settled has the ways of the deliveries whose receipts have no readings. They count as earlier than any other */
    public ReadingHistory(List<SettledColumn> settled, Collection<Receipt> receipts) {
        settled.forEach(column -> addUnrecorded(column.name(), column.type()));
        receipts.forEach(receipt -> put(receipt.slice(), receipt.readings()));
    }

    private void addUnrecorded(String path, SettledType type) {
        if (type instanceof SettledType.Single single) {
            Stream.concat(single.marks().stream(), single.orders().stream())
                    .forEach(way -> unrecorded.add(new Reading(path, way, Reading.Basis.SHOWN)));
        } else if (type instanceof SettledType.Struct struct) {
            struct.fields().forEach(field -> addUnrecorded(path + "." + field.name(), field.type()));
        } else if (type instanceof SettledType.Array array) {
            addUnrecorded(path + "[]", array.items());
        } else if (type instanceof SettledType.MapOf map) {
            addUnrecorded(path + " keys", map.keys());
            addUnrecorded(path + "[]", map.items());
        }
    }

    /** Replaces what is known of a slice. */
    public void put(Slice slice, Set<Reading> readings) {
        of(slice).stream()
                .filter(Reading::isClue)
                .forEach(old -> slicesWith(old).remove(slice));
        readings.stream()
                .filter(Reading::isClue)
                .forEach(reading -> slicesWith(reading).add(slice));
        bySlice.put(slice, readings);
    }

    public Set<Slice> slices() {
        return Set.copyOf(bySlice.keySet());
    }

    private Set<Reading> of(Slice slice) {
        return bySlice.getOrDefault(slice, Set.of());
    }

    private NavigableSet<Slice> slicesWith(Reading reading) {
        return clues.computeIfAbsent(
                new Reading(reading.column(), reading.way(), Reading.Basis.SHOWN), key -> new TreeSet<>());
    }

    /** @param adds whether the slice keeps files of its own, which then count as earlier */
    public Clues cluesFor(Slice slice, boolean adds) {
        Set<Reading> earlier = new HashSet<>(unrecorded);
        Map<Reading, Slice> later = new HashMap<>();
        clues.forEach((reading, slices) -> {
            if (!slices.headSet(slice, adds).isEmpty()) {
                earlier.add(reading);
            }
            Optional.ofNullable(slices.higher(slice)).ifPresent(next -> later.put(reading, next));
        });
        return new Clues(
                earlier,
                later.entrySet().stream()
                        .sorted(Map.Entry.<Reading, Slice>comparingByValue()
                                .thenComparing(entry -> entry.getKey().toString()))
                        .map(Map.Entry::getKey)
                        .toList());
    }

    /** Returns a column that the slice would now read differently, or not at all. */
    public Optional<String> contradicted(Slice slice) {
        Set<Reading> own = of(slice);
        if (own.stream().allMatch(reading -> reading.basis() == Reading.Basis.SHOWN)) {
            return Optional.empty();
        }
        Clues now = cluesFor(slice, false);
        return own.stream()
                .filter(reading ->
                        reading.basis() != Reading.Basis.SHOWN && !isShown(own, reading.column(), reading.way()))
                .filter(reading -> now.contradict(reading)
                        || isShown(own, reading.column(), reading.way().other()))
                .map(Reading::column)
                .min(Comparator.naturalOrder());
    }

    /** A slice has more than one reading of a column where its files came one by one. */
    private static boolean isShown(Set<Reading> readings, String column, SettledType.Way way) {
        return readings.contains(new Reading(column, way, Reading.Basis.SHOWN));
    }
}
