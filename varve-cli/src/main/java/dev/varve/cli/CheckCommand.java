package dev.varve.cli;

import dev.varve.CheckReport;
import dev.varve.Varve;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description = "Bind every query and expectation to its inputs' columns. Reads no rows.",
        footer = {"  varve check", "  varve check --save"})
final class CheckCommand extends VarveCommand {
    @Parameters(
            paramLabel = "SELECTOR",
            description = "As for run. What they read is checked too. Default: everything.")
    List<String> selectors = new ArrayList<>();

    @Mixin
    final Exclusions exclusions = new Exclusions();

    @Option(
            names = "--save",
            description = "Write the sources' columns to sources.lock.yaml, for a checkout without data.")
    boolean save;

    @Override
    int run(Varve varve, Output output) {
        CheckReport report =
                save ? varve.checkAndSave(exclusions.from(selectors)) : varve.check(exclusions.from(selectors));
        output.result(report, out -> {
            report.problems()
                    .forEach(problem -> out.println("%s %s"
                            .formatted(
                                    output.terminal()
                                            .paint(
                                                    Terminal.Colour.RED,
                                                    Terminal.plain(problem.file()) + ":" + problem.line() + ":"),
                                    Terminal.plain(problem.table() + ": " + problem.message()))));
            if (save) {
                out.println("Wrote sources.lock.yaml.");
            }
            if (!report.unchecked().isEmpty()) {
                out.println("Not checked, since their inputs are broken or their columns are not known: "
                        + String.join(", ", report.unchecked()) + "."
                        + (report.ok()
                                ? " Where there is data, varve check --save records the sources' columns."
                                : ""));
            }
            out.println(
                    report.ok()
                            ? "No problem was found"
                                    + (report.unchecked().isEmpty() ? "." : " in what could be checked.")
                            : "Found " + TextTable.count(report.problems().size(), "problem") + ".");
        });
        report.warnings().forEach(output.terminal()::warn);
        return report.ok() ? 0 : Main.FAILED;
    }
}
