package dev.varve.plan;

import static java.util.stream.Collectors.toCollection;

import dev.varve.model.Blueprint;
import dev.varve.model.Inputs;
import dev.varve.model.Range;
import dev.varve.project.Model;
import dev.varve.value.Grain;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.Words;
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
    private final Inputs inputs;
    private final Scope scope;
    private final ZoneId zone;
    private final NavigableMap<Slice, Receipt> receipts;
    private final Optional<Range> natural;
    private final Optional<Range> range;

    ModelRange(Blueprint blueprint, Inputs inputs, NavigableMap<Slice, Receipt> receipts, Scope scope) {
        this.model = blueprint.model();
        this.inputs = inputs;
        this.scope = scope;
        this.zone = blueprint.zone();
        this.receipts = receipts;
        this.natural = blueprint.kind().range(inputs);
        this.range = model.grain() == Grain.WHOLE ? natural : bounded();
    }

    /** What the inputs alone call for. */
    Optional<Range> natural() {
        return natural;
    }

    boolean isEmpty() {
        return range.isEmpty();
    }

    private Optional<Range> bounded() {
        Optional<Slice> start = model.schedule().start().map(this::containing);
        NavigableSet<Slice> asked = receipts.values().stream()
                .filter(Receipt::wasRequested)
                .map(Receipt::slice)
                .collect(toCollection(TreeSet::new));
        scope.to().ifPresent(to -> asked.add(last(to)));
        Optional<Range> called = natural;
        if (!asked.isEmpty()
                && inputs.timelines().stream()
                        .noneMatch(timeline -> timeline.input().isSliced())
                && natural.isEmpty()) {
            Slice first = start.orElse(Collections.min(
                    List.of(asked.first(), scope.from().map(this::containing).orElse(asked.first()))));
            called = Optional.of(new Range(first, first, Optional.empty()));
        }
        return called.map(all -> asked.isEmpty() ? all : all.extendedTo(asked.last()))
                .map(all -> start.map(all::from).orElse(all));
    }

    /** The part of the range in which this run may build new slices. */
    private Optional<Range> buildable() {
        if (model.grain() == Grain.WHOLE) {
            return range;
        }
        Optional<Slice> to = scope.to().isEmpty() && model.kind() == Model.Kind.INTERVAL
                ? Optional.of(Slice.of(scope.today()))
                : scope.to();
        return range.map(all ->
                        scope.from().map(slice -> all.from(containing(slice))).orElse(all))
                .map(rest -> to.map(slice -> rest.upTo(last(slice))).orElse(rest));
    }

    /** The slices that this run may build, stored or not. A sparse model gets one that the run names, too. */
    Stream<Slice> wanted() {
        Optional<Slice> named = scope.from()
                .filter(slice -> scope.to().equals(Optional.of(slice))
                        && slice.grain() == model.grain()
                        && model.schedule().sparse()
                        && beginsBy(slice));
        return Stream.concat(buildable().stream().flatMap(Range::stream), named.stream());
    }

    /** Whether a stored slice belongs to the model. */
    boolean contains(Receipt receipt) {
        return range.filter(all -> all.contains(receipt.slice())).isPresent()
                || (receipt.wasRequested() && beginsBy(receipt.slice()));
    }

    private boolean beginsBy(Slice slice) {
        return range.filter(all -> all.first().compareTo(slice) <= 0).isPresent();
    }

    /** Refuses a range so long that one of its ends is probably wrong, and says which. */
    Optional<String> refusal() {
        Optional<Range> open = buildable();
        if (open.isEmpty() || model.schedule().start().isPresent()) {
            return Optional.empty();
        }
        Range wanted = open.get();
        long missing = wanted.size()
                - receipts.keySet().stream().filter(wanted::contains).count();
        if (missing <= MOST_NEW_SLICES) {
            return Optional.empty();
        }
        String count = "It would get %s, from %s to %s. "
                .formatted(Words.count(missing, "new slice"), wanted.first(), wanted.last());
        Slice middle = middle().orElse(wanted.last());
        if (wanted.first().until(middle) >= middle.until(wanted.last())) {
            return Optional.of(
                    count
                            + "If the early ones are a mistake in the data, or if all are meant, say where it begins with start: in its settings.");
        }
        return Optional.of(count + blameTheEnd(wanted.last()) + " If all are meant, give the model a start:.");
    }

    private String blameTheEnd(Slice last) {
        if (scope.to().isPresent()
                && natural.filter(called -> called.contains(last)).isEmpty()) {
            return "Check the date that this run asks for, " + scope.to().get() + ".";
        }
        Receipt asked = receipts.get(last);
        if (asked != null && asked.wasRequested()) {
            return "An earlier run asked for %s. If that was a mistake, undo it with: varve restore %s --version %s."
                    .formatted(last, model.name(), Math.max(0, asked.version() - 1));
        }
        return "If %s is a mistake in an input, correct or exclude the file that has that date.".formatted(last);
    }

    /** The middle one of the slices in which inputs have something. The end that lies further from it is the odd one. */
    private Optional<Slice> middle() {
        List<Slice> filled = Stream.concat(
                        inputs.timelines().stream()
                                .filter(timeline -> timeline.input().isSliced()
                                        && model.reads()
                                                .by(timeline.input().table())
                                                .isEmpty())
                                .flatMap(timeline -> model.kind() == Model.Kind.INTERVAL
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
