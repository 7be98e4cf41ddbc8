package dev.varve.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.Slices;
import dev.varve.Status;
import dev.varve.Varve;
import dev.varve.cli.Terminal.Colour;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(
        name = "status",
        description = "Show each table's slices, and what is stale, failed, missing, closed, pinned or frozen.",
        footer = "  varve status --json")
final class StatusCommand extends VarveCommand {
    @Override
    int run(Varve varve, Output output) {
        Status status = varve.status();
        Terminal terminal = output.terminal();
        output.result(status, out -> {
            TextTable lines = new TextTable(3).heading(terminal, List.of("table", "kind", "slices", "rows", "state"));
            status.tables()
                    .forEach(table -> lines.add(
                            table.table(),
                            table.kind(),
                            slices(table),
                            table.kind().equals("view") ? "" : TextTable.number(table.rows()),
                            state(table, terminal)));
            lines.print(out);
        });
        status.tables().stream()
                .flatMap(table -> table.failed().stream())
                .forEach(failed -> terminal.error(failed.table() + (failed.slice() == null ? "" : " " + failed.slice())
                        + ": " + failed.message()));
        status.tables().stream()
                .filter(Status.Table::overdue)
                .forEach(table -> terminal.error("%s is overdue: %s. Check what delivers it, or raise fresh_within."
                        .formatted(
                                table.table(),
                                table.newestDelivery() == null
                                        ? "it has never been delivered"
                                        : "its newest delivery is " + table.newestDelivery())));
        status.tables().stream()
                .filter(Status.Table::lacksDeliveries)
                .forEach(table ->
                        terminal.error("%s is missing its delivery for %s. If none was due, list the date under except."
                                .formatted(table.table(), Slices.fold(table.missing()))));
        return status.healthy() ? 0 : Main.FAILED;
    }

    private static String slices(Status.Table table) {
        List<String> slices = table.slices();
        return slices.size() < 2
                ? String.join("", slices)
                : "%s..%s (%s)"
                        .formatted(slices.get(0), slices.get(slices.size() - 1), TextTable.number(slices.size()));
    }

    private static String state(Status.Table table, Terminal terminal) {
        BiFunction<String, List<String>, String> part = (label, slices) ->
                slices.isEmpty() ? "" : slices.equals(List.of("all")) ? label : label + " " + Slices.fold(slices);
        String state = Stream.of(
                        terminal.paint(
                                Colour.RED,
                                part.apply(
                                        "failed",
                                        table.failed().stream()
                                                .map(failed -> requireNonNullElse(failed.slice(), "all"))
                                                .toList())),
                        terminal.paint(Colour.RED, table.overdue() ? "overdue" : ""),
                        terminal.paint(
                                table.lacksDeliveries() ? Colour.RED : Colour.YELLOW,
                                part.apply("missing", table.missing())),
                        terminal.paint(Colour.YELLOW, part.apply("blocked", table.blocked())),
                        terminal.paint(Colour.YELLOW, part.apply("stale", table.stale())),
                        part.apply("closed", table.closed()),
                        terminal.paint(Colour.YELLOW, part.apply("pending", table.pending())),
                        part.apply("pinned", table.pinned()),
                        part.apply("frozen", table.frozen()),
                        part.apply("kept stored", table.keptStored()))
                .filter(text -> !text.isEmpty())
                .collect(joining("; "));
        if (table.kind().equals("orphan")) {
            return terminal.paint(Colour.YELLOW, "nothing defines it; DROP TABLE removes it");
        }
        return !state.isEmpty() || Set.of("view", "free", "rejects", "external").contains(table.kind())
                ? state
                : table.version() == null
                        ? terminal.paint(Colour.YELLOW, "nothing has come yet")
                        : terminal.paint(Colour.GREEN, "up to date");
    }
}
