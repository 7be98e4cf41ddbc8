package dev.varve.cli;

import dev.varve.Upkeep;
import dev.varve.Varve;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "optimize",
        description = "Pack small files, or order rows so that readers can skip files.",
        footer = "  varve optimize silver.orders --zorder customer_id,product_id")
final class OptimizeCommand extends VarveCommand {
    private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,9}(?:\\.\\d+)?) ?([kmg]?)i?b?");

    @Parameters(paramLabel = "TABLE", arity = "0..1", description = "Default: every table.")
    @Nullable
    String table;

    @Option(
            names = "--zorder",
            paramLabel = "COLUMN",
            split = ",",
            description = "Order all rows along a Z curve over these columns.")
    List<String> zorder = new ArrayList<>();

    @Option(names = "--target-size", paramLabel = "SIZE", description = "Of each file. Default: 256MB.")
    @Nullable
    String size;

    @Override
    int run(Varve varve, Output output) {
        List<Upkeep.Optimized> results = varve.upkeep()
                .optimize(
                        table,
                        zorder.stream().map(String::strip).toList(),
                        size == null ? Upkeep.TARGET_SIZE : bytes(size));
        output.result(results, out -> {
            TextTable lines = new TextTable();
            results.stream()
                    .filter(result -> result.filesRemoved() > 0)
                    .forEach(result -> lines.add(
                            result.table(),
                            result.method(),
                            TextTable.count(result.filesRemoved(), "file") + " into "
                                    + TextTable.number(result.filesAdded())));
            if (lines.size() == 0) {
                out.println("There is nothing to optimize.");
            }
            lines.print(out);
        });
        return 0;
    }

    private static long bytes(String text) {
        Matcher parts = SIZE.matcher(text);
        if (!parts.matches()) {
            throw new UsageError("--target-size needs a size such as 256MB, and not " + text + ".");
        }
        return (long) (Double.parseDouble(parts.group(1))
                * Math.pow(
                        1024, List.of("", "k", "m", "g").indexOf(parts.group(2).toLowerCase(Locale.ROOT))));
    }
}
