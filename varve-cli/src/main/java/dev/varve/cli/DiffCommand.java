package dev.varve.cli;

import static java.util.Objects.requireNonNullElse;

import dev.varve.Diff;
import dev.varve.EnvironmentReport;
import dev.varve.Varve;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "diff",
        description = "Show the rows added, removed and changed between two slices or versions, or by an environment.",
        footer = {
            "  varve diff silver.staff 2020-06-24 2020-06-25",
            "  varve diff silver.staff june-close latest",
            "  varve diff --env dev --format markdown",
            "  varve diff gold.revenue --against old/revenue.csv"
        })
final class DiffCommand extends VarveCommand {
    @Parameters(
            paramLabel = "TABLE A B",
            description =
                    "A table, and two slices, or two of: a version such as v3, a tag, latest. With --env, any selectors instead.")
    List<String> arguments = new ArrayList<>();

    @Option(names = "--format", paramLabel = "text|markdown", description = "For an environment. Default: text.")
    Document.@Nullable Format format;

    @Option(names = "--slice", paramLabel = "D", description = "Compare only this slice of two versions.")
    @Nullable
    String slice;

    @Option(
            names = "--against",
            paramLabel = "FILE",
            description = "Compare TABLE with an export, and exit 1 if they differ.")
    @Nullable
    Path against;

    @Option(
            names = "--key",
            paramLabel = "C",
            split = ",",
            description = "With --against, the columns that pair rows. Default: the table's key.")
    List<String> key = new ArrayList<>();

    @Override
    int run(Varve varve, Output output) {
        if (against != null || !key.isEmpty()) {
            if (against == null || arguments.size() != 1 || slice != null || format != null) {
                throw new UsageError(
                        "Write varve diff TABLE --against FILE. Of the other options, it takes only --key.");
            }
            return print(varve.diffAgainst(arguments.get(0), against, key), output) ? 0 : 1;
        }
        boolean ofOneTable = arguments.size() == 3
                && (varve.environment().isEmpty()
                        || !(arguments.get(1).matches(".*[*+].*")
                                || varve.tables().contains(arguments.get(1))));
        if (!ofOneTable && varve.environment().isPresent() && slice == null) {
            EnvironmentReport report =
                    varve.environments().diff(varve.environment().get(), arguments);
            output.result(
                    report,
                    out -> new EnvironmentText(new Document(requireNonNullElse(format, Document.Format.TEXT), out))
                            .print(report, varve.environment().get()));
            report.warnings().forEach(output.terminal()::warn);
            return 0;
        }
        if (!ofOneTable || format != null) {
            throw new UsageError(
                    "Write varve diff TABLE A B, or for an environment, varve diff --env NAME. Only the first takes --slice, and only the second --format.");
        }
        print(varve.diff(arguments.get(0), arguments.get(1), arguments.get(2), slice), output);
        return 0;
    }

    /** Returns whether the two sides are the same. */
    private static boolean print(Diff diff, Output output) {
        try (diff) {
            output.result(diff, out -> {
                if (diff.added() + diff.removed() + diff.changed() > 0) {
                    RowOutput.write(diff.rows(), RowOutput.Format.TABLE, output.terminal());
                }
                out.println("%s added, %s removed, %s changed."
                        .formatted(
                                TextTable.number(diff.added()),
                                TextTable.number(diff.removed()),
                                TextTable.number(diff.changed())));
                if (!diff.unmatchedColumns().isEmpty()) {
                    out.println("Only one side has these columns: "
                            + Terminal.plain(String.join(", ", diff.unmatchedColumns())));
                }
            });
            return diff.added() + diff.removed() + diff.changed() == 0
                    && diff.unmatchedColumns().isEmpty();
        }
    }
}
