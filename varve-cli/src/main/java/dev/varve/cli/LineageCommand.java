package dev.varve.cli;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.Lineage;
import dev.varve.Varve;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "lineage",
        description = "Follow a slice's receipt down to the landing files.",
        footer = "  varve lineage gold.headcount --slice 2020-06-25")
final class LineageCommand extends VarveCommand {
    private static final int MOST_APART = 3;

    @Parameters(paramLabel = "TABLE", description = "Such as silver.staff.")
    String table = "";

    @Option(names = "--slice", paramLabel = "SLICE", description = "Default: the newest.")
    @Nullable
    String slice;

    @Option(names = "--at", paramLabel = "TIME|TAG|TABLE=VERSION", description = "The receipt as it was then.")
    @Nullable
    String moment;

    @Override
    int run(Varve varve, Output output) {
        Lineage lineage = varve.lineage(table, slice, moment);
        output.result(lineage, out -> tree(List.of(lineage), output.terminal()).forEach(out::println));
        return 0;
    }

    /** The lines for one slice, or for many slices of one table, which are shown together. */
    private static List<String> tree(List<Lineage> slices, Terminal terminal) {
        Lineage first = slices.get(0);
        String versions = slices.stream().map(Lineage::version).distinct().count() == 1
                ? "version " + first.version()
                : "versions up to "
                        + slices.stream().mapToLong(Lineage::version).max().orElse(0);
        List<String> lines = new ArrayList<>(List.of((terminal.paint(Terminal.Colour.BOLD, first.table()) + " "
                                + ReportText.fold(slices.stream().map(Lineage::slice)))
                        .strip()
                + terminal.paint(Terminal.Colour.FAINT, "  " + versions + (first.pinned() ? ", pinned" : ""))));
        List<List<String>> branches = new ArrayList<>();
        List<String> files = slices.stream()
                .flatMap(each -> each.files().stream())
                .map(Terminal::plain)
                .distinct()
                .toList();
        (files.size() <= 2 * MOST_APART
                        ? files
                        : List.of(
                                files.get(0),
                                "… " + TextTable.count(files.size() - 2L, "more file"),
                                files.get(files.size() - 1)))
                .forEach(file -> branches.add(List.of(file)));
        Set<String> seen = new HashSet<>();
        slices.stream()
                .flatMap(each -> each.inputs().stream())
                .filter(input ->
                        seen.add(input.table() + " " + input.slice() + " " + input.version() + " " + input.files()))
                .collect(groupingBy(Lineage::table, LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(inputs -> (inputs.size() > MOST_APART
                                ? Stream.of(inputs)
                                : inputs.stream().map(List::of))
                        .forEach(group -> branches.add(tree(group, terminal))));
        for (int i = 0; i < branches.size(); i++) {
            boolean last = i == branches.size() - 1;
            lines.add((last ? "└─ " : "├─ ") + branches.get(i).get(0));
            branches.get(i).stream().skip(1).forEach(line -> lines.add((last ? "   " : "│  ") + line));
        }
        return lines;
    }
}
