package dev.varve.cli;

import dev.varve.TableInfo;
import dev.varve.Varve;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "describe",
        description = "Show a table's columns, location, size and properties.",
        footer = "  varve describe silver.staff")
final class DescribeCommand extends VarveCommand {
    private static final List<String> UNITS = List.of("kB", "MB", "GB", "TB", "PB");

    @Parameters(paramLabel = "TABLE", description = "Such as silver.staff.")
    String table = "";

    @Override
    int run(Varve varve, Output output) {
        TableInfo info = varve.describe(table);
        output.result(info, out -> {
            TextTable facts = new TextTable().add("table", info.table() + " (" + info.kind() + ")");
            if (!info.description().isEmpty()) {
                facts.add("description", Terminal.plain(info.description().strip()));
            }
            facts.add("location", info.location())
                    .add("version", String.valueOf(info.version()))
                    .add(
                            "size",
                            "%s in %s, %s"
                                    .formatted(
                                            TextTable.count(info.rows(), "row"),
                                            TextTable.count(info.files(), "file"),
                                            size(info.bytes())));
            info.properties().forEach((name, value) -> facts.add("property", Terminal.plain(name + " = " + value)));
            facts.print(out);
            out.println();
            boolean described = info.columns().stream()
                    .anyMatch(column -> !column.description().isEmpty());
            TextTable columns = new TextTable()
                    .heading(output.terminal(), List.of("column", "type", described ? "description" : ""));
            info.columns()
                    .forEach(column -> columns.add(
                            Terminal.plain(column.name()),
                            Terminal.plain(column.type())
                                    + (info.partitionColumns().contains(column.name()) ? " (partition)" : ""),
                            Terminal.plain(column.description())));
            columns.print(out);
        });
        return 0;
    }

    static String size(long bytes) {
        int unit = bytes < 1000 ? -1 : Math.min(UNITS.size(), (int) Math.log10((double) bytes) / 3) - 1;
        return unit < 0
                ? TextTable.count(bytes, "byte")
                : String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1000, unit + 1), UNITS.get(unit));
    }
}
