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

    @Option(names = "--dry-run", description = "Say what would be sent and replaced, and write nothing.")
    boolean dryRun;

    @Override
    int run(Varve varve, Output output) {
        PublishReport report =
                dryRun ? varve.planPublish(targets, force) : force ? varve.publishAll(targets) : varve.publish(targets);
        output.result(report, out -> {
            TextTable lines = new TextTable();
            add(lines, dryRun ? "would remove" : "removed", report.removed());
            for (boolean replaces : List.of(true, false)) {
                add(
                        lines,
                        dryRun ? (replaces ? "would replace" : "would publish") : (replaces ? "replaced" : "published"),
                        report.published().stream()
                                .filter(sent -> sent.replaces() == replaces)
                                .toList());
            }
            lines.print(out);
            if (report.published().isEmpty()
                    && report.removed().isEmpty()
                    && report.failed().isEmpty()) {
                out.println(
                        report.warnings().isEmpty() ? "Nothing to do: every copy is up to date." : "Nothing to send.");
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
