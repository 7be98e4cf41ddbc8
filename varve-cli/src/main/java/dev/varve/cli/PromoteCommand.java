package dev.varve.cli;

import dev.varve.Varve;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "promote",
        description = "Run in production, and adopt what an environment has built.",
        footer = "  varve promote dev")
final class PromoteCommand extends VarveCommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "The environment, such as dev.")
    String name = "";

    @Parameters(index = "1..*", paramLabel = "SELECTOR", description = RunOptions.SELECTORS)
    List<String> selectors = new ArrayList<>();

    @Mixin
    final RunOptions options = new RunOptions();

    @Override
    int run(Varve varve, Output output) {
        if (common.environment != null && !common.environment.equalsIgnoreCase(name)) {
            throw new UsageError("An environment is promoted to production, and not to another. Leave out --env.");
        }
        return ReportText.print(
                varve.environments().promote(name, options.request(selectors)), ReportText.Tense.PAST, output);
    }
}
