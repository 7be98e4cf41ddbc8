package dev.varve.plan;

import static java.util.stream.Collectors.toCollection;

import dev.varve.model.Blocker;
import dev.varve.model.Input;
import dev.varve.model.InputTimeline;
import dev.varve.model.Inputs;
import dev.varve.model.ResolvedModel;
import dev.varve.project.Model;
import dev.varve.receipt.InputStamp;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.Spills;
import dev.varve.receipt.TableState;
import dev.varve.schema.TableName;
import dev.varve.time.Grain;
import dev.varve.time.Slice;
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
import java.util.stream.Stream;

/** Compares what each slice of a model would read now with what its receipt says it read. */
public final class ModelPlanner {
    private final ResolvedModel resolved;
    private final Model model;
    private final TableState own;
    private final Inputs inputs;
    private final PlanScope scope;
    private final ZoneId zone;
    private final boolean replaces;
    private final NavigableMap<Slice, Receipt> receipts = new TreeMap<>();
    private final ModelRange range;
    private final FrozenSlices freeze;
    private final DeliveredThrough deliveredThrough;
    private final SliceHistory history;
    private final LossGuard guard;
    private final IrreplaceableSlices irreplaceable;
    private final InputStamps stamps;
    private final StaleReasons reasons;
    private final List<ModelPlan.Build> builds = new ArrayList<>();
    private final List<Slice> drops = new ArrayList<>();
    private final NavigableMap<Slice, Blocker> blocked = new TreeMap<>();
    private final NavigableMap<Slice, String> frozen = new TreeMap<>();
    private final List<Slice> stranded = new ArrayList<>();

    private ModelPlanner(ResolvedModel resolved, TableState own, Inputs inputs, PlanScope scope, Upstream upstream) {
        this.resolved = resolved;
        this.model = resolved.model();
        this.own = own;
        this.inputs = inputs;
        this.scope = scope;
        this.zone = resolved.zone();
        Set<Grain> stored = own.grains();
        this.replaces = !stored.isEmpty() && !stored.equals(EnumSet.of(model.grain(), model.tableGrain()));
        // An scd2 would read a slice that keep once dropped as a time without rows, so it builds that slice again.
        own.receipts().values().stream()
                .filter(receipt -> receipt.slice().grain() == model.grain())
                .filter(receipt -> receipt.isDropped() ? !resolved.kind().foldsSlices() : !replaces)
                .forEach(receipt -> receipts.put(receipt.slice(), receipt));
        this.range = new ModelRange(resolved, inputs, receipts, scope);
        this.deliveredThrough = new DeliveredThrough(upstream, scope.endOfHorizon(zone));
        this.freeze = FrozenSlices.of(own.settings(), model.schedule().freezeAfter(), this::newestDelivered, zone);
        this.history = new SliceHistory(resolved, own, upstream);
        this.guard = new LossGuard(model.name(), scope);
        this.irreplaceable = new IrreplaceableSlices(resolved, scope, freeze, history, deliveredThrough, guard);
        this.stamps = new InputStamps(resolved, inputs);
        this.reasons = new StaleReasons(resolved, own, inputs);
    }

    public static ModelPlan plan(
            ResolvedModel resolved, TableState own, Inputs inputs, PlanScope scope, Upstream upstream) {
        return new ModelPlanner(resolved, own, inputs, scope, upstream).plan();
    }

    private ModelPlan plan() {
        Optional<Blocker> total = inputs.timelines().stream()
                .flatMap(timeline -> timeline.total(resolved.mode(timeline.input())).stream())
                .min(Comparator.comparing(Blocker::cause));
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
        NavigableMap<Slice, Receipt> staying = new TreeMap<>(receipts);
        drops.forEach(staying::remove);
        SliceChain chain = new SliceChain(resolved, own, range, staying, blocked);
        slices.forEach(slice -> consider(slice, chain));
        if (total.isPresent() && (builds.isEmpty() || blocked.isEmpty())) {
            blocked.put(Slice.WHOLE, total.get());
        }
        holdBackHistory();
        if (replaces) {
            own.slices()
                    .forEach(slice ->
                            irreplaceable.guardReplaced(own.receipt(slice).orElseThrow()));
        }
        KeepEdit keep = new KeepEdit(model.rules(), own, zone);
        keep.guard(
                builds.stream().map(ModelPlan.Build::slice).toList(),
                () -> deliveredThrough.of(resolved, inputs),
                irreplaceable::why,
                guard);
        if (guard.refusal().isPresent()) {
            return ModelPlan.idle(own, new TreeMap<>(), guard.refusal(), List.of());
        }
        // The stored rows are replaced only if there are new ones, or if the model is meant to have none.
        if (replaces
                && builds.isEmpty()
                && blocked.values().stream().anyMatch(blocker -> blocker.cause() != Blocker.Cause.GONE)) {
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
        Optional<Instant> editedAt = DeliveredThrough.editedAtAfter(
                own, added.stream().map(ModelPlan.Build::slice).toList(), newest -> isByEdit(added, newest), zone);
        List<ModelPlan.Build> worded = reasons.unify(builds);
        return new ModelPlan(
                worded,
                drops,
                blocked,
                frozen,
                replaces,
                !replaces && !scope.erases(),
                freeze.after(complete, !drops.isEmpty())
                        .withEditedAt(editedAt)
                        .withKeep(keep.toRecord(!builds.isEmpty())),
                Optional.empty(),
                warnings(worded, total, chain));
    }

    private List<String> warnings(List<ModelPlan.Build> worded, Optional<Blocker> total, SliceChain chain) {
        ModelWarnings modelWarnings = new ModelWarnings(resolved, own, worded);
        List<String> warnings = new ArrayList<>();
        if (total.isEmpty() && range.isEmpty()) {
            modelWarnings.ofNoSlices().ifPresent(warnings::add);
        }
        guard.warning().ifPresent(warnings::add);
        warnings.addAll(chain.warnings());
        modelWarnings.ofStranded(stranded, scope).ifPresent(warnings::add);
        modelWarnings.ofHole(blocked).ifPresent(warnings::add);
        warnings.addAll(modelWarnings.ofEarlyReads());
        modelWarnings.ofThinnedWindows(inputs).forEach(warnings::add);
        warnings.addAll(modelWarnings.ofNewSettings(inputs));
        modelWarnings.ofLongSilence().ifPresent(warnings::add);
        if (!scope.forces() && scope.mode() != PlanScope.Mode.ADOPT && !replaces) {
            modelWarnings.ofLongRebuild().ifPresent(warnings::add);
        }
        return warnings;
    }

    /** Returns an input that has not delivered yet, and that the query needs. An optional input needs only its declared columns. */
    private Optional<TableName> awaited() {
        return inputs.timelines().stream()
                // A table that its owner has emptied is not one that has yet to come.
                .filter(timeline ->
                        !timeline.state().hasForeignSlices() || own.slices().isEmpty())
                .filter(timeline -> timeline.delivered().isEmpty()
                        && (!model.reads().optional().contains(timeline.input().table())
                                || timeline.schema().columns().isEmpty()))
                .map(timeline -> timeline.input().table())
                .findFirst();
    }

    /** Blocks the model, and leaves its stored slices as they are. */
    private ModelPlan waitFor(TableName input, Optional<Blocker> total) {
        Blocker blocker = total.orElse(new Blocker(Blocker.Cause.WAITING, input + " has nothing yet"));
        blocked.put(Slice.WHOLE, blocker);
        return ModelPlan.idle(
                own,
                blocked,
                Optional.empty(),
                total.isPresent() ? List.of() : List.of(new ModelWarnings(resolved, own, builds).ofWaiting(input)));
    }

    /** The slice that {@code freeze_after} counts back from. A stored slice outside the range counts too, unless {@code --to} or an edit made it. */
    private Optional<Slice> newestDelivered() {
        Instant horizon = scope.endOfHorizon(zone);
        Instant delivered = deliveredThrough.of(resolved, inputs);
        List<Receipt> past = own.receipts().descendingMap().values().stream()
                .filter(receipt -> !receipt.slice().isWhole()
                        && receipt.slice().start(zone).isBefore(horizon))
                .toList();
        return past.stream()
                .filter(receipt -> (replaces || !range.contains(receipt))
                        ? (!receipt.wasRequested()
                                && receipt.slice().start(zone).isBefore(deliveredThrough.earliestEdit(model.name())))
                        : receipt.slice().start(zone).isBefore(delivered))
                .findFirst()
                .or(() -> past.stream().findFirst())
                .map(Receipt::slice);
    }

    /**
     * Returns whether an edit, and not a delivery, has added these slices. The edit may be to the recipe, to an input, or to a setting such as
     * {@code start}, which shows as an older slice that reads nothing new.
     */
    private boolean isByEdit(List<ModelPlan.Build> added, Receipt newest) {
        if (history.editsSince(newest).isPresent()) {
            return true;
        }
        List<ModelPlan.Build> older = added.stream()
                .filter(build -> build.slice().compareTo(newest.slice()) < 0
                        && build.slice().start(zone).isBefore(deliveredThrough.of(model.name())))
                .toList();
        return !older.isEmpty()
                && (inputs.timelines().stream()
                                .anyMatch(input -> !deliveredThrough
                                        .earliestEdit(input.input().table())
                                        .equals(Instant.MAX))
                        || older.stream()
                                .flatMap(build -> build.origin().inputs().stream())
                                .allMatch(now -> newest.input(now.table())
                                        .filter(old -> now.newestVersion() <= old.tableVersion())
                                        .isPresent()));
    }

    /** A pin keeps a slice outside the range only while the model reads the pinned input. */
    private boolean isWanted(Receipt receipt) {
        boolean pinned = irreplaceable.isPinned(receipt)
                && inputs.timelines().stream()
                        .flatMap(timeline -> receipt.input(timeline.input().table()).stream())
                        .anyMatch(stamp -> stamp.pin().isPresent());
        return receipt.isDropped() || pinned || range.contains(receipt);
    }

    /**
     * Drops a slice that is out of the range, unless the guard holds it. Returns false if the slice still needs planning, as a held one does
     * during an erase.
     */
    private boolean dropOrHold(Receipt receipt) {
        Slice slice = receipt.slice();
        if (irreplaceable.mayDrop(receipt, range.natural(), wouldReadDropped(receipt))) {
            drops.add(slice);
            return true;
        }
        if (freeze.holds(slice)) {
            frozen.put(slice, ModelPlan.OUT_OF_RANGE);
        }
        return !scope.thaws(slice);
    }

    /** Returns whether an edited query would read what keep has dropped, so that it could not build the slice again. */
    private boolean wouldReadDropped(Receipt receipt) {
        return !receipt.recipe().equals(Optional.of(resolved.recipe().hash()))
                && inputs.timelines().stream()
                        .anyMatch(input -> input.read(resolved.window(input.input(), receipt.slice()))
                                .touchesDropped());
    }

    private void consider(Slice slice, SliceChain chain) {
        if (Retention.staysDropped(receipts.get(slice), model.rules(), scope)) {
            return;
        }
        Optional<Receipt> receipt = Optional.ofNullable(receipts.get(slice)).filter(known -> !known.isDropped());
        List<InputStamp> now = inputs.timelines().stream()
                .map(timeline -> stamp(timeline, slice, receipt))
                .toList();
        List<InputStamp> free =
                now.stream().filter(stamp -> stamp.pin().isEmpty()).toList();
        List<InputTimeline.Reading> readings = free.stream()
                .map(stamp -> inputs.of(stamp.table()).read(stamp.window()))
                .toList();
        SliceChain.Link link = chain.link(slice);
        Optional<Blocker> blocker = Stream.concat(
                        free.stream().flatMap(stamp -> inputs.of(stamp.table()).blocker(stamp.window()).stream()),
                        link.blocker().stream())
                .min(Comparator.comparing(Blocker::cause));
        Optional<String> reason = reason(slice, receipt, now);
        if (reason.isEmpty() && link.stale() && !link.pending()) {
            reason = Optional.of(SliceChain.CHANGED);
        }
        if (receipt.isPresent() && freeze.holds(slice) && !irreplaceable.overridesFreeze(receipt.get())) {
            reason.ifPresent(stale -> frozen.put(slice, stale));
        } else if (receipt.isPresent()
                && !slice.isWhole()
                && (link.dropped() || readings.stream().anyMatch(InputTimeline.Reading::touchesDropped))) {
            reason.ifPresent(stale -> stranded.add(slice));
        } else if (blocker.isPresent()) {
            blocked.put(slice, blocker.get());
        } else if (link.dropped()
                || readings.stream()
                        .anyMatch(reading ->
                                reading.newest().filter(Receipt::isDropped).isPresent())) {
            blocked.put(slice, new Blocker(Blocker.Cause.GONE, "keep has dropped what it would read"));
        } else if (reason.isPresent() || link.pending()) {
            receipt.ifPresent(stored -> irreplaceable.guardRebuilt(stored, now));
            builds.add(build(slice, receipt, now, link.stamp(), reason));
            chain.plan(slice);
        }
    }

    /** @param reason nothing if the slice is stale only should the one before it change */
    private ModelPlan.Build build(
            Slice slice,
            Optional<Receipt> receipt,
            List<InputStamp> now,
            Optional<InputStamp> previous,
            Optional<String> reason) {
        String recipe = resolved.recipe().hash();
        boolean requested = receipt.filter(Receipt::wasRequested).isPresent()
                || (scope.to().isPresent()
                        && range.natural()
                                .filter(natural -> natural.contains(slice))
                                .isEmpty());
        boolean continues = !scope.forces()
                && !scope.repairs().contains(slice)
                && receipt.flatMap(Receipt::recipe).equals(Optional.of(recipe));
        return new ModelPlan.Build(
                slice,
                new Receipt.Computed(
                        recipe,
                        now,
                        requested,
                        previous,
                        receipt.map(Receipt::spills).orElse(Spills.NONE)),
                reason.orElse(SliceChain.CHANGED),
                continues,
                reason.isEmpty());
    }

    private InputStamp stamp(InputTimeline timeline, Slice slice, Optional<Receipt> receipt) {
        Input input = timeline.input();
        PlanScope.Pin pin = scope.pins().set().get(input.table());
        if (pin != null) {
            return stamps.pinned(input, slice, pin);
        }
        return receipt.flatMap(known -> known.input(input.table()))
                .filter(before -> before.pin().isPresent() && !scope.pins().release())
                .map(before -> scope.thaws(slice)
                                && scope.pins().renew().contains(input.table().owner())
                        ? stamps.pinned(
                                input, slice, new PlanScope.Pin(before.pin().orElseThrow(), timeline.state()))
                        : stamps.held(input, slice, before))
                .orElseGet(() -> stamps.current(timeline, slice));
    }

    private Optional<String> reason(Slice slice, Optional<Receipt> receipt, List<InputStamp> now) {
        if (receipt.isEmpty() || !(receipt.get().origin() instanceof Receipt.Computed before)) {
            return Optional.of(replaces ? ModelPlan.REPLACED : "new");
        }
        if (scope.repairs().contains(slice)) {
            return Optional.of(scope.erases() ? "it may hold erased rows" : "its last build was cut short");
        }
        Optional<String> stale = reasons.stale(before, now)
                .or(() -> LostRows.of(resolved, receipt.get(), scope.today())
                        .map(any -> "rows that it left out are due now"));
        return stale.isEmpty() && scope.forces() ? Optional.of("forced") : stale;
    }

    /** Stops an scd2 from growing past a failed slice, which it would read as a time without rows. */
    private void holdBackHistory() {
        if (resolved.kind().foldsSlices()) {
            blocked.entrySet().stream()
                    .filter(entry ->
                            entry.getValue().cause() == Blocker.Cause.FAILED && !receipts.containsKey(entry.getKey()))
                    .findFirst()
                    .ifPresent(first -> builds.removeIf(build ->
                            build.slice().compareTo(first.getKey()) > 0 && !receipts.containsKey(build.slice())));
        }
    }
}
