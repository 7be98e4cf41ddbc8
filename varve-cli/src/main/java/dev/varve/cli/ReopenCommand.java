package dev.varve.cli;

import dev.varve.Periods;
import dev.varve.Varve;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "reopen",
        description = "Open a closed period and all later ones, so that the next run restates them.",
        footer = "  varve reopen 2024-03")
final class ReopenCommand extends VarveCommand {
    @Parameters(index = "0", paramLabel = "PERIOD", description = "As for close.")
    String period = "";

    @Parameters(index = "1..*", paramLabel = "SELECTOR", description = "As for close. Default: all that is closed.")
    List<String> selectors = new ArrayList<>();

    @Mixin
    final Exclusions exclusions = new Exclusions();

    @Override
    int run(Varve varve, Output output) {
        Periods.Report report = varve.periods().reopen(period, exclusions.from(selectors));
        output.result(report, out -> {
            CloseCommand.lines("reopened", report).print(out);
            out.println("%s is open. The next run restates what is pending.".formatted(report.period()));
        });
        return 0;
    }
}
