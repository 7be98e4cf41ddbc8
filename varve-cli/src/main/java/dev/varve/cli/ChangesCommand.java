package dev.varve.cli;

import dev.varve.QueryResult;
import dev.varve.Varve;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "changes",
        description = "Print a table's change feed.",
        footer = "  varve changes silver.staff --from 3 --follow")
final class ChangesCommand extends VarveCommand {
    @Parameters(paramLabel = "TABLE", description = "A table with a change feed.")
    String table = "";

    @Option(names = "--from", paramLabel = "VERSION", required = true, description = "The first version.")
    long from;

    @Option(names = "--to", paramLabel = "VERSION", description = "The last version. Default: the latest.")
    @Nullable
    Long to;

    @Option(names = "--follow", description = "Keep printing changes as they are committed. Stop with Ctrl-C.")
    boolean follow;

    @Mixin
    final RowOutput rows = new RowOutput();

    @Override
    int run(Varve varve, Output output) throws IOException {
        rows.check(varve, output);
        if (!follow) {
            try (QueryResult changes = varve.changes(table, from, to)) {
                rows.write(changes, output);
            }
            return 0;
        }
        if (to != null || rows.file != null) {
            throw new UsageError("--follow has no end, so it takes neither --to nor -o.");
        }
        Terminal.onInterrupt(output.progress()::stop);
        varve.followChanges(table, from, changes -> {
            RowOutput.write(changes, rows.format(output), output.terminal());
            if (output.terminal().out().checkError()) {
                output.progress().stop();
            }
        });
        return 0;
    }
}
