package dev.varve.plan;

import dev.varve.model.ResolvedModel;
import dev.varve.model.SliceRange;
import dev.varve.receipt.InputStamp;
import dev.varve.receipt.Receipt;
import dev.varve.time.Slice;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Decides which of a model's stored slices no run could bring back, and takes those that a plan would lose to the {@link LossGuard}. */
record IrreplaceableSlices(
        ResolvedModel resolved,
        PlanScope scope,
        FrozenSlices freeze,
        SliceHistory history,
        DeliveredThrough deliveredThrough,
        LossGuard guard) {
    boolean isPinned(Receipt receipt) {
        return receipt.isPinned() && !scope.pins().release();
    }

    /** Setting or lifting a slice's pin is as deliberate as force. */
    boolean overridesFreeze(Receipt receipt) {
        return scope.mode() == PlanScope.Mode.FORCE
                || scope.thaws(receipt.slice())
                || !scope.pins().set().isEmpty()
                || (scope.pins().release() && receipt.isPinned());
    }

    /** @param natural the range that the inputs call for, which the slice is not in */
    boolean mayDrop(Receipt receipt, Optional<SliceRange> natural, boolean wouldReadDropped) {
        return guard.permits(
                receipt.slice(),
                why(receipt)
                        .or(() -> Optional.of(LossGuard.Irreplaceable.INPUT_DROPPED)
                                .filter(any -> wouldReadDropped)),
                () -> history.editThatExcludes(receipt, natural));
    }

    void guardReplaced(Receipt receipt) {
        guard.permits(
                receipt.slice(),
                why(receipt),
                () -> history.editsSince(receipt).or(() -> Optional.of(ModelPlan.REPLACED)));
    }

    Optional<LossGuard.Irreplaceable> why(Receipt receipt) {
        if (isPinned(receipt)) {
            return Optional.of(LossGuard.Irreplaceable.PINNED);
        }
        if (freeze.held(receipt.slice()) || freeze.holds(receipt.slice())) {
            return Optional.of(LossGuard.Irreplaceable.FROZEN);
        }
        boolean lostItsInput = receipt.inputs().stream().anyMatch(stamp -> history.isDropped(receipt, stamp));
        return lostItsInput ? Optional.of(LossGuard.Irreplaceable.INPUT_DROPPED) : Optional.empty();
    }

    /**
     * Takes a rebuild to the guard if an edit has removed what protected the slice: its pin, its freezing, or its read of rows that {@code
     * keep} has dropped.
     */
    void guardRebuilt(Receipt receipt, List<InputStamp> now) {
        Slice slice = receipt.slice();
        if (scope.thaws(slice)) {
            return;
        }
        if (freeze.held(slice) && !overridesFreeze(receipt)) {
            guard.permits(slice, Optional.of(LossGuard.Irreplaceable.FROZEN), () -> Optional.of(freeze.edit()));
        }
        for (InputStamp stamp : now) {
            receipt.input(stamp.table()).ifPresent(old -> guardAgainstEditedInput(receipt, old, stamp));
        }
        if (receipt.recipe().equals(Optional.of(resolved.recipe().hash()))) {
            return;
        }
        for (InputStamp old : receipt.inputs()) {
            Optional<InputStamp> same = now.stream()
                    .filter(stamp -> stamp.table().equals(old.table()))
                    .findFirst();
            if (old.pin().isPresent() && same.isEmpty() && isPinned(receipt)) {
                guard.permits(slice, Optional.of(LossGuard.Irreplaceable.PINNED), () -> history.editsSince(receipt));
            } else if (same.filter(stamp -> stamp.window().equals(old.window())).isEmpty()
                    && history.isDropped(receipt, old)) {
                guard.permits(
                        slice,
                        Optional.of(LossGuard.Irreplaceable.INPUT_DROPPED),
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
                || !deliveredThrough.earliestEdit(now.table()).equals(Instant.MAX)) {
            guard.permits(
                    receipt.slice(),
                    Optional.of(LossGuard.Irreplaceable.INPUT_DROPPED),
                    () -> Optional.of("an edit has given " + now.table() + " other slices"));
        }
    }
}
