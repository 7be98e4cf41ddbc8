package dev.varve.pipeline.plan;

import static java.util.stream.Collectors.toCollection;

import dev.varve.project.model.BlockedSlices;
import dev.varve.project.model.Blocker;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Gives each slice of a model its {@link Verdict}, and makes a plan of those. */
public final class ModelPlanner {
    private final ModelState state;
    private final ModelRange range;
    private final DeliveryHorizon horizon;
    private final FrozenSlices freeze;
    private final SliceHistory history;
    private final LossGuard guard;
    private final SliceHolds holds;
    private final NavigableMap<Slice, Verdict> verdicts = new TreeMap<>();

    private final Map<Slice, Receipt.Computed> origins = new HashMap<>();

    private ModelPlanner(ModelState state, Upstream upstream) {
        this.state = state;
        this.range = new ModelRange(state.resolved(), state.inputs(), state.receipts(), state.scope());
        this.horizon = new DeliveryHorizon(upstream, state.scope().endOfHorizon(state.zone()));
        this.freeze = FrozenSlices.of(
                state.table().settings(),
                state.model().schedule().freezeAfter(),
                () -> horizon.newestDelivered(state, range),
                state.zone());
        this.history = new SliceHistory(state.resolved(), state.table(), upstream);
        this.guard = new LossGuard(state.model().name(), state.scope());
        this.holds = new SliceHolds(state, freeze, history, horizon, guard);
    }

    public static ModelPlan plan(
            ResolvedModel resolved, TableState own, Inputs inputs, PlanScope scope, Upstream upstream) {
        return new ModelPlanner(ModelState.of(resolved, own, inputs, scope), upstream).plan();
    }

    private ModelPlan plan() {
        TableState table = state.table();
        Optional<Blocker> ofAll = state.inputs().timelines().stream()
                .flatMap(timeline -> timeline.blockerOfAll(state.resolved().mode(timeline.input())).stream())
                .min(Comparator.comparing(Blocker::cause));
        Optional<TableName> awaited = awaitedInput();
        if (awaited.isPresent()) {
            return waitingFor(awaited.get(), ofAll);
        }
        Optional<String> refusal = range.refusal().or(holds::refusalOfZone);
        if (refusal.isPresent()) {
            return ModelPlan.idle(table, BlockedSlices.NONE, new Findings(refusal, List.of()));
        }
        // While an input is blocked as a whole, the range is not known, and no slice is out of it.
        NavigableSet<Slice> slices = ofAll.isPresent() ? wanted(receipt -> true) : wanted(this::staysInRange);
        SliceChain chain = new SliceChain(state, range, verdicts);
        List<ModelPlan.Build> builds = judge(slices, chain);
        BlockedSlices blocked =
                BlockedSlices.of(select(Verdict.Blocked.class, verdict -> Optional.of(verdict.blocker())));
        if (ofAll.isPresent() && (builds.isEmpty() || blocked.isEmpty())) {
            blocked = blocked.andAll(ofAll.get());
        }
        builds = upToFirstGap(builds, blocked);

        if (state.replaced()) {
            table.stored().forEach(holds::guardReplaced);
        }
        RetentionEdit keep = new RetentionEdit(state.model().rules(), table, state.zone());
        keep.guard(
                builds.stream().map(ModelPlan.Build::slice).toList(),
                () -> horizon.of(state.resolved(), state.inputs()),
                holds::on,
                guard);
        if (guard.refusal().isPresent()) {
            return ModelPlan.idle(table, BlockedSlices.NONE, new Findings(guard.refusal(), List.of()));
        }
        // The stored rows are replaced only if there are new ones, or if the model is meant to have none.
        if (state.replaced()
                && builds.isEmpty()
                && blocked.blockers().anyMatch(blocker -> blocker.cause() != Blocker.Cause.INPUT_DROPPED)) {
            return ModelPlan.idle(table, blocked, Findings.of(List.of()));
        }

        List<Slice> drops = List.copyOf(select(Verdict.Drop.class, Optional::of).keySet());
        boolean complete = state.scope().coversAll()
                && blocked.ofTable().isEmpty()
                && blocked.bySlice().keySet().stream().noneMatch(table.receipts()::containsKey);
        AppliedSettings settings = freeze.after(complete, !drops.isEmpty())
                .withEditedAt(horizon.editedAtAfter(state, builds, history))
                .withKeep(keep.toRecord());
        List<ModelPlan.Build> worded = new StaleReasons(state.resolved(), table, state.inputs()).unify(builds);
        ModelWarnings warnings = new ModelWarnings(state, worded);
        return new ModelPlan(
                worded,
                drops,
                blocked,
                HeldChanges.of(state, verdicts, origins),
                ModelPlan.Writing.of(state),
                settings,
                Findings.of(Stream.of(
                                warnings.ofNoSlices().filter(any -> ofAll.isEmpty() && range.isEmpty()).stream(),
                                guard.warning().stream(),
                                chain.warnings(),
                                warnings.ofForcedButClosed(closed()).stream(),
                                warnings.all(heldBy(Hold.INPUT_DROPPED).keySet(), blocked))
                        .flatMap(some -> some)
                        .toList()));
    }

    private Set<Slice> closed() {
        return select(Verdict.Held.class, held -> Optional.of(held.hold()).filter(Hold.CLOSED::equals))
                .keySet();
    }

    /** @param ofAll what blocks an input as a whole, which is then the better reason */
    private ModelPlan waitingFor(TableName input, Optional<Blocker> ofAll) {
        return ModelPlan.idle(
                state.table(),
                BlockedSlices.all(ofAll.orElse(new Blocker(Blocker.Cause.WAITING, input + " has nothing yet"))),
                Findings.of(
                        ofAll.isPresent() ? List.of() : List.of(new ModelWarnings(state, List.of()).ofWaiting(input))));
    }

    /** Returns an input that has not delivered yet, and that the query needs. An optional input needs only its declared columns. */
    private Optional<TableName> awaitedInput() {
        return state.inputs().timelines().stream()
                // A table that its owner has emptied is not one that has yet to come.
                .filter(timeline -> !timeline.state().hasForeignSlices()
                        || state.table().slices().isEmpty())
                .filter(timeline -> timeline.delivered().isEmpty()
                        && (!state.model()
                                        .reads()
                                        .optional()
                                        .contains(timeline.input().table())
                                || timeline.schema().columns().isEmpty()))
                .map(timeline -> timeline.input().table())
                .findFirst();
    }

    /** Returns the slices that this run may build, and those stored ones in its scope that stay. */
    private NavigableSet<Slice> wanted(Predicate<Receipt> stays) {
        return Stream.concat(
                        range.wanted(),
                        state.receipts().values().stream()
                                .filter(receipt ->
                                        state.scope().covers(receipt.slice(), state.zone()) && stays.test(receipt))
                                .map(Receipt::slice))
                .collect(toCollection(TreeSet::new));
    }

    /** Gives a stored slice that has left the range its verdict. A pin keeps it in only while the model reads the pinned input. */
    private boolean staysInRange(Receipt receipt) {
        boolean pinned = holds.isPinned(receipt)
                && state.resolved().inputs().stream()
                        .flatMap(input -> receipt.input(input.table()).stream())
                        .anyMatch(stamp -> stamp.pin().isPresent());
        if (receipt.isDropped() || pinned || range.contains(receipt)) {
            return true;
        }
        Verdict verdict = holds.judgeOutOfRange(receipt, range.natural());
        verdicts.put(receipt.slice(), verdict);
        return verdict instanceof Verdict.Held && state.scope().repairs().overridesHolds(receipt.slice());
    }

    private List<ModelPlan.Build> judge(NavigableSet<Slice> slices, SliceChain chain) {
        SliceAssessor assessor = new SliceAssessor(state, range, holds);
        List<ModelPlan.Build> builds = new ArrayList<>();
        for (Slice slice : slices) {
            SliceAssessor.Assessment assessment = assessor.assess(slice, chain.link(slice));
            Verdict verdict = SliceRules.judge(assessment.facts());
            verdicts.put(slice, verdict);
            origins.put(slice, assessment.origin());
            if (verdict instanceof Verdict.Build || verdict instanceof Verdict.BuildIfPreviousChanges) {
                Optional<Receipt> stored = state.stored(slice);
                stored.ifPresent(receipt ->
                        holds.guardRebuilt(receipt, assessment.origin().inputs()));
                boolean continues = !state.scope().forces()
                        && !state.scope().repairs().slices().contains(slice)
                        && stored.filter(state::hasBuilt).isPresent();
                builds.add(new ModelPlan.Build(
                        slice,
                        assessment.origin(),
                        assessment.facts().staleBecause().orElse(SliceChain.CHANGED),
                        continues,
                        verdict instanceof Verdict.BuildIfPreviousChanges));
                chain.plan(slice);
            }
        }
        return builds;
    }

    /** Stops a kind that allows no gaps from growing past a slice whose input has failed. */
    private List<ModelPlan.Build> upToFirstGap(List<ModelPlan.Build> builds, BlockedSlices blocked) {
        if (state.resolved().kind().allowsGaps()) {
            return builds;
        }
        Optional<Slice> gap = blocked.bySlice().entrySet().stream()
                .filter(entry ->
                        entry.getValue().isFailure() && !state.receipts().containsKey(entry.getKey()))
                .map(Map.Entry::getKey)
                .findFirst();
        boolean allFailed = blocked.ofTable().filter(Blocker::isFailure).isPresent();
        return builds.stream()
                .filter(build -> state.receipts().containsKey(build.slice())
                        || (!allFailed
                                && gap.filter(slice -> slice.compareTo(build.slice()) < 0)
                                        .isEmpty()))
                .toList();
    }

    /** Returns the stale slices that have this hold, each with why it is stale. */
    private NavigableMap<Slice, String> heldBy(Hold hold) {
        return select(Verdict.Held.class, held -> held.staleBecause().filter(any -> held.hold() == hold));
    }

    private <V extends Verdict, T> NavigableMap<Slice, T> select(Class<V> type, Function<V, Optional<T>> value) {
        NavigableMap<Slice, T> selected = new TreeMap<>();
        verdicts.forEach((slice, verdict) -> {
            if (type.isInstance(verdict)) {
                value.apply(type.cast(verdict)).ifPresent(found -> selected.put(slice, found));
            }
        });
        return selected;
    }
}
