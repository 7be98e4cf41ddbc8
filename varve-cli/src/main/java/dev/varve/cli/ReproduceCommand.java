package dev.varve.cli;

import dev.varve.Varve;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "reproduce",
        description = "Run a receipt's query on the receipt's inputs, and compare. Writes nothing.",
        footer = "  varve reproduce gold.headcount --slice 2020-06-25 --version 3")
final class ReproduceCommand extends VarveCommand {
    @Parameters(paramLabel = "TABLE", description = "A model or a source.")
    String table = "";

    @Option(names = "--slice", paramLabel = "SLICE", description = "Default: the newest.")
    @Nullable
    String slice;

    @Option(names = "--version", paramLabel = "VERSION", description = "The table's version. Default: the latest.")
    @Nullable
    Long version;

    @Mixin
    StoredCode storedCode = new StoredCode();

    @Override
    int run(Varve varve, Output output) {
        return VerifyCommand.print(storedCode.in(varve).reproduce(table, slice, version), output);
    }
}
