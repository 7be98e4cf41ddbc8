package dev.varve.pipeline.plan;

import static java.util.stream.Collectors.toCollection;

import dev.varve.project.Model;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ModelKind;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.SliceRange;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Which slices a model is to have: what its inputs call for, cut by {@code start}, and extended as far as runs have asked. */
final class ModelRange {
    private static final int MOST_NEW_SLICES = 10_000;

    private final Model model;
    private final ModelKind kind;
    private final Inputs inputs;
    private final PlanScope scope;
    private final ZoneId zone;
    private final NavigableMap<Slice, Receipt> receipts;
    private final Optional<SliceRange> natural;
    private final Optional<SliceRange> range;

    ModelRange(ResolvedModel resolved, Inputs inputs, NavigableMap<Slice, Receipt> receipts, PlanScope scope) {
        this.model = resolved.model();
        this.kind = resolved.kind();
        this.inputs = inputs.rangingOver(model);
        this.scope = scope;
        this.zone = resolved.zone();
        this.receipts = receipts;
        this.natural = kind.range(this.inputs)
                .map(called -> called.including(receipts.values().stream()
                        .filter(receipt -> model.options().timeColumn().isPresent() && called.contains(receipt.slice()))
                        .flatMap(receipt -> receipt.spills().held().stream())
                        .toList()));
        this.range = model.grain() == Grain.WHOLE ? natural : bounded();
    }

    /** What the inputs alone call for, with the slices into which their rows spill. */
    Optional<SliceRange> natural() {
        return natural;
    }

    /** The slice of the range that comes before this one. */
    Optional<Slice> before(Slice slice) {
        return range.flatMap(all -> all.before(slice));
    }

    boolean isEmpty() {
        return range.isEmpty();
    }

    private Optional<SliceRange> bounded() {
        Optional<Slice> start = model.schedule().start().map(this::containing);
        NavigableSet<Slice> asked = receipts.values().stream()
                .filter(Receipt::wasRequested)
                .map(Receipt::slice)
                .collect(toCollection(TreeSet::new));
        scope.to().ifPresent(to -> asked.add(last(to)));
        Optional<SliceRange> called = natural;
        if (!asked.isEmpty()
                && inputs.timelines().stream()
                        .noneMatch(timeline -> timeline.input().isSliced())
                && natural.isEmpty()) {
            Slice first = start.orElse(Collections.min(
                    List.of(asked.first(), scope.from().map(this::containing).orElse(asked.first()))));
            called = Optional.of(new SliceRange(first, first, Optional.empty()));
        }
        return called.map(all -> asked.isEmpty() ? all : all.extendedTo(asked.last()))
                .map(all -> start.map(all::from).orElse(all));
    }

    /** The part of the range in which this run may build new slices. */
    private Optional<SliceRange> buildable() {
        if (model.grain() == Grain.WHOLE) {
            return range;
        }
        Optional<Slice> to =
                scope.to().isEmpty() && kind.goesByEventTime() ? Optional.of(Slice.of(scope.today())) : scope.to();
        return range.map(all ->
                        scope.from().map(slice -> all.from(containing(slice))).orElse(all))
                .map(rest -> to.map(slice -> rest.upTo(last(slice))).orElse(rest));
    }

    /** The slices that this run may build, stored or not. A sparse model gets one that the run names, too. */
    Stream<Slice> wanted() {
        Optional<Slice> named = scope.from()
                .filter(slice -> scope.to().equals(Optional.of(slice)))
                .map(model.grain()::find)
                .filter(slice ->
                        slice.grain() == model.grain() && model.schedule().sparse() && beginsBy(slice));
        return Stream.concat(buildable().stream().flatMap(SliceRange::stream), named.stream());
    }

    /** Returns whether a stored slice belongs to the model. */
    boolean contains(Receipt receipt) {
        return range.filter(all -> all.contains(receipt.slice())).isPresent()
                || (receipt.wasRequested() && beginsBy(receipt.slice()));
    }

    private boolean beginsBy(Slice slice) {
        return range.filter(all -> all.first().compareTo(slice) <= 0).isPresent();
    }

    /** Refuses a range so long that one of its ends is probably wrong, and says which. */
    Optional<String> refusal() {
        Optional<SliceRange> open = buildable();
        if (open.isEmpty() || model.schedule().start().isPresent()) {
            return Optional.empty();
        }
        SliceRange wanted = open.get();
        long missing = wanted.size()
                - receipts.keySet().stream().filter(wanted::contains).count();
        if (missing <= MOST_NEW_SLICES) {
            return Optional.empty();
        }
        String count = "It would get %s, from %s to %s. "
                .formatted(Words.count(missing, "new slice"), wanted.first(), wanted.last());
        Slice middle = middle().orElse(wanted.last());
        if (wanted.first().until(middle) >= middle.until(wanted.last())
                && wanted.last().start(zone).isBefore(scope.endOfHorizon(zone))) {
            return Optional.of(
                    count
                            + "If the early ones are a mistake in the data, or if all are meant, say where it begins with start: in its settings.");
        }
        return Optional.of(count + explainLateEnd(wanted.last()) + " If all are meant, give the model a start:.");
    }

    private String explainLateEnd(Slice last) {
        if (scope.to().isPresent()
                && natural.filter(called -> called.contains(last)).isEmpty()) {
            return "Check the date that this run asks for, " + scope.to().get() + ".";
        }
        Receipt asked = receipts.get(last);
        if (asked != null && asked.wasRequested()) {
            return "An earlier run asked for %s. If that was a mistake, undo it with: varve restore %s --version %s."
                    .formatted(last, model.name(), Math.max(0, asked.version() - 1));
        }
        return "If %s is a mistake in an input, correct or exclude the file or partition that has that date."
                .formatted(last);
    }

    /** Returns the median of the slices in which the inputs have data. The end of the range that is further from it is probably the wrong one. */
    private Optional<Slice> middle() {
        List<Slice> filled = Stream.concat(
                        inputs.timelines().stream()
                                .filter(timeline -> timeline.input().isSliced()
                                        && model.reads()
                                                .by(timeline.input().table())
                                                .isEmpty())
                                .flatMap(timeline -> kind.goesByEventTime()
                                        ? timeline.eventTimes().stream()
                                        : timeline.delivered().stream().map(slice -> slice.start(zone)))
                                .map(time -> model.grain().at(time, zone)),
                        inputs.groups().values().stream().flatMap(groups -> groups.keySet().stream()))
                .sorted()
                .toList();
        return filled.isEmpty() ? Optional.empty() : Optional.of(filled.get(filled.size() / 2));
    }

    private Slice containing(Slice other) {
        return model.grain().at(other.start(zone), zone);
    }

    private Slice last(Slice other) {
        return model.grain().before(other.end(zone), zone);
    }
}
