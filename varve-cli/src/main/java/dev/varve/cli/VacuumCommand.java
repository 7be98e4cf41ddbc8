package dev.varve.cli;

import dev.varve.Upkeep;
import dev.varve.Varve;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "vacuum",
        description = "Delete the files that no retained version, tag or pin needs.",
        footer = "  varve vacuum --retain 30d --dry-run")
final class VacuumCommand extends VarveCommand {

    @Parameters(paramLabel = "TABLE", arity = "0..1", description = "Default: every table.")
    @Nullable
    String table;

    @Option(names = "--retain", paramLabel = "SPAN", description = "Keep the versions of this long. Default: 7d.")
    @Nullable
    String retain;

    @Option(names = "--force", description = "Allow less than 7 days.")
    boolean force;

    @Option(names = "--dry-run", description = "Only list what would go.")
    boolean dryRun;

    @Override
    int run(Varve varve, Output output) {
        Duration span = retain == null ? null : Upkeep.duration(retain);
        if (span != null && span.compareTo(Upkeep.SAFE_RETENTION) < 0 && !force) {
            throw new UsageError(
                    "Retaining less than 7 days may take files from under a running query. Add --force if you mean it.");
        }
        List<Upkeep.Vacuumed> results =
                varve.upkeep().vacuum(table, span, dryRun ? Upkeep.Mode.DRY_RUN : Upkeep.Mode.CARRY_OUT);
        output.result(results, out -> {
            TextTable lines = new TextTable(2, 3, 4);
            results.stream()
                    .filter(result -> !result.files().isEmpty() || result.logFiles() > 0)
                    .forEach(result -> lines.add(
                            dryRun ? "would delete" : "deleted",
                            result.table(),
                            TextTable.count(result.files().size(), "file"),
                            DescribeCommand.size(result.bytes()),
                            result.logFiles() == 0 ? "" : TextTable.count(result.logFiles(), "log file")));
            if (lines.size() == 0) {
                out.println("There is nothing to delete.");
            }
            lines.print(out);
        });
        return 0;
    }
}
