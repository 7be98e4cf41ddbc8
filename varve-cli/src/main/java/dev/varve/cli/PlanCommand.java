package dev.varve.cli;

import dev.varve.Varve;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "plan",
        description = "Say what run would do, and why. Writes nothing.",
        footer = "  varve plan silver.staff+")
final class PlanCommand extends VarveCommand {
    @Mixin
    final RunOptions options = new RunOptions();

    @Override
    int run(Varve varve, Output output) {
        return ReportText.print(varve.plan(options.request()), ReportText.Tense.PLAN, output);
    }
}
