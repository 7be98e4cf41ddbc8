package dev.varve.cli;

import dev.varve.Diff;
import dev.varve.Varve;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "diff",
        description = "Show the rows added, removed and changed between two slices or versions.",
        footer = {"  varve diff silver.staff 2020-06-24 2020-06-25", "  varve diff silver.staff v3 v5"})
final class DiffCommand extends VarveCommand {
    @Parameters(index = "0", paramLabel = "TABLE", description = "Such as silver.staff.")
    String table = "";

    @Parameters(index = "1", paramLabel = "A", description = "A slice, or a version such as v3.")
    String one = "";

    @Parameters(index = "2", paramLabel = "B", description = "Another of the same kind.")
    String other = "";

    @Override
    int run(Varve varve, Output output) {
        try (Diff diff = varve.diff(table, one, other)) {
            output.result(diff, out -> {
                if (diff.added() + diff.removed() + diff.changed() > 0) {
                    RowOutput.write(diff.rows(), RowOutput.Format.TABLE, output.terminal());
                }
                out.println("%s added, %s removed, %s changed."
                        .formatted(
                                TextTable.number(diff.added()),
                                TextTable.number(diff.removed()),
                                TextTable.number(diff.changed())));
            });
        }
        return 0;
    }
}
