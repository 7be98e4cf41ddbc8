package dev.varve.pipeline.plan;

import dev.varve.project.model.Blocker;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Why a slice in a model's range is built, and why it is not. The first rule that applies gives the verdict. {@link SliceHolds} judges a slice that has left the range, and
 * {@link ModelPlanner} has the reasons for which a whole model waits or fails. A pin is no rule: it fixes what the slice reads.
 */
final class SliceRules {
    private static final List<Function<SliceFacts, Optional<Verdict>>> IN_ORDER = List.of(
            SliceRules::anExpiredSliceStaysDropped,
            SliceRules::aClosedSliceIsHeld,
            SliceRules::aFrozenSliceIsHeld,
            SliceRules::aSliceThatLostInputIsHeld,
            SliceRules::aFailedOrAwaitedInputBlocks,
            SliceRules::aDroppedInputBlocks,
            SliceRules::aStaleSliceIsBuilt,
            SliceRules::aSliceFollowsTheOneBefore);

    private SliceRules() {}

    static Verdict judge(SliceFacts slice) {
        for (Function<SliceFacts, Optional<Verdict>> rule : IN_ORDER) {
            Optional<Verdict> verdict = rule.apply(slice);
            if (verdict.isPresent()) {
                return verdict.get();
            }
        }
        return new Verdict.UpToDate();
    }

    private static Optional<Verdict> anExpiredSliceStaysDropped(SliceFacts slice) {
        return when(slice.has(SliceFacts.Fact.EXPIRED), new Verdict.Expired());
    }

    /** A held slice reads nothing again, so no failure upstream can block it or its readers. */
    private static Optional<Verdict> aClosedSliceIsHeld(SliceFacts slice) {
        return when(slice.has(SliceFacts.Fact.CLOSED), new Verdict.Held(Hold.CLOSED, slice.staleBecause()));
    }

    private static Optional<Verdict> aFrozenSliceIsHeld(SliceFacts slice) {
        return when(slice.has(SliceFacts.Fact.FROZEN), new Verdict.Held(Hold.FROZEN, slice.staleBecause()));
    }

    /** A build would see only a part of what the stored rows were made from. */
    private static Optional<Verdict> aSliceThatLostInputIsHeld(SliceFacts slice) {
        return when(
                slice.has(SliceFacts.Fact.SOME_INPUT_DROPPED),
                new Verdict.Held(Hold.INPUT_DROPPED, slice.staleBecause()));
    }

    /** This holds for a slice that looks up to date too, since what has failed may be its correction. */
    private static Optional<Verdict> aFailedOrAwaitedInputBlocks(SliceFacts slice) {
        return slice.blocker().map(Verdict.Blocked::new);
    }

    private static Optional<Verdict> aDroppedInputBlocks(SliceFacts slice) {
        return when(
                slice.has(SliceFacts.Fact.NEWEST_INPUT_DROPPED),
                new Verdict.Blocked(new Blocker(Blocker.Cause.INPUT_DROPPED, "keep has dropped what it would read")));
    }

    private static Optional<Verdict> aStaleSliceIsBuilt(SliceFacts slice) {
        return slice.staleBecause().map(Verdict.Build::new);
    }

    private static Optional<Verdict> aSliceFollowsTheOneBefore(SliceFacts slice) {
        return when(slice.has(SliceFacts.Fact.FOLLOWS_A_BUILD), new Verdict.BuildIfPreviousChanges());
    }

    private static Optional<Verdict> when(boolean applies, Verdict verdict) {
        return applies ? Optional.of(verdict) : Optional.empty();
    }
}
