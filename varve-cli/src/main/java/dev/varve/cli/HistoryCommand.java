package dev.varve.cli;

import static java.util.stream.Collectors.joining;

import dev.varve.HistoryEntry;
import dev.varve.Varve;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "history",
        description = "Show who did what to a table, and when.",
        footer = "  varve history silver.staff")
final class HistoryCommand extends VarveCommand {
    @Parameters(paramLabel = "TABLE", description = "Such as silver.staff.")
    String table = "";

    @Override
    int run(Varve varve, Output output) {
        List<HistoryEntry> history = varve.history(table);
        output.result(history, out -> {
            TextTable lines = new TextTable(0, 4)
                    .heading(
                            output.terminal(),
                            List.of("version", "timestamp", "user", "operation", "rows written", "details"));
            history.forEach(entry -> lines.add(
                    String.valueOf(entry.version()),
                    entry.timestamp().toString(),
                    Terminal.plain(entry.user()),
                    Terminal.plain(entry.operation()),
                    Terminal.plain(entry.metrics().getOrDefault("numOutputRows", "")),
                    Terminal.plain(details(entry))));
            lines.print(out);
        });
        return 0;
    }

    private static String details(HistoryEntry entry) {
        Stream<String> counts = Stream.of("Inserted", "Updated", "Deleted")
                .filter(verb -> !entry.metrics()
                        .getOrDefault("num" + verb + "Rows", "0")
                        .equals("0"))
                .map(verb -> entry.metrics().get("num" + verb + "Rows") + " " + verb.toLowerCase(Locale.ROOT));
        return Stream.concat(
                        entry.parameters().entrySet().stream().map(each -> each.getKey() + " " + each.getValue()),
                        counts)
                .collect(joining("; "));
    }
}
