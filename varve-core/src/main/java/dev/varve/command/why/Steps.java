package dev.varve.command.why;

import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Applies the causes one after another, and takes the figures after each. */
final class Steps {
    /** Beyond this many causes, each source's are applied together, so that the time follows the size of the table and not its square. */
    private static final int MOST_STEPS = 200;

    /**
     * @param causes one, or several that work only together, or several of one source
     * @param figures as they stand after it
     */
    record Step(List<Cause> causes, Map<Measures.Figure, Measures.Value> figures) {}

    private final Comparison comparison;
    private final Replay replay;
    private final Measures measures;
    private final List<Step> steps = new ArrayList<>();
    private final List<Cause> waiting = new ArrayList<>();
    private BitSet applied = new BitSet();
    private Optional<Failure> failure = Optional.empty();

    Steps(Comparison comparison, Replay replay, Measures measures) {
        this.comparison = comparison;
        this.replay = replay;
        this.measures = measures;
    }

    Map<Measures.Figure, Measures.Value> measure(List<Part> parts, BitSet causes) {
        return replay.over(
                parts,
                causes,
                rows -> measures.of(
                        rows.withAllColumns(comparison.table(), parts),
                        rows.context().session()));
    }

    /** Returns the steps, of which the first has no cause. There are none if not even the earlier state can be computed. */
    List<Step> take(Set<TableName> opened) {
        if (!attempt(List.of())) {
            return List.of();
        }
        for (List<Cause> next : batches(opened)) {
            // A cause that fails alone, such as an edit without the column that it needs, waits for what makes it work.
            if (!waiting.isEmpty()
                    && attempt(Stream.concat(waiting.stream(), next.stream()).toList())) {
                waiting.clear();
            } else if (!attempt(next)) {
                waiting.addAll(next);
            }
        }
        return steps;
    }

    /** Returns why some causes could not be applied, if any could not. */
    Optional<Failure> failure() {
        return failure.filter(any -> steps.isEmpty() || !waiting.isEmpty());
    }

    private List<List<Cause>> batches(Set<TableName> opened) {
        List<Cause> causes = comparison.table().differences().inCommitOrder(comparison.causes());
        if (causes.size() <= MOST_STEPS) {
            return causes.stream().map(List::of).toList();
        }
        Map<Object, List<Cause>> bySource = new LinkedHashMap<>();
        causes.forEach(
                cause -> bySource.computeIfAbsent(isOfSlice(cause) ? cause.table() : cause, any -> new ArrayList<>())
                        .add(cause));
        return bySource.values().stream()
                .flatMap(batch ->
                        opened.contains(batch.get(0).table()) ? batch.stream().map(List::of) : Stream.of(batch))
                .toList();
    }

    /** Returns whether a cause is one of the many that a table can have: a file, or a slice that has come or gone. */
    static boolean isOfSlice(Cause cause) {
        return cause.kind() != Cause.Kind.EDITED && cause.kind() != Cause.Kind.CHANGED;
    }

    private boolean attempt(List<Cause> causes) {
        BitSet next = Differences.setOf(causes);
        next.or(applied);
        try {
            steps.add(new Step(causes, measure(comparison.rows(next), next)));
        } catch (Failure e) {
            replay.requireGoingOn();
            failure = Optional.of(e);
            return false;
        }
        applied = next;
        replay.keepOnly(applied);
        return true;
    }
}
