package dev.varve;

import dev.varve.command.environment.EnvironmentDiff;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What promoting an environment would change in production.
 *
 * @param tables those that differ
 * @param untried what the environment has yet to load or build, as after a run with a range, or a failure
 */
public record EnvironmentReport(List<Table> tables, List<Untried> untried, List<String> warnings) {
    /**
     * @param columnsChanged for each column, in how many rows
     * @param columnsRetyped for each column, its type before and after, as in {@code long to double}
     * @param slices those in which rows differ
     * @param key the columns by which rows were paired. Without any, a changed row counts as removed and added
     * @param samples a few of the changed, the added and the removed rows
     */
    public record Table(
            String table,
            long added,
            long removed,
            long changed,
            List<String> columnsAdded,
            List<String> columnsRemoved,
            Map<String, Long> columnsChanged,
            Map<String, String> columnsRetyped,
            List<String> slices,
            List<String> key,
            List<Sample> samples) {}

    /** A row's values as text. One side is empty if the row is added or removed. */
    public record Sample(Map<String, @Nullable String> before, Map<String, @Nullable String> after) {}

    /** @param slices {@code all} stands for a table without any */
    public record Untried(String table, List<String> slices) {}

    static EnvironmentReport of(EnvironmentDiff diff) {
        Function<List<Slice>, List<String>> texts =
                slices -> slices.stream().map(Slice::toString).toList();
        return new EnvironmentReport(
                diff.tables().stream()
                        .map(table -> new Table(
                                table.table().toString(),
                                table.added(),
                                table.removed(),
                                table.changed(),
                                table.columnsAdded(),
                                table.columnsRemoved(),
                                table.columnsChanged(),
                                table.columnsRetyped(),
                                texts.apply(table.slices()),
                                table.key(),
                                table.samples().stream()
                                        .map(sample -> new Sample(sample.before(), sample.after()))
                                        .toList()))
                        .toList(),
                diff.untried().entrySet().stream()
                        .map(table -> new Untried(table.getKey().toString(), texts.apply(table.getValue())))
                        .toList(),
                diff.warnings());
    }
}
