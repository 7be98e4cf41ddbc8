package dev.varve.cli;

import dev.varve.Varve;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "plan",
        description = "Say what run would do, and why. Writes nothing.",
        footer = "  varve plan silver.staff+")
final class PlanCommand extends VarveCommand {
    @Parameters(paramLabel = "SELECTOR", description = RunOptions.SELECTORS)
    List<String> selectors = new ArrayList<>();

    @Mixin
    final RunOptions options = new RunOptions();

    @Override
    int run(Varve varve, Output output) {
        return ReportText.print(varve.plan(options.request(selectors)), ReportText.Tense.PLAN, output);
    }
}
