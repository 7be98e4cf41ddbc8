package dev.varve.server.view;

import static java.util.Objects.requireNonNullElse;

import dev.varve.EnvironmentReport;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The samples of an environment's diff, as a grid. */
public record ChangedRows(List<String> columns, List<Row> rows) {
    /** @param change whether it was added, removed or changed */
    public record Row(String change, List<Cell> cells) {}

    /** A side is empty if it lacks the row or the column. */
    public record Cell(Optional<String> before, Optional<String> after) {}

    /** Puts the key first, and then what has changed. */
    public static ChangedRows of(EnvironmentReport.Table table) {
        List<String> all = table.samples().stream()
                .flatMap(sample -> Stream.of(sample.after(), sample.before()))
                .flatMap(row -> row.keySet().stream())
                .toList();
        List<String> columns = Stream.of(
                        List.of("_slice"), table.key(), table.columnsChanged().keySet(), table.columnsAdded(), all)
                .flatMap(Collection::stream)
                .filter(all::contains)
                .distinct()
                .toList();
        return new ChangedRows(
                columns,
                table.samples().stream()
                        .map(sample -> new Row(
                                sample.before().isEmpty()
                                        ? "added"
                                        : sample.after().isEmpty() ? "removed" : "changed",
                                columns.stream()
                                        .map(column ->
                                                new Cell(value(sample.before(), column), value(sample.after(), column)))
                                        .toList()))
                        .toList());
    }

    private static Optional<String> value(Map<String, @Nullable String> row, String column) {
        return row.containsKey(column) ? Optional.of(requireNonNullElse(row.get(column), "NULL")) : Optional.empty();
    }
}
