package dev.varve.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.varve.model.Blueprint;
import dev.varve.model.Input;
import dev.varve.model.Inputs;
import dev.varve.model.Obstacle;
import dev.varve.model.Range;
import dev.varve.model.Timeline;
import dev.varve.project.Model;
import dev.varve.value.Grain;
import dev.varve.value.InputStamp;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import dev.varve.value.Words;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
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
    private static final int MOST_NEW_SLICES = 10_000;

    private final Blueprint blueprint;
    private final Model model;
    private final Inputs inputs;
    private final Scope scope;
    private final ZoneId zone;
    private final boolean replaces;
    private final NavigableMap<Slice, Receipt> receipts = new TreeMap<>();
    private final Stamps stamps;
    private final Reasons reasons;
    private final List<ModelPlan.Build> builds = new ArrayList<>();
    private final NavigableMap<Slice, Obstacle> blocked = new TreeMap<>();
    private final List<Slice> frozen = new ArrayList<>();
    private final List<Slice> stranded = new ArrayList<>();

    private ModelPlanner(Blueprint blueprint, TableState own, Inputs inputs, Scope scope) {
        this.blueprint = blueprint;
        this.model = blueprint.model();
        this.inputs = inputs;
        this.scope = scope;
        this.zone = blueprint.zone();
        Set<Grain> stored = own.receipts().keySet().stream().map(Slice::grain).collect(toSet());
        this.replaces = !stored.isEmpty() && !stored.equals(EnumSet.of(model.grain(), model.tableGrain()));
        own.receipts().values().stream()
                .filter(receipt -> !replaces && receipt.slice().grain() == model.grain())
                .forEach(receipt -> receipts.put(receipt.slice(), receipt));
        this.stamps = new Stamps(blueprint, inputs);
        this.reasons = new Reasons(blueprint, own, inputs);
    }

    public static ModelPlan plan(Blueprint blueprint, TableState own, Inputs inputs, Scope scope) {
        return new ModelPlanner(blueprint, own, inputs, scope).plan();
    }

    private ModelPlan plan() {
        Optional<Obstacle> total = inputs.timelines().stream()
                .flatMap(timeline -> timeline.total(blueprint.mode(timeline.input())).stream())
                .findFirst();
        Optional<TableName> awaited = awaited();
        Optional<Range> natural =
                awaited.isPresent() ? Optional.empty() : blueprint.kind().range(inputs);
        Optional<Range> range = awaited.isPresent() ? Optional.empty() : bounded(natural);
        NavigableSet<Slice> slices = receipts.keySet().stream()
                .filter(slice -> scope.covers(slice, zone))
                .collect(toCollection(TreeSet::new));
        List<Slice> drops = total.isPresent()
                ? List.of()
                : slices.stream()
                        .filter(slice -> isOutside(range, requireNonNull(receipts.get(slice))))
                        .toList();
        drops.forEach(slices::remove);
        Optional<Range> open = range.map(this::buildable);
        long missing = open.map(allowed -> allowed.size()
                        - receipts.keySet().stream().filter(allowed::contains).count())
                .orElse(0L);
        if (missing > MOST_NEW_SLICES && model.schedule().start().isEmpty()) {
            String refusal =
                    "Its inputs call for %s, from %s to %s. If the early ones are a mistake in the data, or if all are meant, say where it begins with start: in its settings.";
            Range wanted = open.orElseThrow();
            return new ModelPlan(
                    builds,
                    List.of(),
                    blocked,
                    frozen,
                    replaces,
                    Optional.of(refusal.formatted(Words.count(missing, "new slice"), wanted.first(), wanted.last())),
                    List.of());
        }
        open.ifPresent(allowed -> allowed.stream().forEach(slices::add));
        named().filter(slice -> awaited.isEmpty()
                        && model.schedule().sparse()
                        && range.filter(all -> all.first().compareTo(slice) <= 0)
                                .isPresent())
                .ifPresent(slices::add);
        slices.forEach(slice -> consider(slice, natural));
        total.filter(obstacle -> builds.isEmpty() || blocked.isEmpty())
                .ifPresent(obstacle -> blocked.put(Slice.WHOLE, obstacle));
        holdBackHistory();
        Cautions cautions = new Cautions(blueprint, builds);
        Stream<String> warnings = Stream.of(
                        total.isEmpty() ? cautions.ofEmptiness(awaited, range) : Optional.<String>empty(),
                        cautions.ofStranded(stranded))
                .flatMap(Optional::stream);
        return new ModelPlan(
                builds,
                drops,
                blocked,
                frozen,
                replaces,
                Optional.empty(),
                Stream.of(
                                warnings,
                                cautions.ofEarlyReads(),
                                scope.forces() ? Stream.<String>empty() : cautions.ofLongRebuilds(receipts))
                        .flatMap(some -> some)
                        .toList());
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

    /** The natural range, cut by {@code start}, and extended as far as this run or an earlier one asked. */
    private Optional<Range> bounded(Optional<Range> natural) {
        if (model.grain() == Grain.WHOLE) {
            return natural;
        }
        Optional<Slice> start = model.schedule().start().map(this::containing);
        NavigableSet<Slice> asked = receipts.values().stream()
                .filter(Receipt::wasRequested)
                .map(Receipt::slice)
                .collect(toCollection(TreeSet::new));
        scope.to().ifPresent(to -> asked.add(last(to)));
        Optional<Range> range = natural;
        if (!asked.isEmpty()
                && inputs.timelines().stream()
                        .noneMatch(timeline -> timeline.input().isSliced())
                && natural.isEmpty()) {
            Slice first = start.orElse(Collections.min(
                    List.of(asked.first(), scope.from().map(this::containing).orElse(asked.first()))));
            range = Optional.of(new Range(first, first, Optional.empty()));
        }
        return range.map(all -> asked.isEmpty() ? all : all.extendedTo(asked.last()))
                .map(all -> start.map(all::from).orElse(all));
    }

    /** The part of the range in which this run may build new slices. */
    private Range buildable(Range range) {
        if (model.grain() == Grain.WHOLE) {
            return range;
        }
        Range from = scope.from().map(slice -> range.from(containing(slice))).orElse(range);
        Optional<Slice> to = scope.to()
                .or(() -> Optional.of(Slice.of(scope.today())).filter(today -> model.kind() == Model.Kind.INTERVAL));
        return to.map(slice -> from.upTo(last(slice))).orElse(from);
    }

    private Slice containing(Slice other) {
        return model.grain().at(other.start(zone), zone);
    }

    private Slice last(Slice other) {
        return model.grain().before(other.end(zone), zone);
    }

    /** The one slice that the run names, if it does. */
    private Optional<Slice> named() {
        return scope.from().filter(slice -> scope.to().equals(Optional.of(slice)) && slice.grain() == model.grain());
    }

    private boolean isOutside(Optional<Range> range, Receipt receipt) {
        if (receipt.isDropped() || (receipt.isPinned() && !scope.pins().release())) {
            return false;
        }
        Slice slice = receipt.slice();
        return range.filter(all -> all.contains(slice)
                        || (receipt.wasRequested() && all.first().compareTo(slice) <= 0))
                .isEmpty();
    }

    private void consider(Slice slice, Optional<Range> natural) {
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
        if (receipt.isPresent() && isFrozen(slice)) {
            reason.ifPresent(stale -> frozen.add(slice));
        } else if (receipt.isPresent()
                && !slice.isWhole()
                && readings.stream().anyMatch(Timeline.Reading::touchesDropped)) {
            reason.ifPresent(stale -> stranded.add(slice));
        } else if (obstacle.isPresent()) {
            blocked.put(slice, obstacle.get());
        } else if (readings.stream()
                .anyMatch(reading -> reading.newest().filter(Receipt::isDropped).isPresent())) {
            blocked.put(slice, new Obstacle(Obstacle.Cause.GONE, "keep has dropped what it would read"));
        } else {
            boolean requested = receipt.filter(Receipt::wasRequested).isPresent()
                    || (scope.to().isPresent()
                            && natural.filter(range -> range.contains(slice)).isEmpty());
            boolean continues = !scope.forces()
                    && !scope.repairs().contains(slice)
                    && receipt.filter(known -> known.origin() instanceof Receipt.Computed before
                                    && before.recipe().equals(blueprint.recipe().hash()))
                            .isPresent();
            reason.ifPresent(why -> builds.add(new ModelPlan.Build(
                    slice, new Receipt.Computed(blueprint.recipe().hash(), now, requested), why, continues)));
        }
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
            return Optional.of(replaces ? "its kind or grain changed" : "new");
        }
        if (scope.repairs().contains(slice)) {
            return Optional.of("its last build was cut short");
        }
        return reasons.stale(before, now).or(() -> Optional.of("forced").filter(forced -> scope.forces()));
    }

    /** Setting or lifting a pin is as deliberate as force. */
    private boolean isFrozen(Slice slice) {
        return (scope.effort() == Scope.Effort.STALE || scope.effort() == Scope.Effort.WATCH)
                && scope.pins().equals(Scope.Pins.UNCHANGED)
                && model.schedule()
                        .freezeAfter()
                        .filter(span -> !slice.start(zone)
                                .isAfter(span.before(receipts.lastKey().start(zone), zone)))
                        .isPresent();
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
