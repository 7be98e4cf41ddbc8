package dev.varve.cli;

import dev.varve.LoadMode;
import dev.varve.Varve;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "load",
        description = "Load files into a free table.",
        footer = "  varve load scratch.budget budget.xlsx --mode overwrite")
final class LoadCommand extends VarveCommand {
    @Parameters(
            index = "0",
            paramLabel = "TABLE",
            description = "A table that no source or model defines. It is created if need be.")
    String table = "";

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "FILE", description = "CSV, JSON, Parquet or xlsx.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--mode",
            paramLabel = "append|overwrite",
            description = "Default: append, which skips a file that was appended before.")
    LoadMode mode = LoadMode.APPEND;

    @Override
    int run(Varve varve, Output output) {
        return ReportText.print(varve.load(table, files, mode), ReportText.Tense.PAST, output);
    }
}
