package dev.varve.command.why;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Answers a {@link Question}. It writes nothing to the lake, takes no lock, and reads no landing file. */
public final class Explainer {
    /** Beyond this many causes with an effect, those of one source become one. */
    private static final int MOST_CAUSES = 20;

    private static final BigDecimal NOISE = new BigDecimal("2e-12");
    private static final BigDecimal LEAST_DOUBLE = new BigDecimal("1e-10");

    private final Question question;
    private final Comparison comparison;
    private final Reasons reasons;
    private final Set<String> warnings;

    private Explainer(Workspace workspace, Question question, Comparison comparison, Replay replay) {
        this.question = question;
        this.comparison = comparison;
        this.reasons =
                new Reasons(workspace, comparison, replay, question.options().contains(Question.Option.ROWS));
        this.warnings = new LinkedHashSet<>(comparison.warnings());
    }

    public static Answer explain(Workspace workspace, Question question, ProgressListener listener) {
        question.opened().forEach(workspace.tables()::stored);
        Comparison comparison = Comparison.of(workspace, question);
        TableChange table = comparison.table();
        try (Scratch scratch = workspace.storage().readersScratch()) {
            Replay replay = new Replay(workspace.engines(), scratch, listener);
            List<Schema> sides = replay.over(
                    List.of(),
                    new BitSet(),
                    rows -> List.of(
                            rows.withAllColumns(table, List.of()).schema(),
                            table.after().state().schema()));
            Measures measures = new Measures(
                    question,
                    sides,
                    workspace
                            .project()
                            .definition(table.name())
                            .map(own -> own.rules().key())
                            .orElse(List.of()));
            measures.requireExpressions(workspace.services(), workspace.zone());
            return new Explainer(workspace, question, comparison, replay)
                    .answer(measures, new Steps(comparison, replay, measures), replay);
        }
    }

    private Answer answer(Measures measures, Steps taker, Replay replay) {
        TableChange table = comparison.table();
        Function<TableVersion, Map<Measures.Figure, Measures.Value>> stored = version -> {
            List<Part> parts = comparison.storedIn(version);
            try {
                return taker.measure(parts, new BitSet());
            } catch (QueryFailure e) {
                replay.requireGoingOn();
                throw question.measures().isEmpty() && question.where().isEmpty() ? e : measures.wrong(e);
            }
        };
        Map<Measures.Figure, Measures.Value> before = stored.apply(table.before());
        Optional<Map<Measures.Figure, Measures.Value>> known = Optional.of(table.after())
                .filter(version -> !version.isForeseen())
                .map(stored);
        List<Steps.Step> steps = taker.take(question.opened());
        if (known.isEmpty() && taker.failure().isPresent()) {
            throw new Failure(
                    "A rebuild would fail. " + Failure.messageOf(taker.failure().get()));
        }
        taker.failure()
                .ifPresent(
                        failure -> warnings.add("Some of the change is unexplained, since a step cannot be computed. "
                                + Failure.messageOf(failure)));
        Map<Measures.Figure, Measures.Value> after =
                known.orElseGet(() -> steps.get(steps.size() - 1).figures());
        Map<Measures.Figure, Map<List<Cause>, BigDecimal>> effects = new LinkedHashMap<>();
        measures.figures().forEach(figure -> effects.put(figure, effects(figure, before, steps, after)));
        Map<List<Cause>, List<Cause>> groups = groups(steps, effects.values());
        List<Answer.Bridge> bridges = new ArrayList<>();
        effects.forEach(
                (figure, own) -> bridges.add(bridge(figure, before.get(figure), own, groups, after.get(figure))));
        if (warnings.size() == comparison.warnings().size()
                && bridges.stream().anyMatch(bridge -> bridge.unexplained().signum() != 0)) {
            warnings.add(
                    "Some of the change is unexplained: computed again from their receipts, the slices do not give what is stored. A query on the way is not deterministic,"
                            + " as with now(), random() or a tie in an order, or an erase has changed the rows. varve verify lists such slices.");
        }
        if (question.where().isPresent() && !measures.hasMetRows()) {
            warnings.add("No row meets the condition, in either state. Check how its values are spelled.");
        }
        return new Answer(
                table.name(),
                new Answer.Counted(comparison.slices(), question.where(), comparison.leftOut(question)),
                comparison.since(),
                comparison.until(),
                bridges,
                List.copyOf(warnings));
    }

    /** Returns each step's effect on a figure, unless that is none. Doubles that differ only in their last digits count as the same. */
    private static Map<List<Cause>, BigDecimal> effects(
            Measures.Figure figure,
            Map<Measures.Figure, Measures.Value> before,
            List<Steps.Step> steps,
            Map<Measures.Figure, Measures.Value> after) {
        Map<List<Cause>, BigDecimal> effects = new LinkedHashMap<>();
        Measures.Value last = before.get(figure);
        for (Steps.Step step : steps) {
            Measures.Value value = step.figures().get(figure);
            if (!areClose(last, value)) {
                Measures.Value next = areClose(value, after.get(figure)) ? after.get(figure) : value;
                effects.put(step.causes(), number(next).subtract(number(last)));
                last = next;
            }
        }
        effects.remove(List.of());
        return effects;
    }

    private static BigDecimal number(Measures.@Nullable Value value) {
        return value == null ? BigDecimal.ZERO : value.number();
    }

    private static boolean areClose(Measures.@Nullable Value one, Measures.@Nullable Value other) {
        BigDecimal difference = number(one).subtract(number(other)).abs();
        boolean isExact = (one == null || one.isExact()) && (other == null || other.isExact());
        return difference.compareTo(
                        isExact
                                ? BigDecimal.ZERO
                                : number(one).abs().multiply(NOISE).max(LEAST_DOUBLE))
                <= 0;
    }

    /** Returns for each step that has an effect the causes under which it is shown. */
    private Map<List<Cause>, List<Cause>> groups(
            List<Steps.Step> steps, Collection<Map<List<Cause>, BigDecimal>> effects) {
        Set<List<Cause>> effective =
                effects.stream().flatMap(own -> own.keySet().stream()).collect(Collectors.toSet());
        Map<TableName, List<Cause>> bySource = new HashMap<>();
        Map<List<Cause>, List<Cause>> groups = new HashMap<>();
        for (Steps.Step step : steps) {
            List<Cause> causes = step.causes();
            if (effective.contains(causes)) {
                TableName source = causes.get(0).table();
                boolean joins = effective.size() > MOST_CAUSES
                        && !question.opened().contains(source)
                        && causes.stream()
                                .allMatch(cause ->
                                        Steps.isOfSlice(cause) && cause.table().equals(source));
                List<Cause> group =
                        joins ? bySource.computeIfAbsent(source, any -> new ArrayList<>()) : new ArrayList<>();
                group.addAll(causes);
                groups.put(causes, group);
            }
        }
        return groups;
    }

    private Answer.Bridge bridge(
            Measures.Figure figure,
            Measures.@Nullable Value before,
            Map<List<Cause>, BigDecimal> effects,
            Map<List<Cause>, List<Cause>> groups,
            Measures.@Nullable Value after) {
        Map<List<Cause>, BigDecimal> shown = new LinkedHashMap<>();
        effects.forEach((causes, amount) -> {
            Optional<Cause> lost = causes.stream()
                    .filter(cause ->
                            comparison.table().differences().whyLost(cause).isPresent())
                    .findFirst();
            lost.ifPresentOrElse(
                    cause -> warnings.add("Some of the change in %s is unexplained. %s"
                            .formatted(
                                    cause.table(),
                                    comparison
                                            .table()
                                            .differences()
                                            .whyLost(cause)
                                            .orElseThrow())),
                    () -> shown.merge(requireNonNull(groups.get(causes)), amount, BigDecimal::add));
        });
        shown.values().removeIf(amount -> amount.signum() == 0);
        BigDecimal explained = shown.values().stream().reduce(BigDecimal.ZERO, BigDecimal::add);
        // Where only the last digits of a double are left over, the figure has not moved by them.
        Measures.Value reached = new Measures.Value(number(before).add(explained), true);
        BigDecimal end = after != null && areClose(reached, after) ? reached.number() : number(after);
        return new Answer.Bridge(
                figure.measure(),
                figure.group(),
                Optional.ofNullable(before).map(Measures.Value::number),
                Optional.ofNullable(after).map(any -> end),
                end.subtract(reached.number()),
                shown.entrySet().stream()
                        .map(effect -> new Answer.Effect(reasons.of(effect.getKey()), effect.getValue()))
                        .toList());
    }
}
