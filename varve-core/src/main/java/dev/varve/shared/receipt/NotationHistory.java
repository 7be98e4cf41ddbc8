package dev.varve.shared.receipt;

import dev.varve.shared.schema.SettledType;
import dev.varve.shared.time.Slice;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** How each of a source's deliveries was read. From it, a delivery gets the evidence that it would get if all had come in the order of their dates. */
public final class NotationHistory {

    private final Map<Slice, Set<ColumnNotation>> bySlice = new HashMap<>();
    private final Map<ColumnNotation, NavigableSet<Slice>> neighbours = new HashMap<>();

    public NotationHistory(Collection<Receipt> receipts) {
        receipts.forEach(receipt -> put(receipt.slice(), receipt.notations()));
    }

    /** Replaces what is known of a slice. */
    public void put(Slice slice, Set<ColumnNotation> notations) {
        of(slice).stream()
                .filter(ColumnNotation::canBeFollowed)
                .forEach(old -> slicesWith(old).remove(slice));
        notations.stream()
                .filter(ColumnNotation::canBeFollowed)
                .forEach(decision -> slicesWith(decision).add(slice));
        bySlice.put(slice, notations);
    }

    public Set<Slice> slices() {
        return Set.copyOf(bySlice.keySet());
    }

    private Set<ColumnNotation> of(Slice slice) {
        return bySlice.getOrDefault(slice, Set.of());
    }

    private NavigableSet<Slice> slicesWith(ColumnNotation decision) {
        return neighbours.computeIfAbsent(
                new ColumnNotation(decision.column(), decision.notation(), ColumnNotation.Basis.SHOWN),
                key -> new TreeSet<>());
    }

    /** @param adds whether the slice keeps files of its own, which then count as earlier */
    public NeighbourNotations neighboursOf(Slice slice, boolean adds) {
        Set<ColumnNotation> earlier = new HashSet<>();
        Map<ColumnNotation, Slice> later = new HashMap<>();
        neighbours.forEach((decision, slices) -> {
            if (!slices.headSet(slice, adds).isEmpty()) {
                earlier.add(decision);
            }
            Optional.ofNullable(slices.higher(slice)).ifPresent(next -> later.put(decision, next));
        });
        // A delivery that has shown both notations decides nothing.
        later.entrySet()
                .removeIf(next -> isShown(
                        of(next.getValue()),
                        next.getKey().column(),
                        next.getKey().notation().other()));
        return new NeighbourNotations(
                earlier,
                later.entrySet().stream()
                        .sorted(Map.Entry.<ColumnNotation, Slice>comparingByValue()
                                .thenComparing(entry -> entry.getKey().toString()))
                        .map(Map.Entry::getKey)
                        .toList());
    }

    /** Returns a column that the slice would now read differently, or not at all. */
    public Optional<String> contradicted(Slice slice) {
        Set<ColumnNotation> own = of(slice);
        if (own.stream().allMatch(decision -> decision.basis() == ColumnNotation.Basis.SHOWN)) {
            return Optional.empty();
        }
        NeighbourNotations now = neighboursOf(slice, false);
        return own.stream()
                .filter(decision -> decision.basis() != ColumnNotation.Basis.SHOWN
                        && !isShown(own, decision.column(), decision.notation()))
                .filter(decision -> now.contradict(decision)
                        || isShown(own, decision.column(), decision.notation().other()))
                .map(ColumnNotation::column)
                .min(Comparator.naturalOrder());
    }

    /** A slice has more than one notation for a column where its files came one by one. */
    private static boolean isShown(Set<ColumnNotation> notations, String column, SettledType.Notation notation) {
        return notations.contains(new ColumnNotation(column, notation, ColumnNotation.Basis.SHOWN));
    }
}
