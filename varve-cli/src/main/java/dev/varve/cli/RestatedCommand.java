package dev.varve.cli;

import dev.varve.Restatement;
import dev.varve.Varve;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restated",
        description =
                "List the slices that hold other values than at a tag or a time, and the published copies that they outdate.",
        footer = "  varve restated --since board-pack 'gold.*'")
final class RestatedCommand extends VarveCommand {
    @Parameters(paramLabel = "SELECTOR", description = "As for run. Default: everything.")
    List<String> selectors = new ArrayList<>();

    @Mixin
    final Exclusions exclusions = new Exclusions();

    @Option(names = "--since", paramLabel = "TAG|TIME", required = true, description = "The earlier state.")
    String since = "";

    @Option(names = "--format", paramLabel = "text|markdown", description = "Default: text.")
    Document.Format format = Document.Format.TEXT;

    @Override
    int run(Varve varve, Output output) {
        Restatement restated = varve.restated(since, exclusions.from(selectors));
        output.result(restated, out -> print(restated, new Document(format, out)));
        restated.warnings().forEach(output.terminal()::warn);
        return 0;
    }

    private void print(Restatement restated, Document document) {
        if (restated.slices().isEmpty()) {
            document.line("Nothing has been restated since " + since + ".");
        } else {
            document.table(
                    List.of("table", "slice", "added", "removed", "changed"),
                    restated.slices().stream()
                            .map(slice -> List.of(
                                    slice.table(),
                                    Objects.toString(slice.slice(), ""),
                                    count(slice.added()),
                                    count(slice.removed()),
                                    count(slice.changed())))
                            .toList(),
                    2,
                    3,
                    4);
        }
        if (!restated.copies().isEmpty()) {
            document.heading("Published copies that are out of date");
            document.table(
                    List.of("target", "table", "slice", "file"),
                    restated.copies().stream()
                            .map(copy -> List.of(
                                    copy.target(),
                                    copy.table(),
                                    Objects.toString(copy.slice(), ""),
                                    Objects.toString(copy.file(), "")))
                            .toList());
        }
        document.warnings(restated.warnings());
    }

    private static String count(@Nullable Long rows) {
        return rows == null ? "?" : TextTable.number(rows);
    }
}
