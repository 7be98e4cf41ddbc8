package dev.varve.cli;

import dev.varve.Periods;
import dev.varve.Slices;
import dev.varve.Varve;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "close",
        description =
                "Close the models through the end of a period, so that their slices keep their rows, and tag the lake.",
        footer = {"  varve close 2024-03", "  varve close 2024-Q1 'gold.*' --allow-missing"})
final class CloseCommand extends VarveCommand {
    @Parameters(index = "0", paramLabel = "PERIOD", description = "Such as 2024-03, 2024-Q1, 2024-W07, 2024 or a day.")
    String period = "";

    @Parameters(
            index = "1..*",
            paramLabel = "SELECTOR",
            description = "As for run. All that they are built from is closed too. Default: all models.")
    List<String> selectors = new ArrayList<>();

    @Mixin
    final Exclusions exclusions = new Exclusions();

    @Option(names = "--allow-missing", description = "Close although a delivery that is due has not come.")
    boolean allowMissing;

    @Override
    int run(Varve varve, Output output) {
        Periods.Report report = (allowMissing ? varve.periods().allowingMissing() : varve.periods())
                .close(period, exclusions.from(selectors));
        output.result(report, out -> {
            lines("closed", report).print(out);
            out.println("%s %s, and tagged as %s."
                    .formatted(
                            report.period(),
                            report.tables().isEmpty() ? "has no slice that was still open. It is closed" : "is closed",
                            report.tag()));
        });
        report.missing()
                .forEach((source, slices) ->
                        output.terminal().warn("It is closed without %s %s.".formatted(source, Slices.fold(slices))));
        report.pending()
                .forEach((table, slices) -> output.terminal()
                        .warn("%s %s was closed before, and still holds a change back. See: varve why %1$s --pending"
                                .formatted(table, Slices.fold(slices))));
        return 0;
    }

    static TextTable lines(String verb, Periods.Report report) {
        TextTable lines = new TextTable();
        report.tables().forEach((table, slices) -> lines.add(verb, table, Slices.fold(slices)));
        return lines;
    }
}
