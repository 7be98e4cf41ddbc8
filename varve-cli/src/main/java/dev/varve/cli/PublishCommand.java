package dev.varve.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.varve.PublishReport;
import dev.varve.Varve;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "publish",
        description = "Copy the slices that have changed to files or to BigQuery.",
        footer = "  varve publish warehouse")
final class PublishCommand extends VarveCommand {
    @Parameters(paramLabel = "TARGET", description = "As under publish in varve.yaml. Default: all.")
    List<String> targets = new ArrayList<>();

    @Option(names = "--force", description = "Send every slice again, and overwrite files that Varve did not write.")
    boolean force;

    @Override
    int run(Varve varve, Output output) {
        PublishReport report = force ? varve.publishAll(targets) : varve.publish(targets);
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
        return ReportText.problems(report.warnings(), report.failed(), output.terminal());
    }

    private static void add(TextTable lines, String verb, List<PublishReport.Sent> slices) {
        slices.stream()
                .collect(groupingBy(PublishCommand::group, LinkedHashMap::new, Collectors.toList()))
                .forEach((group, sent) -> lines.add(
                        verb,
                        sent.get(0).table(),
                        ReportText.fold(sent.stream().map(PublishReport.Sent::slice)),
                        Stream.of(sent.get(0), sent.get(sent.size() - 1))
                                .map(PublishReport.Sent::copy)
                                .distinct()
                                .collect(joining(" … "))));
    }

    /** The files of one table and target differ only in their dates, and share a line. */
    private static List<String> group(PublishReport.Sent sent) {
        return List.of(sent.table(), sent.copy().replaceAll("\\d", ""));
    }
}
