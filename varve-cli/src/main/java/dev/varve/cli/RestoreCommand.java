package dev.varve.cli;

import static java.util.Objects.requireNonNull;

import dev.varve.Upkeep;
import dev.varve.Varve;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description = "Make an old version of a table current, in a new commit.",
        footer = {"  varve restore silver.staff --version 3", "  varve restore silver.staff --at june-close"})
final class RestoreCommand extends VarveCommand {
    @Parameters(paramLabel = "TABLE", description = "Such as silver.staff.")
    String table = "";

    @Option(names = "--version", paramLabel = "VERSION", description = "As varve history lists it.")
    @Nullable
    Long version;

    @Option(names = "--at", paramLabel = "TIME|TAG", description = "The version that was current then.")
    @Nullable
    String moment;

    @Option(names = "--allow-loss", description = "Go ahead although that takes away deliveries whose files are gone.")
    boolean allowLoss;

    @Override
    int run(Varve varve, Output output) {
        if ((version == null) == (moment == null)) {
            throw new UsageError("Give either --version or --at.");
        }
        Upkeep upkeep = allowLoss ? varve.upkeep().allowingLoss() : varve.upkeep();
        Upkeep.Restored restored =
                version != null ? upkeep.restore(table, version) : upkeep.restoreAt(table, requireNonNull(moment));
        output.result(
                restored,
                out -> out.println("Version %s of %s has the rows of version %s."
                        .formatted(restored.version(), restored.table(), restored.restoredVersion())));
        restored.warnings().forEach(output.terminal()::warn);
        return 0;
    }
}
