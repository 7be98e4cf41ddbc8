package dev.varve.cli;

import dev.varve.ImportReport;
import dev.varve.Varve;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description = "Write or update the project from a dbt project, after dbt compile --full-refresh.",
        footer = {
            "  varve import dbt target/manifest.json",
            "  varve import dbt target/manifest.json --dialect snowflake -p ../lakehouse"
        })
final class ImportCommand extends VarveCommand {
    @Parameters(index = "0", paramLabel = "dbt", description = "The tool to import from.")
    String tool = "";

    @Parameters(index = "1", paramLabel = "MANIFEST", description = "Its target/manifest.json.")
    Path manifest = Path.of("");

    @Option(
            names = "--dialect",
            paramLabel = "NAME",
            description =
                    "Have sqlglot translate the queries from snowflake, bigquery, redshift, postgres or databricks.")
    @Nullable
    String dialect;

    /** Within dbt's own project, the folder {@code models/} is taken. */
    @Override
    Path folder() {
        boolean isDbts = Files.exists(Path.of("dbt_project.yml")) && !Files.exists(Path.of("varve.yaml"));
        return Optional.ofNullable(common.project)
                .or(() -> isDbts ? Optional.of(Path.of("varve")) : Varve.find(Path.of("")))
                .orElse(Path.of("."));
    }

    @Override
    int run(Varve varve, Output output) {
        if (!tool.equals("dbt")) {
            throw new UsageError("Only dbt can be imported from. Write: varve import dbt target/manifest.json");
        }
        ImportReport report = varve.importDbt(manifest, dialect);
        output.result(report, out -> {
            out.println("Imported %s, %s and %s into %s."
                    .formatted(
                            TextTable.count(report.models(), "model"),
                            TextTable.count(report.sources(), "source"),
                            TextTable.count(report.checks(), "check"),
                            folder()));
            Map<String, Stream<String>> lists = new LinkedHashMap<>();
            lists.put(
                    "These have been edited, and are left as they are. Delete one to get dbt's:",
                    report.kept().stream());
            lists.put("These are gone from dbt, and have been removed:", report.removed().stream());
            lists.put("These need you:", report.unconverted().stream().map(each -> each.name() + ": " + each.reason()));
            lists.put(
                    "These would gain from slices:",
                    report.slices().stream().map(each -> each.name() + ": " + each.how()));
            lists.forEach((heading, lines) -> {
                List<String> all = lines.toList();
                if (!all.isEmpty()) {
                    out.println("\n" + heading);
                    all.forEach(line -> out.println("  " + Terminal.plain(line)));
                }
            });
            out.println("\nNext: varve check" + (folder().equals(Path.of(".")) ? "" : " -p " + folder()));
        });
        return 0;
    }
}
