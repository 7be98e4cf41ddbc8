package dev.varve.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.RunReport;
import dev.varve.Slices;
import dev.varve.cli.Terminal.Colour;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's report for people. Slices of one table with the same fate and reason share a line. */
final class ReportText {
    private static final int MOST_REASONS = 12;
    private static final int WIDEST_SLICES = 48;

    /** Whether the report is of a run or of a plan. */
    enum Tense {
        PAST,
        PLAN
    }

    private record Item(
            String table,
            @Nullable String slice,
            @Nullable Long rows,
            @Nullable Long rejected,
            String reason) {}

    private final Terminal terminal;
    private final TextTable lines = new TextTable(3);

    private ReportText(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Prints the report, and gives the exit code. */
    static int print(RunReport report, Tense tense, Output output) {
        Terminal terminal = output.terminal();
        output.result(report, out -> new ReportText(terminal).print(report, tense, out));
        return problems(report.warnings(), report.failed(), terminal);
    }

    /** Prints the warnings and the errors, and gives the exit code. */
    static int problems(List<String> warnings, List<RunReport.Failed> failedSlices, Terminal terminal) {
        warnings.forEach(terminal::warn);
        Map<List<String>, List<RunReport.Failed>> failures = failedSlices.stream()
                .collect(groupingBy(
                        failed -> List.of(failed.table(), failed.message()), LinkedHashMap::new, Collectors.toList()));
        failures.values()
                .forEach(same -> terminal.error(
                        (same.get(0).table() + " " + fold(same.stream().map(RunReport.Failed::slice))).strip() + ": "
                                + same.get(0).message()));
        return failedSlices.isEmpty() ? 0 : Main.FAILED;
    }

    static String fold(Stream<@Nullable String> slices) {
        return Slices.fold(slices.filter(Objects::nonNull)
                .map(slice -> requireNonNull(slice))
                .toList());
    }

    private void print(RunReport report, Tense tense, PrintWriter out) {
        boolean past = tense == Tense.PAST;
        section(
                Colour.GREEN,
                past ? "loaded" : "load",
                report.loaded().stream()
                        .map(each -> new Item(
                                each.table(),
                                each.slice(),
                                each.rows(),
                                each.rejected(),
                                each.reason() + (each.adopted() ? " (adopted)" : ""))));
        section(
                Colour.GREEN,
                past ? "built" : "build",
                report.built().stream()
                        .map(each -> new Item(
                                each.table(),
                                each.slice(),
                                each.rows(),
                                each.rejected(),
                                each.reason()
                                        + (each.adopted() ? " (adopted)" : "")
                                        + (each.unchanged()
                                                ? " (unchanged)"
                                                : each.mayBeSpared() ? " (may be spared)" : ""))));
        section(
                Colour.YELLOW,
                past ? "dropped" : "drop",
                report.dropped().stream().map(each -> new Item(each.table(), each.slice(), null, null, each.reason())));
        section(
                Colour.RED,
                past ? "failed" : "fail",
                report.failed().stream().map(each -> new Item(each.table(), each.slice(), null, null, "")));
        section(
                Colour.YELLOW,
                "blocked",
                report.blocked().stream().map(each -> new Item(each.table(), each.slice(), null, null, each.reason())));
        section(
                Colour.YELLOW,
                "unmet",
                report.expectations().stream()
                        .filter(each -> each.unmet() > 0)
                        .map(each -> new Item(
                                each.table(),
                                each.slice(),
                                each.ofSlice() ? null : each.unmet(),
                                null,
                                "expected " + each.name() + ", else " + each.action())));
        if (lines.size() == 0 && report.warnings().isEmpty()) {
            out.println(past ? "Everything is up to date." : "There is nothing to do.");
        } else if (lines.size() == 0) {
            out.println((past ? "Nothing was loaded or built" : "Nothing would be loaded or built")
                    + "; see the warnings.");
        }
        lines.print(out);
        if (report.spared() > 0) {
            out.println("%s spared, since no value that %s has changed."
                    .formatted(
                            TextTable.count(report.spared(), "slice") + (report.spared() == 1 ? " was" : " were"),
                            report.spared() == 1 ? "it uses" : "they use"));
        }
    }

    private void section(Colour colour, String verb, Stream<Item> items) {
        items.collect(groupingBy(Item::table, LinkedHashMap::new, Collectors.toList()))
                .forEach((table, ofTable) -> {
                    List<List<Item>> groups = List.copyOf(ofTable.stream()
                            .collect(groupingBy(Item::reason, LinkedHashMap::new, Collectors.toList()))
                            .values());
                    int shown = groups.size() <= MOST_REASONS ? groups.size() : MOST_REASONS - 1;
                    groups.subList(0, shown)
                            .forEach(group -> line(terminal.paint(colour, verb), group, group.get(0).reason));
                    if (shown < groups.size()) {
                        line(
                                terminal.paint(colour, verb),
                                groups.stream()
                                        .skip(shown)
                                        .flatMap(List::stream)
                                        .toList(),
                                "for other reasons, which --json lists");
                    }
                });
    }

    /** Slices with many gaps would make the column too wide for all other lines. */
    private static String span(List<Item> items) {
        String folded = fold(items.stream().map(Item::slice));
        return folded.length() <= WIDEST_SLICES
                ? folded
                : "%s from %s to %s"
                        .formatted(
                                TextTable.number(items.size()), items.get(0).slice, items.get(items.size() - 1).slice);
    }

    private void line(String verb, List<Item> items, String reason) {
        long rejected = items.stream()
                .mapToLong(item -> requireNonNullElse(item.rejected, 0L))
                .sum();
        String rows = items.get(0).rows == null
                ? ""
                : TextTable.count(
                        items.stream()
                                .mapToLong(item -> requireNonNullElse(item.rows, 0L))
                                .sum(),
                        "row");
        lines.add(
                verb,
                items.get(0).table,
                span(items),
                rows,
                rejected == 0 ? "" : terminal.paint(Colour.YELLOW, TextTable.number(rejected) + " rejected"),
                terminal.paint(Colour.FAINT, Terminal.plain(reason)));
    }
}
