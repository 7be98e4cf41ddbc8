package dev.varve.server.view;

import static java.util.Objects.requireNonNullElse;

import dev.varve.ColumnInfo;
import dev.varve.EnvironmentReport;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows that were added, removed or changed, as a grid. */
public record ChangedRows(List<String> columns, List<Row> rows) {
    /** @param change whether it was added, removed or changed */
    public record Row(String change, List<Cell> cells) {}

    /** A side is empty if it lacks the row or the column. */
    public record Cell(Optional<String> before, Optional<String> after) {}

    /** Makes one row of the two sides of each update, which follow each other. The first column is the type of change. */
    public static ChangedRows of(ResultGrid changes) {
        List<Row> rows = new ArrayList<>();
        List<Optional<String>> before = List.of();
        for (List<Optional<String>> row : changes.rows()) {
            String type = row.get(0).orElse("");
            List<Optional<String>> values = row.stream()
                    .skip(1)
                    .map(value -> value.or(() -> Optional.of("NULL")))
                    .toList();
            List<Optional<String>> none = Collections.nCopies(values.size(), Optional.empty());
            switch (type) {
                case "update_preimage" -> before = values;
                case "update_postimage" -> rows.add(row("changed", before.isEmpty() ? none : before, values));
                case "delete" -> rows.add(row("removed", values, none));
                default -> rows.add(row("added", none, values));
            }
        }
        return new ChangedRows(
                changes.columns().stream().skip(1).map(ColumnInfo::name).toList(), rows);
    }

    private static Row row(String change, List<Optional<String>> before, List<Optional<String>> after) {
        return new Row(
                change,
                IntStream.range(0, after.size())
                        .mapToObj(i -> new Cell(before.get(i), after.get(i)))
                        .toList());
    }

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
