package dev.varve.pipeline.plan;

import dev.varve.project.model.SliceRange;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;

/** The one place that decides why a model's stored slice is held. It takes each held slice that a plan would lose to the {@link LossGuard}. */
final class SliceHolds {
    private final ModelState state;
    private final PlanScope scope;
    private final FrozenSlices freeze;
    private final SliceHistory history;
    private final DeliveryHorizon horizon;
    private final LossGuard guard;

    SliceHolds(ModelState state, FrozenSlices freeze, SliceHistory history, DeliveryHorizon horizon, LossGuard guard) {
        this.state = state;
        this.scope = state.scope();
        this.freeze = freeze;
        this.history = history;
        this.horizon = horizon;
        this.guard = guard;
    }

    Optional<Hold> on(Receipt receipt) {
        if (state.table().isClosed(receipt.slice())) {
            return Optional.of(Hold.CLOSED);
        }
        if (isPinned(receipt)) {
            return Optional.of(Hold.PINNED);
        }
        if (freeze.wasFrozen(receipt.slice()) || freeze.isFrozen(receipt.slice())) {
            return Optional.of(Hold.FROZEN);
        }
        return receipt.inputs().stream().anyMatch(stamp -> history.isDropped(receipt, stamp))
                ? Optional.of(Hold.INPUT_DROPPED)
                : Optional.empty();
    }

    boolean isPinned(Receipt receipt) {
        return receipt.isPinned() && !scope.pins().release();
    }

    /** Only an erase reaches a closed slice. This holds one that is not stored too, so that none is added. */
    boolean staysClosed(Slice slice) {
        return state.table().isClosed(slice)
                && !scope.repairs().overridesHolds(slice)
                && !(scope.consents().contains(PlanScope.Consent.RECOMPUTE_CLOSED)
                        && state.stored(slice).isPresent());
    }

    /** In another zone, the open slices would not begin where the closed ones end, and the hours between would count twice or never. */
    Optional<String> refusalOfZone() {
        return state.table()
                .closed()
                .filter(closed -> !closed.end().equals(Slice.of(closed.until()).start(state.zone())))
                .map(closed ->
                        "It was closed in the time zone %s, and the project's is now %s. Nothing was changed. Take the edit back, or reopen all that is closed."
                                .formatted(closed.zone(), state.zone()));
    }

    boolean staysFrozen(Receipt receipt) {
        return freeze.isFrozen(receipt.slice()) && !overridesFreeze(receipt);
    }

    /** Setting or lifting a slice's pin is as deliberate as force. */
    private boolean overridesFreeze(Receipt receipt) {
        return scope.forces()
                || scope.repairs().overridesHolds(receipt.slice())
                || !scope.pins().set().isEmpty()
                || (scope.pins().release() && receipt.isPinned());
    }

    /**
     * Drops a slice that has left the range, unless it is held.
     *
     * @param natural the range that the inputs call for
     */
    Verdict judgeOutOfRange(Receipt receipt, Optional<SliceRange> natural) {
        if (state.table().isClosed(receipt.slice())) {
            return new Verdict.Held(Hold.CLOSED, Optional.of(ModelPlan.OUT_OF_RANGE));
        }
        Optional<Hold> hold =
                on(receipt).or(() -> Optional.of(Hold.INPUT_DROPPED).filter(any -> wouldReadDropped(receipt)));
        if (guard.permits(receipt.slice(), hold, () -> history.editThatExcludes(receipt, natural))) {
            return new Verdict.Drop();
        }
        return freeze.isFrozen(receipt.slice())
                ? new Verdict.Held(Hold.FROZEN, Optional.of(ModelPlan.OUT_OF_RANGE))
                : new Verdict.Held(hold.orElseThrow(), Optional.empty());
    }

    /** Returns whether an edited query would read what {@code keep} has dropped, so that it could not build the slice again. */
    private boolean wouldReadDropped(Receipt receipt) {
        return !state.hasBuilt(receipt)
                && state.inputs().timelines().stream()
                        .anyMatch(input -> input.read(state.resolved().window(input.input(), receipt.slice()))
                                .touchesDropped());
    }

    /** Guards a slice that goes with its whole table. */
    void guardReplaced(Receipt receipt) {
        guard.permits(
                receipt.slice(),
                on(receipt),
                () -> history.editsSince(receipt).or(() -> Optional.of(ModelPlan.REPLACED)));
    }

    /** Guards a rebuild for which an edit has removed the hold: the slice's pin, its freezing, or its read of rows that {@code keep} has dropped. */
    void guardRebuilt(Receipt receipt, List<InputStamp> now) {
        Slice slice = receipt.slice();
        if (scope.repairs().overridesHolds(slice)) {
            return;
        }
        if (freeze.wasFrozen(slice) && !overridesFreeze(receipt)) {
            guard.permits(slice, Optional.of(Hold.FROZEN), () -> Optional.of(freeze.edit()));
        }
        for (InputStamp stamp : now) {
            receipt.input(stamp.table()).ifPresent(old -> guardAgainstEditedInput(receipt, old, stamp));
        }
        if (state.hasBuilt(receipt)) {
            return;
        }
        for (InputStamp old : receipt.inputs()) {
            Optional<InputStamp> same = now.stream()
                    .filter(stamp -> stamp.table().equals(old.table()))
                    .findFirst();
            if (old.pin().isPresent() && same.isEmpty() && isPinned(receipt)) {
                guard.permits(slice, Optional.of(Hold.PINNED), () -> history.editsSince(receipt));
            } else if (same.filter(stamp -> stamp.window().equals(old.window())).isEmpty()
                    && history.isDropped(receipt, old)) {
                guard.permits(
                        slice,
                        Optional.of(Hold.INPUT_DROPPED),
                        () -> history.editsSince(receipt).or(() -> Optional.of("its pins changed")));
            }
        }
    }

    /** A late delivery may take the place of a dropped slice that was read. One that an edit upstream has brought may not, since the edit could be a mistake. */
    private void guardAgainstEditedInput(Receipt receipt, InputStamp old, InputStamp now) {
        if (now.pin().isPresent() || old.newest().equals(now.newest()) || !history.isDropped(receipt, old)) {
            return;
        }
        if (!old.newest().map(Slice::grain).equals(now.newest().map(Slice::grain))
                || horizon.followsAnEdit(now.table())) {
            guard.permits(
                    receipt.slice(),
                    Optional.of(Hold.INPUT_DROPPED),
                    () -> Optional.of("an edit has given " + now.table() + " other slices"));
        }
    }
}
