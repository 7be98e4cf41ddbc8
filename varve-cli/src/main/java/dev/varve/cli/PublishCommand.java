package dev.varve.cli;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.PublishReport;
import dev.varve.RunReport;
import dev.varve.Varve;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "publish",
        description = "Copy the slices that have changed to BigQuery.",
        footer = "  varve publish warehouse")
final class PublishCommand extends VarveCommand {
    @Parameters(paramLabel = "TARGET", description = "As under publish in varve.yaml. Default: all.")
    List<String> targets = new ArrayList<>();

    @Override
    int run(Varve varve, Output output) {
        PublishReport report = varve.publish(targets);
        output.result(report, out -> {
            TextTable lines = new TextTable();
            add(lines, "removed", report.removed());
            add(lines, "published", report.published());
            lines.print(out);
            if (report.published().isEmpty()
                    && report.removed().isEmpty()
                    && report.failed().isEmpty()) {
                out.println("Nothing to do: every copy is up to date.");
            }
        });
        return ReportText.problems(
                new RunReport(
                        List.of(), List.of(), List.of(), report.failed(), List.of(), List.of(), report.warnings()),
                output.terminal());
    }

    private static void add(TextTable lines, String verb, List<PublishReport.Sent> slices) {
        slices.stream()
                .collect(groupingBy(PublishReport.Sent::copy, LinkedHashMap::new, Collectors.toList()))
                .forEach((copy, sent) -> lines.add(
                        verb,
                        sent.get(0).table(),
                        ReportText.fold(sent.stream().map(PublishReport.Sent::slice)),
                        copy));
    }
}
