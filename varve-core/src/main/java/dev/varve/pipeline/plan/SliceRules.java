package dev.varve.pipeline.plan;

import dev.varve.project.model.Blocker;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Why a slice is built, and why it is not. The first rule that applies gives the verdict. */
final class SliceRules {
    private static final List<Function<SliceFacts, Optional<Verdict>>> IN_ORDER = List.of(
            SliceRules::anExpiredSliceStaysDropped,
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
    private static Optional<Verdict> aFrozenSliceIsHeld(SliceFacts slice) {
        return when(slice.has(SliceFacts.Fact.FROZEN), new Verdict.Held(Hold.FROZEN, slice.staleBecause()));
    }

    /** A build would see only a part of what the stored rows were made from. */
    private static Optional<Verdict> aSliceThatLostInputIsHeld(SliceFacts slice) {
        return when(
                slice.has(SliceFacts.Fact.LOST_SOME_INPUT), new Verdict.Held(Hold.INPUT_DROPPED, slice.staleBecause()));
    }

    /** This holds for a slice that looks up to date too, since what has failed may be its correction. */
    private static Optional<Verdict> aFailedOrAwaitedInputBlocks(SliceFacts slice) {
        return slice.blocker().map(Verdict.Blocked::new);
    }

    private static Optional<Verdict> aDroppedInputBlocks(SliceFacts slice) {
        return when(
                slice.has(SliceFacts.Fact.LOST_NEWEST_INPUT),
                new Verdict.Blocked(new Blocker(Blocker.Cause.GONE, "keep has dropped what it would read")));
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
