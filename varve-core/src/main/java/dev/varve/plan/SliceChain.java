package dev.varve.plan;

import dev.varve.model.Blocker;
import dev.varve.model.PreviousSlice;
import dev.varve.model.ResolvedModel;
import dev.varve.receipt.InputStamp;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.time.Slice;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Links each slice of a model that reads {@code previous} to the one before it. The slices must be planned in date order. */
final class SliceChain {
    static final String CHANGED = "the slice before it changed";

    private final ResolvedModel resolved;
    private final TableState own;
    private final ModelRange range;
    private final NavigableMap<Slice, Receipt> staying;
    private final NavigableMap<Slice, Blocker> blocked;
    private final NavigableSet<Slice> planned = new TreeSet<>();

    /**
     * What the slice before means for a slice. For a model that does not read it, it means nothing.
     *
     * @param stale whether the stored slice was built from other values
     * @param pending whether the slice before is yet to be built in this run
     * @param dropped whether {@code keep} has dropped it
     */
    record Link(
            Optional<InputStamp> stamp, Optional<Blocker> blocker, boolean stale, boolean pending, boolean dropped) {}

    /**
     * @param staying the stored slices that the plan does not drop
     * @param blocked the slices that have been found blocked so far
     */
    SliceChain(
            ResolvedModel resolved,
            TableState own,
            ModelRange range,
            NavigableMap<Slice, Receipt> staying,
            NavigableMap<Slice, Blocker> blocked) {
        this.resolved = resolved;
        this.own = own;
        this.range = range;
        this.staying = staying;
        this.blocked = blocked;
    }

    Link link(Slice slice) {
        if (resolved.previous().isEmpty()) {
            return new Link(Optional.empty(), Optional.empty(), false, false, false);
        }
        PreviousSlice previous = resolved.previous().get();
        Optional<Slice> before = before(slice);
        Optional<Receipt> stored = before.map(staying::get);
        boolean pending = before.filter(planned::contains).isPresent();
        Optional<Blocker> blocker = before.map(blocked::get);
        if (blocker.isEmpty() && before.isPresent() && stored.isEmpty() && !pending) {
            blocker = Optional.of(new Blocker(
                    Blocker.Cause.WAITING,
                    before.get().in(resolved.name()) + " is not built, and each slice reads the one before"));
        }
        Receipt receipt = staying.get(slice);
        return new Link(
                Optional.of(previous.stamp(slice, stored, own.version())),
                blocker,
                receipt != null && !previous.follows(receipt, stored),
                pending,
                !pending && stored.filter(Receipt::isDropped).isPresent());
    }

    private Optional<Slice> before(Slice slice) {
        return Stream.of(
                        range.before(slice),
                        Optional.ofNullable(staying.lowerKey(slice)),
                        Optional.ofNullable(planned.lower(slice)))
                .flatMap(Optional::stream)
                .max(Comparator.naturalOrder());
    }

    void plan(Slice slice) {
        planned.add(slice);
    }

    List<String> warnings() {
        return resolved.previous().isEmpty() || planned.isEmpty()
                ? List.of()
                : Stream.concat(ofEarlierQuery().stream(), ofLeftBehind().stream())
                        .toList();
    }

    private Optional<String> ofLeftBehind() {
        return planned.stream()
                .map(staying::higherKey)
                .filter(next -> next != null && !planned.contains(next) && !blocked.containsKey(next))
                .findFirst()
                .map(next ->
                        "%s is not built in this run, so it still goes on from the old values of the slice before. To carry the new ones through, run: varve run %s --from %s --force"
                                .formatted(next.in(resolved.name()), resolved.name(), next));
    }

    private Optional<String> ofEarlierQuery() {
        return before(planned.first())
                .filter(slice -> own.receipt(slice)
                        .flatMap(Receipt::recipe)
                        .map(own.recipes()::get)
                        .filter(recipe ->
                                !recipe.undatedHash().equals(resolved.recipe().undatedHash()))
                        .isPresent())
                .map(slice ->
                        "%s goes on from %s, which an earlier query built. To carry the new one through from the beginning, run the model with --force."
                                .formatted(planned.first().in(resolved.name()), slice));
    }
}
