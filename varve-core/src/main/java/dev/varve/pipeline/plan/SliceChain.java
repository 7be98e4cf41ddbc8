package dev.varve.pipeline.plan;

import dev.varve.project.model.Blocker;
import dev.varve.project.model.PreviousSlice;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Slice;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Links each slice of a model that reads {@code previous} to the one before it. The slices must be planned in date order. */
final class SliceChain {
    static final String CHANGED = "the slice before it changed";

    private final ResolvedModel resolved;
    private final TableState own;
    private final ModelRange range;
    private final NavigableMap<Slice, Receipt> staying;
    private final Map<Slice, Verdict> verdicts;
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

    /** @param verdicts those so far, which begin with the slices that are dropped */
    SliceChain(ModelState state, ModelRange range, Map<Slice, Verdict> verdicts) {
        this.resolved = state.resolved();
        this.own = state.table();
        this.range = range;
        this.verdicts = verdicts;
        this.staying = new TreeMap<>(state.receipts());
        staying.keySet().removeIf(slice -> verdicts.get(slice) instanceof Verdict.Drop);
    }

    private Optional<Blocker> blockerOf(Slice slice) {
        return verdicts.get(slice) instanceof Verdict.Blocked blocked
                ? Optional.of(blocked.blocker())
                : Optional.empty();
    }

    Link link(Slice slice) {
        if (resolved.previous().isEmpty()) {
            return new Link(Optional.empty(), Optional.empty(), false, false, false);
        }
        PreviousSlice previous = resolved.previous().get();
        Optional<Slice> before = before(slice);
        Optional<Receipt> stored = before.map(staying::get);
        boolean pending = before.filter(planned::contains).isPresent();
        Optional<Blocker> blocker = before.flatMap(this::blockerOf);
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
                        range.before(slice).filter(other -> !own.isClosed(other)),
                        Optional.ofNullable(staying.lowerKey(slice)),
                        Optional.ofNullable(planned.lower(slice)))
                .flatMap(Optional::stream)
                .max(Comparator.naturalOrder());
    }

    void plan(Slice slice) {
        planned.add(slice);
    }

    Stream<String> warnings() {
        return resolved.previous().isEmpty() || planned.isEmpty()
                ? Stream.empty()
                : Stream.concat(ofEarlierQuery().stream(), ofLeftBehind().stream());
    }

    private Optional<String> ofLeftBehind() {
        return planned.stream()
                .map(staying::higherKey)
                .filter(next -> next != null
                        && !planned.contains(next)
                        && blockerOf(next).isEmpty())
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
                        "%s goes on from %s, which an earlier query built. To carry the new one through from the beginning, %s."
                                .formatted(
                                        planned.first().in(resolved.name()),
                                        slice,
                                        own.isClosed(slice) ? "reopen what is closed" : "run the model with --force"));
    }
}
