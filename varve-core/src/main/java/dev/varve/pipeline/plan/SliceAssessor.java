package dev.varve.pipeline.plan;

import dev.varve.project.model.Blocker;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Spills;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Compares what each slice of a model would read now with what its receipt says it read. */
final class SliceAssessor {
    private final ModelState state;
    private final ModelRange range;
    private final SliceHolds holds;
    private final InputStamps stamps;
    private final StaleReasons reasons;

    /** @param origin what a build would be made from */
    record Assessment(SliceFacts facts, Receipt.Computed origin) {}

    SliceAssessor(ModelState state, ModelRange range, SliceHolds holds) {
        this.state = state;
        this.range = range;
        this.holds = holds;
        this.stamps = new InputStamps(state.resolved(), state.inputs());
        this.reasons = new StaleReasons(state.resolved(), state.table(), state.inputs());
    }

    Assessment assess(Slice slice, SliceChain.Link previous) {
        String recipe = state.resolved().recipe().hash();
        if (state.scope()
                .leavesDropped(state.receipts().get(slice), state.model().rules())) {
            return new Assessment(
                    new SliceFacts(Set.of(SliceFacts.Fact.EXPIRED), Optional.empty(), Optional.empty()),
                    new Receipt.Computed(recipe, List.of(), false));
        }
        Optional<Receipt> receipt = state.stored(slice);
        boolean closed = holds.staysClosed(slice);
        // Neither force nor a pin is a change that a close holds back.
        PlanScope scope = closed ? state.scope().ordinary() : state.scope();
        List<InputStamp> now = state.inputs().timelines().stream()
                .map(timeline -> stamp(timeline, slice, receipt, scope))
                .toList();
        Set<SliceFacts.Fact> facts = EnumSet.noneOf(SliceFacts.Fact.class);
        List<Blocker> blockers = new ArrayList<>();
        boolean lostSome = previous.dropped();
        boolean lostNewest = previous.dropped();
        for (InputStamp stamp : now) {
            if (stamp.pin().isEmpty()) {
                InputTimeline input = state.inputs().of(stamp.table());
                InputTimeline.Content content = input.read(stamp.window());
                lostSome |= content.touchesDropped();
                lostNewest |= content.newest().filter(Receipt::isDropped).isPresent();
                input.blocker(stamp.window()).ifPresent(blockers::add);
            }
        }
        previous.blocker().ifPresent(blockers::add);

        if (closed) {
            facts.add(SliceFacts.Fact.CLOSED);
        }
        if (receipt.filter(holds::staysFrozen).isPresent()) {
            facts.add(SliceFacts.Fact.FROZEN);
        }
        if (lostSome && receipt.isPresent() && !slice.isWhole()) {
            facts.add(SliceFacts.Fact.SOME_INPUT_DROPPED);
        }
        if (lostNewest) {
            facts.add(SliceFacts.Fact.NEWEST_INPUT_DROPPED);
        }
        if (previous.pending()) {
            facts.add(SliceFacts.Fact.FOLLOWS_A_BUILD);
        }
        Optional<String> stale = staleBecause(receipt, now, scope)
                .filter(any -> !closed || receipt.isPresent() || wouldAddRows(slice, now))
                .or(() -> Optional.of(SliceChain.CHANGED).filter(any -> previous.stale() && !previous.pending()));
        boolean requested = receipt.filter(Receipt::wasRequested).isPresent()
                || (state.scope().to().isPresent()
                        && range.natural()
                                .filter(natural -> natural.contains(slice))
                                .isEmpty());
        return new Assessment(
                new SliceFacts(facts, stale, blockers.stream().min(Comparator.comparing(Blocker::cause))),
                new Receipt.Computed(
                        recipe,
                        now,
                        requested,
                        previous.stamp(),
                        receipt.map(Receipt::spills).orElse(Spills.NONE),
                        false));
    }

    /** A month that ends on a Sunday may be closed with its Friday. Two days without events, which Monday's delivery would fill in, are no news. */
    private boolean wouldAddRows(Slice slice, List<InputStamp> now) {
        return state.resolved().kind().asInput() == Input.Semantics.FULL
                || slice.grain().compareTo(Grain.DAY) > 0
                || now.stream()
                        .anyMatch(stamp -> stamp.window().mode() == Window.Mode.BY
                                ? !stamp.readNothing()
                                : state.inputs().of(stamp.table()).input().isSliced()
                                        && state.inputs().of(stamp.table()).hasRowsIn(slice));
    }

    private InputStamp stamp(InputTimeline timeline, Slice slice, Optional<Receipt> receipt, PlanScope scope) {
        Input input = timeline.input();
        PlanScope.Pin pin = scope.pins().set().get(input.table());
        if (pin != null) {
            return stamps.pinned(input, slice, pin);
        }
        return receipt.flatMap(known -> known.input(input.table()))
                .filter(before -> before.pin().isPresent() && !scope.pins().release())
                .map(before -> scope.repairs().renewsPin(slice, input.table())
                        ? stamps.pinned(
                                input, slice, new PlanScope.Pin(before.pin().orElseThrow(), timeline.state()))
                        : stamps.held(input, slice, before))
                .orElseGet(() -> stamps.current(timeline, slice));
    }

    private Optional<String> staleBecause(Optional<Receipt> receipt, List<InputStamp> now, PlanScope scope) {
        if (receipt.isEmpty() || !(receipt.get().origin() instanceof Receipt.Computed before)) {
            return Optional.of(state.replaced() ? ModelPlan.REPLACED : "new");
        }
        if (scope.repairs().slices().contains(receipt.get().slice())) {
            return Optional.of(scope.repairs().reason());
        }
        Optional<String> stale = reasons.stale(before, now)
                .or(() -> LostRows.of(state.resolved(), receipt.get(), scope.today())
                        .map(any -> "rows that it left out are due now"));
        return stale.isEmpty() && scope.forces() ? Optional.of("forced") : stale;
    }
}
