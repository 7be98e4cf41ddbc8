package dev.varve.cli;

import dev.varve.TestReport;
import dev.varve.Varve;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "test",
        description = "Run the tests in tests/, each in a scratch lake.",
        footer = {"  varve test", "  varve test gold.headcount"})
final class TestCommand extends VarveCommand {
    @Parameters(paramLabel = "NAME", description = "A test, its file, or a table that it expects. Default: all.")
    List<String> names = new ArrayList<>();

    @Override
    int run(Varve varve, Output output) {
        TestReport report = varve.test(names);
        Terminal terminal = output.terminal();
        output.result(report, out -> {
            for (TestReport.Result test : report.tests()) {
                out.println((test.ok()
                                ? terminal.paint(Terminal.Colour.GREEN, "passed")
                                : terminal.paint(Terminal.Colour.RED, "failed"))
                        + "  " + Terminal.plain(test.name()));
                test.message().lines().forEach(line -> out.println("  " + Terminal.plain(line)));
            }
            out.println(
                    report.tests().isEmpty()
                            ? "There are no tests. They go in tests/*.yaml."
                            : "%s of %s passed."
                                    .formatted(
                                            report.tests().stream()
                                                    .filter(TestReport.Result::ok)
                                                    .count(),
                                            TextTable.count(report.tests().size(), "test")));
        });
        return report.ok() ? 0 : Main.FAILED;
    }
}
