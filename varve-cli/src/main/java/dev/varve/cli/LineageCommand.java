package dev.varve.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.ColumnLineage;
import dev.varve.Lineage;
import dev.varve.LineageRange;
import dev.varve.Varve;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "lineage",
        description = "Follow a slice or a column back to the landing files, or a column forward to its users.",
        footer = {
            "  varve lineage gold.headcount --slice 2020-06-25",
            "  varve lineage bronze.employees --column email --down"
        })
final class LineageCommand extends VarveCommand {
    private static final int MOST_FILES = 6;

    @Parameters(paramLabel = "TABLE", description = "Such as silver.staff.")
    String table = "";

    @Option(names = "--slice", paramLabel = "SLICE", description = "Default: the newest.")
    @Nullable
    String slice;

    @Option(names = "--at", paramLabel = "TIME|TAG|TABLE=VERSION", description = "The receipt as it was then.")
    @Nullable
    String moment;

    @Option(names = "--sql", description = "Also print the query from which the slice was built.")
    boolean sql;

    @Option(
            names = "--column",
            paramLabel = "COLUMN",
            description = "Follow this column through the project's queries.")
    @Nullable
    String column;

    @Option(names = "--down", description = "With --column: follow it forward, to all that uses it.")
    boolean down;

    @Override
    int run(Varve varve, Output output) {
        if (column != null) {
            if (slice != null || moment != null || sql) {
                throw new UsageError(
                        "--column follows the queries as they are now, so it takes no --slice, --at or --sql.");
            }
            ColumnLineage lineage = down ? varve.columnReaders(table, column) : varve.columnInputs(table, column);
            output.result(lineage, out -> {
                List<String> lines = tree(lineage, output.terminal());
                lines.forEach(out::println);
                if (lines.size() == 1) {
                    out.println(down ? "No model uses it." : "It comes from no known column of another table.");
                }
            });
            return 0;
        }
        if (down) {
            throw new UsageError("--down needs --column.");
        }
        Lineage lineage = varve.lineage(table, slice, moment);
        output.result(lineage, out -> {
            tree(LineageRange.of(lineage), output.terminal()).forEach(out::println);
            if (sql && lineage.query() != null) {
                out.println();
                lineage.query().lines().map(Terminal::plain).forEach(out::println);
            }
        });
        return 0;
    }

    private static List<String> tree(ColumnLineage column, Terminal terminal) {
        String remarks = Stream.of(
                        requireNonNullElse(column.how(), ""),
                        column.headers().stream()
                                .map(header -> '"' + header + '"')
                                .collect(joining(", "))
                                .replaceFirst("^(?=.)", "from the header "),
                        column.repeated() ? "as above" : "")
                .filter(remark -> !remark.isEmpty())
                .collect(joining(", "));
        return withBranches(
                terminal.paint(Terminal.Colour.BOLD, column.table()) + " " + Terminal.plain(column.column())
                        + (remarks.isEmpty()
                                ? ""
                                : terminal.paint(Terminal.Colour.FAINT, "  " + Terminal.plain(remarks))),
                Stream.concat(Stream.ofNullable(column.inputs()), Stream.ofNullable(column.readers()))
                        .flatMap(List::stream)
                        .map(next -> tree(next, terminal))
                        .toList());
    }

    private static List<String> tree(LineageRange range, Terminal terminal) {
        String root = (terminal.paint(Terminal.Colour.BOLD, range.table()) + " " + range.span()).strip()
                + terminal.paint(Terminal.Colour.FAINT, "  " + range.remarks());
        List<List<String>> branches = new ArrayList<>();
        range.warnings().forEach(warning -> branches.add(List.of(terminal.paint(Terminal.Colour.YELLOW, warning))));
        List<String> files = range.files().stream().map(Terminal::plain).toList();
        (files.size() <= MOST_FILES
                        ? files
                        : List.of(
                                files.get(0),
                                "… " + TextTable.count(files.size() - 2L, "more file") + ", which --json lists",
                                files.get(files.size() - 1)))
                .forEach(file -> branches.add(List.of(file)));
        range.inputs().forEach(input -> branches.add(tree(input, terminal)));
        return withBranches(root, branches);
    }

    private static List<String> withBranches(String root, List<List<String>> branches) {
        List<String> lines = new ArrayList<>(List.of(root));
        for (int i = 0; i < branches.size(); i++) {
            boolean last = i == branches.size() - 1;
            lines.add((last ? "└─ " : "├─ ") + branches.get(i).get(0));
            branches.get(i).stream().skip(1).forEach(line -> lines.add((last ? "   " : "│  ") + line));
        }
        return lines;
    }
}
