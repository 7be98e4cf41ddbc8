package dev.varve.cli;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.Varve;
import dev.varve.Verification;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        description = "Compute every slice again, and compare. Writes nothing.",
        footer = "  varve verify +gold.headcount")
final class VerifyCommand extends VarveCommand {
    @Parameters(paramLabel = "SELECTOR", description = "As for run. Default: everything.")
    List<String> selectors = new ArrayList<>();

    @Mixin
    final Exclusions exclusions = new Exclusions();

    @Override
    int run(Varve varve, Output output) {
        return print(varve.verify(exclusions.from(selectors)), output);
    }

    static int print(Verification result, Output output) {
        output.result(result, out -> {
            TextTable lines = new TextTable();
            add(lines, output.terminal().paint(Terminal.Colour.RED, "differs"), result.differences());
            add(lines, output.terminal().paint(Terminal.Colour.YELLOW, "frozen"), result.frozen());
            add(lines, output.terminal().paint(Terminal.Colour.YELLOW, "kept stored"), result.keptStored());
            lines.print(out);
            result.foreign()
                    .forEach(read ->
                            out.println("It was built from version %s of %s.".formatted(read.version(), read.table())));
            out.println("Compared %s: %s.%s"
                    .formatted(
                            TextTable.count(result.slices(), "slice"),
                            result.identical()
                                    ? "all are identical"
                                    : TextTable.count(result.differences().size(), "difference"),
                            result.frozen().isEmpty()
                                    ? ""
                                    : " Stale, and not compared: "
                                            + TextTable.count(result.frozen().size(), "frozen slice") + "."));
        });
        return result.identical() ? 0 : Main.FAILED;
    }

    private static void add(TextTable lines, String label, List<Verification.Difference> slices) {
        slices.stream()
                .collect(groupingBy(
                        difference -> List.of(difference.table(), difference.detail()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .forEach((key, same) -> lines.add(
                        label,
                        key.get(0),
                        ReportText.fold(same.stream().map(Verification.Difference::slice)),
                        Terminal.plain(key.get(1))));
    }
}
