package dev.varve.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.EnvironmentReport;
import dev.varve.Slices;
import java.io.PrintWriter;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an environment would change, for a terminal or for a pull request. */
record EnvironmentText(Format format, PrintWriter out) {
    private static final int WIDEST_VALUE = 40;
    private static final int MOST_COLUMNS = 8;

    enum Format {
        TEXT,
        MARKDOWN
    }

    void print(EnvironmentReport report, String name) {
        if (report.tables().isEmpty()) {
            out.println(text(
                    report.untried().isEmpty()
                            ? name + " has the same rows as production."
                            : name + " has the same rows as production, as far as it has been built."));
        } else {
            table(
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
            heading("Not tried");
            table(
                    List.of("table", "slices"),
                    report.untried().stream()
                            .map(table -> List.of(
                                    table.table(),
                                    table.slices().contains("all") ? "all" : Slices.fold(table.slices())))
                            .toList());
        }
        report.tables().stream().filter(table -> !table.samples().isEmpty()).forEach(this::samples);
        if (format == Format.MARKDOWN) {
            report.warnings().forEach(warning -> out.println("\n> " + text(warning)));
        }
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
        heading(table.table());
        table(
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

    private void heading(String title) {
        out.println(format == Format.MARKDOWN ? "\n**" + text(title) + "**\n" : "\n" + text(title) + ":");
    }

    private void table(List<String> titles, List<List<String>> rows, Integer... numeric) {
        Function<List<String>, List<String>> texts =
                cells -> cells.stream().map(this::text).toList();
        if (format == Format.TEXT) {
            TextTable lines = new TextTable(numeric).add(texts.apply(titles));
            rows.forEach(row -> lines.add(texts.apply(row)));
            lines.print(out);
            return;
        }
        Consumer<List<String>> line = cells -> out.println("| " + String.join(" | ", cells) + " |");
        line.accept(texts.apply(titles));
        line.accept(IntStream.range(0, titles.size())
                .mapToObj(i -> List.of(numeric).contains(i) ? "--:" : "---")
                .toList());
        rows.forEach(row -> line.accept(texts.apply(row)));
    }

    /** In Markdown, a value must not end its cell, nor become a link, a picture, a mention or HTML. */
    private String text(String value) {
        String plain = Terminal.plain(value);
        return format == Format.TEXT
                ? plain
                : plain.replaceAll("[\\\\|`*\\[\\]<>&~$]|(?<![\\p{L}\\p{N}])_|_(?![\\p{L}\\p{N}])", "\\\\$0")
                        .replaceAll("(?<![\\p{L}\\p{N}])[@#]|://", "$0&#8203;");
    }
}
