package dev.varve.plan;

import static java.util.stream.Collectors.toCollection;

import dev.varve.model.Blueprint;
import dev.varve.model.Input;
import dev.varve.model.Inputs;
import dev.varve.model.Obstacle;
import dev.varve.model.Timeline;
import dev.varve.project.Model;
import dev.varve.value.Grain;
import dev.varve.value.InputStamp;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Compares what each slice of a model would read now with what its receipt says it read. */
public final class ModelPlanner {
    private final Blueprint blueprint;
    private final Model model;
    private final TableState own;
    private final Inputs inputs;
    private final Scope scope;
    private final ZoneId zone;
    private final boolean replaces;
    private final NavigableMap<Slice, Receipt> receipts = new TreeMap<>();
    private final ModelRange range;
    private final Freeze freeze;
    private final Reach reach;
    private final SliceHistory history;
    private final LossGuard guard;
    private final Stamps stamps;
    private final Reasons reasons;
    private final List<ModelPlan.Build> builds = new ArrayList<>();
    private final List<Slice> drops = new ArrayList<>();
    private final NavigableMap<Slice, Obstacle> blocked = new TreeMap<>();
    private final NavigableMap<Slice, String> frozen = new TreeMap<>();
    private final List<Slice> stranded = new ArrayList<>();

    private ModelPlanner(Blueprint blueprint, TableState own, Inputs inputs, Scope scope, Upstream upstream) {
        this.blueprint = blueprint;
        this.model = blueprint.model();
        this.own = own;
        this.inputs = inputs;
        this.scope = scope;
        this.zone = blueprint.zone();
        Set<Grain> stored = own.grains();
        this.replaces = !stored.isEmpty() && !stored.equals(EnumSet.of(model.grain(), model.tableGrain()));
        // An scd2 would read a slice that keep once dropped as a time without rows, so it builds that slice again.
        own.receipts().values().stream()
                .filter(receipt -> receipt.slice().grain() == model.grain())
                .filter(receipt -> receipt.isDropped() ? model.kind() != Model.Kind.SCD2 : !replaces)
                .forEach(receipt -> receipts.put(receipt.slice(), receipt));
        this.range = new ModelRange(blueprint, inputs, receipts, scope);
        this.reach = new Reach(upstream, scope.endOfHorizon(zone));
        this.freeze = Freeze.of(own.settings(), model.schedule().freezeAfter(), this::newestDelivered, zone);
        this.history = new SliceHistory(blueprint, own, upstream);
        this.guard = new LossGuard(model.name(), scope);
        this.stamps = new Stamps(blueprint, inputs);
        this.reasons = new Reasons(blueprint, own, inputs);
    }

    public static ModelPlan plan(Blueprint blueprint, TableState own, Inputs inputs, Scope scope, Upstream upstream) {
        return new ModelPlanner(blueprint, own, inputs, scope, upstream).plan();
    }

    private ModelPlan plan() {
        Optional<Obstacle> total = inputs.timelines().stream()
                .flatMap(timeline -> timeline.total(blueprint.mode(timeline.input())).stream())
                .min(Comparator.comparing(Obstacle::cause));
        Optional<TableName> awaited = awaited();
        if (awaited.isPresent()) {
            return waitFor(awaited.get(), total);
        }
        if (range.refusal().isPresent()) {
            return ModelPlan.idle(own, blocked, range.refusal(), List.of());
        }
        NavigableSet<Slice> slices = range.wanted().collect(toCollection(TreeSet::new));
        for (Receipt receipt : receipts.values()) {
            if (scope.covers(receipt.slice(), zone)
                    && (total.isPresent() || isWanted(receipt) || !dropOrHold(receipt))) {
                slices.add(receipt.slice());
            }
        }
        slices.forEach(this::consider);
        if (total.isPresent() && (builds.isEmpty() || blocked.isEmpty())) {
            blocked.put(Slice.WHOLE, total.get());
        }
        holdBackHistory();
        if (replaces) {
            own.slices().forEach(slice -> guardReplaced(own.receipt(slice).orElseThrow()));
        }
        if (guard.refusal().isPresent()) {
            return ModelPlan.idle(own, new TreeMap<>(), guard.refusal(), List.of());
        }
        // The old rows make way only for new ones, or because there are to be none.
        if (replaces
                && builds.isEmpty()
                && blocked.values().stream().anyMatch(obstacle -> obstacle.cause() != Obstacle.Cause.GONE)) {
            return ModelPlan.idle(own, blocked, Optional.empty(), List.of());
        }
        boolean complete = scope.coversAll()
                && blocked.keySet().stream()
                        .noneMatch(
                                slice -> slice.isWhole() || own.receipt(slice).isPresent());
        List<ModelPlan.Build> added = builds.stream()
                .filter(build ->
                        !receipts.containsKey(build.slice()) && !build.slice().isWhole())
                .toList();
        Optional<Instant> editedAt = Reach.editedAtAfter(
                own, added.stream().map(ModelPlan.Build::slice).toList(), newest -> isByEdit(added, newest), zone);
        List<ModelPlan.Build> worded = reasons.unify(builds);
        return new ModelPlan(
                worded,
                drops,
                blocked,
                frozen,
                replaces,
                freeze.after(complete, !drops.isEmpty()).withEditedAt(editedAt),
                Optional.empty(),
                warnings(worded, total));
    }

    private List<String> warnings(List<ModelPlan.Build> worded, Optional<Obstacle> total) {
        Cautions cautions = new Cautions(blueprint, own, worded);
        List<String> warnings = new ArrayList<>();
        if (total.isEmpty() && range.isEmpty()) {
            cautions.ofNoSlices().ifPresent(warnings::add);
        }
        guard.warning().ifPresent(warnings::add);
        cautions.ofStranded(stranded, scope).ifPresent(warnings::add);
        cautions.ofHole(blocked).ifPresent(warnings::add);
        warnings.addAll(cautions.ofEarlyReads());
        warnings.addAll(cautions.ofNewSettings());
        if (!scope.forces() && !replaces) {
            cautions.ofLongRebuild().ifPresent(warnings::add);
        }
        return warnings;
    }

    /** An input without which the query has no answer yet. An optional one needs only its columns. */
    private Optional<TableName> awaited() {
        return inputs.timelines().stream()
                .filter(timeline -> timeline.delivered().isEmpty()
                        && (!model.reads().optional().contains(timeline.input().table())
                                || timeline.schema().columns().isEmpty()))
                .map(timeline -> timeline.input().table())
                .findFirst();
    }

    /** Whatever is stored stays as it is. */
    private ModelPlan waitFor(TableName input, Optional<Obstacle> total) {
        Obstacle obstacle = total.orElse(new Obstacle(Obstacle.Cause.WAITING, input + " has nothing yet"));
        blocked.put(Slice.WHOLE, obstacle);
        return ModelPlan.idle(
                own,
                blocked,
                Optional.empty(),
                total.isPresent() ? List.of() : List.of(new Cautions(blueprint, own, builds).ofWaiting(input)));
    }

    /** The slice that {@code freeze_after} counts back from. One that has just left the range counts, unless a run or an edit brought it. */
    private Optional<Slice> newestDelivered() {
        Instant horizon = scope.endOfHorizon(zone);
        Instant delivered = reach.of(blueprint, inputs);
        List<Receipt> past = own.receipts().descendingMap().values().stream()
                .filter(receipt -> !receipt.slice().isWhole()
                        && receipt.slice().start(zone).isBefore(horizon))
                .toList();
        return past.stream()
                .filter(receipt -> (replaces || !range.contains(receipt))
                        ? (!receipt.wasRequested()
                                && receipt.slice().start(zone).isBefore(reach.earliestEdit(model.name())))
                        : receipt.slice().start(zone).isBefore(delivered))
                .findFirst()
                .or(() -> past.stream().findFirst())
                .map(Receipt::slice);
    }

    /**
     * Whether an edit has brought these slices: one of the recipe, one upstream, or one such as {@code start}, which shows in
     * an older slice that reads nothing new.
     */
    private boolean isByEdit(List<ModelPlan.Build> added, Receipt newest) {
        if (history.editsSince(newest).isPresent()) {
            return true;
        }
        List<ModelPlan.Build> older = added.stream()
                .filter(build -> build.slice().compareTo(newest.slice()) < 0
                        && build.slice().start(zone).isBefore(reach.of(model.name())))
                .toList();
        return !older.isEmpty()
                && (inputs.timelines().stream()
                                .anyMatch(input -> !reach.earliestEdit(
                                                input.input().table())
                                        .equals(Instant.MAX))
                        || older.stream()
                                .flatMap(build -> build.origin().inputs().stream())
                                .allMatch(now -> newest.input(now.table())
                                        .filter(old -> now.newestVersion() <= old.tableVersion())
                                        .isPresent()));
    }

    private boolean isWanted(Receipt receipt) {
        return receipt.isDropped() || isPinned(receipt) || range.contains(receipt);
    }

    private boolean isPinned(Receipt receipt) {
        return receipt.isPinned() && !scope.pins().release();
    }

    /** Whether that settles a slice which is out of the range. It does not for an erase, which must still rebuild one that stays. */
    private boolean dropOrHold(Receipt receipt) {
        Slice slice = receipt.slice();
        if (guard.permits(slice, irreplaceable(receipt), () -> history.editThatExcludes(receipt, range.natural()))) {
            drops.add(slice);
            return true;
        }
        if (freeze.holds(slice)) {
            frozen.put(slice, ModelPlan.OUT_OF_RANGE);
        }
        return scope.effort() != Scope.Effort.THAW;
    }

    private void guardReplaced(Receipt receipt) {
        guard.permits(
                receipt.slice(),
                irreplaceable(receipt),
                () -> history.editsSince(receipt).or(() -> Optional.of(ModelPlan.REPLACED)));
    }

    private Optional<LossGuard.Irreplaceable> irreplaceable(Receipt receipt) {
        if (isPinned(receipt)) {
            return Optional.of(LossGuard.Irreplaceable.PINNED);
        }
        if (freeze.held(receipt.slice()) || freeze.holds(receipt.slice())) {
            return Optional.of(LossGuard.Irreplaceable.FROZEN);
        }
        boolean lostItsInput = receipt.inputs().stream().anyMatch(stamp -> history.isDropped(receipt, stamp));
        return lostItsInput ? Optional.of(LossGuard.Irreplaceable.INPUT_DROPPED) : Optional.empty();
    }

    /** A rebuild loses history where an edit takes away what protected the slice: its pin, its being frozen, or its read of dropped rows. */
    private void guardRebuilt(Receipt receipt, List<InputStamp> now) {
        Slice slice = receipt.slice();
        if (freeze.held(slice) && !overridesFreeze(receipt)) {
            guard.permits(slice, Optional.of(LossGuard.Irreplaceable.FROZEN), () -> Optional.of(freeze.edit()));
        }
        if (receipt.recipe().equals(Optional.of(blueprint.recipe().hash()))) {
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

    private void consider(Slice slice) {
        if (Retention.staysDropped(receipts.get(slice), model.rules(), scope)) {
            return;
        }
        Optional<Receipt> receipt = Optional.ofNullable(receipts.get(slice)).filter(known -> !known.isDropped());
        List<InputStamp> now = inputs.timelines().stream()
                .map(timeline -> stamp(timeline, slice, receipt))
                .toList();
        List<InputStamp> free =
                now.stream().filter(stamp -> stamp.pin().isEmpty()).toList();
        List<Timeline.Reading> readings = free.stream()
                .map(stamp -> inputs.of(stamp.table()).read(stamp.window()))
                .toList();
        Optional<Obstacle> obstacle = free.stream()
                .flatMap(stamp -> inputs.of(stamp.table()).obstacle(stamp.window()).stream())
                .min(Comparator.comparing(Obstacle::cause));
        Optional<String> reason = reason(slice, receipt, now);
        if (receipt.isPresent() && freeze.holds(slice) && !overridesFreeze(receipt.get())) {
            reason.ifPresent(stale -> frozen.put(slice, stale));
        } else if (receipt.isPresent()
                && !slice.isWhole()
                && readings.stream().anyMatch(Timeline.Reading::touchesDropped)) {
            reason.ifPresent(stale -> stranded.add(slice));
        } else if (obstacle.isPresent()) {
            blocked.put(slice, obstacle.get());
        } else if (readings.stream()
                .anyMatch(reading -> reading.newest().filter(Receipt::isDropped).isPresent())) {
            blocked.put(slice, new Obstacle(Obstacle.Cause.GONE, "keep has dropped what it would read"));
        } else if (reason.isPresent()) {
            receipt.ifPresent(stored -> guardRebuilt(stored, now));
            builds.add(build(slice, receipt, now, reason.get()));
        }
    }

    private ModelPlan.Build build(Slice slice, Optional<Receipt> receipt, List<InputStamp> now, String reason) {
        String recipe = blueprint.recipe().hash();
        boolean requested = receipt.filter(Receipt::wasRequested).isPresent()
                || (scope.to().isPresent()
                        && range.natural()
                                .filter(natural -> natural.contains(slice))
                                .isEmpty());
        boolean continues = !scope.forces()
                && !scope.repairs().contains(slice)
                && receipt.flatMap(Receipt::recipe).equals(Optional.of(recipe));
        return new ModelPlan.Build(slice, new Receipt.Computed(recipe, now, requested), reason, continues);
    }

    private InputStamp stamp(Timeline timeline, Slice slice, Optional<Receipt> receipt) {
        Input input = timeline.input();
        Scope.Pin pin = scope.pins().set().get(input.table());
        if (pin != null) {
            return stamps.pinned(input, slice, pin);
        }
        return receipt.flatMap(known -> known.input(input.table()))
                .filter(before -> before.pin().isPresent() && !scope.pins().release())
                .map(before -> scope.pins().renew().contains(input.table().owner())
                        ? stamps.pinned(input, slice, new Scope.Pin(before.pin().orElseThrow(), timeline.state()))
                        : stamps.held(input, slice, before))
                .orElseGet(() -> stamps.current(timeline, slice));
    }

    private Optional<String> reason(Slice slice, Optional<Receipt> receipt, List<InputStamp> now) {
        if (receipt.isEmpty() || !(receipt.get().origin() instanceof Receipt.Computed before)) {
            return Optional.of(replaces ? ModelPlan.REPLACED : "new");
        }
        if (scope.repairs().contains(slice)) {
            return Optional.of("its last build was cut short");
        }
        Optional<String> stale = reasons.stale(before, now);
        return stale.isEmpty() && scope.forces() ? Optional.of("forced") : stale;
    }

    /** Setting or lifting a slice's pin is as deliberate as force. */
    private boolean overridesFreeze(Receipt receipt) {
        return scope.effort() == Scope.Effort.FORCE
                || scope.effort() == Scope.Effort.THAW
                || !scope.pins().set().isEmpty()
                || (scope.pins().release() && receipt.isPinned());
    }

    /** To an scd2, a missing slice is one without rows, so it does not grow past one that failed. */
    private void holdBackHistory() {
        if (model.kind() == Model.Kind.SCD2) {
            blocked.entrySet().stream()
                    .filter(entry ->
                            entry.getValue().cause() == Obstacle.Cause.FAILED && !receipts.containsKey(entry.getKey()))
                    .findFirst()
                    .ifPresent(first -> builds.removeIf(build ->
                            build.slice().compareTo(first.getKey()) > 0 && !receipts.containsKey(build.slice())));
        }
    }
}
