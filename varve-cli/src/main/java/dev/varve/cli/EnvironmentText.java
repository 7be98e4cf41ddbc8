package dev.varve.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.EnvironmentReport;
import dev.varve.Slices;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What an environment would change, for a terminal or for a pull request. */
record EnvironmentText(Document document) {
    private static final int WIDEST_VALUE = 40;
    private static final int MOST_COLUMNS = 8;

    void print(EnvironmentReport report, String name) {
        if (report.tables().isEmpty()) {
            document.line(
                    report.untried().isEmpty()
                            ? name + " has the same rows as production."
                            : name + " has the same rows as production, as far as it has been built.");
        } else {
            document.table(
                    List.of("table", "added", "removed", "changed", "columns", "slices"),
                    report.tables().stream()
                            .map(table -> List.of(
                                    table.table(),
                                    TextTable.number(table.added()),
                                    TextTable.number(table.removed()),
                                    TextTable.number(table.changed()),
                                    columns(table),
                                    Slices.fold(table.slices())))
                            .toList(),
                    1,
                    2,
                    3);
        }
        if (!report.untried().isEmpty()) {
            document.heading("Not tried");
            document.table(
                    List.of("table", "slices"),
                    report.untried().stream()
                            .map(table -> List.of(
                                    table.table(),
                                    table.slices().contains("all") ? "all" : Slices.fold(table.slices())))
                            .toList());
        }
        report.tables().stream().filter(table -> !table.samples().isEmpty()).forEach(this::samples);
        document.warnings(report.warnings());
    }

    private static String columns(EnvironmentReport.Table table) {
        return Stream.of(
                        table.columnsChanged().entrySet().stream()
                                .map(column ->
                                        "%s (%s)".formatted(column.getKey(), TextTable.number(column.getValue()))),
                        table.columnsAdded().stream().map(column -> "+" + column),
                        table.columnsRemoved().stream().map(column -> "-" + column),
                        table.columnsRetyped().entrySet().stream()
                                .map(column -> column.getKey() + " from " + column.getValue()))
                .flatMap(some -> some)
                .collect(joining(", "));
    }

    /** Shows the key, what has changed, and then as many other columns as there is room for. */
    private void samples(EnvironmentReport.Table table) {
        List<String> all = table.samples().stream()
                .flatMap(sample -> Stream.of(sample.after(), sample.before()))
                .flatMap(row -> row.keySet().stream())
                .distinct()
                .toList();
        Set<String> shown = Stream.of(
                        List.of("_slice"),
                        table.key(),
                        table.columnsChanged().keySet(),
                        table.columnsAdded(),
                        table.added() + table.removed() > 0 ? all : List.<String>of())
                .flatMap(Collection::stream)
                .filter(all::contains)
                .distinct()
                .limit(Math.max(MOST_COLUMNS, table.key().size() + 2L))
                .collect(toSet());
        List<String> columns = all.stream().filter(shown::contains).toList();
        document.heading(table.table());
        document.table(
                Stream.concat(Stream.of(""), columns.stream()).toList(),
                table.samples().stream()
                        .map(sample -> Stream.concat(
                                        Stream.of(
                                                sample.before().isEmpty()
                                                        ? "added"
                                                        : sample.after().isEmpty() ? "removed" : "changed"),
                                        columns.stream().map(column -> cell(sample, column)))
                                .toList())
                        .toList());
    }

    private static String cell(EnvironmentReport.Sample sample, String column) {
        return Stream.of(sample.before(), sample.after())
                .filter(row -> row.containsKey(column))
                .map(row -> Optional.ofNullable(row.get(column)))
                .distinct()
                .map(value -> value.map(text -> text.isBlank()
                                ? "\"" + text + "\""
                                : text.codePointCount(0, text.length()) > WIDEST_VALUE
                                        ? text.substring(0, text.offsetByCodePoints(0, WIDEST_VALUE)) + "…"
                                        : text)
                        .orElse("NULL"))
                .collect(joining(" → "));
    }
}
