package dev.varve.cli;

import dev.varve.ColumnInfo;
import dev.varve.QueryResult;
import dev.varve.Varve;
import dev.varve.json.JsonText;
import dev.varve.shared.text.FormulaGuard;
import dev.varve.shared.text.ValueText;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Writes a query's rows. A file, or JSON, comes whole or not at all. */
final class RowOutput {
    private static final int ALIGNED_ROWS = 1_000;

    enum Format {
        TABLE,
        CSV,
        JSON,
        PARQUET,
        XLSX
    }

    @Option(
            names = "--format",
            paramLabel = "table|csv|json|parquet|xlsx",
            description = "Default: by the extension of FILE, or else table.")
    @Nullable
    Format given;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write the rows to this file.")
    @Nullable
    Path file;

    @Option(
            names = "--raw",
            description = "In a CSV file, leave text as it is that a spreadsheet would run as a formula.")
    boolean raw;

    Format format(Output output) {
        Optional<Format> named = Stream.of(Format.values())
                .filter(format -> String.valueOf(file).toUpperCase(Locale.ROOT).endsWith("." + format))
                .findFirst();
        return Optional.ofNullable(given)
                .or(() -> named)
                .orElse(output.form() == Output.Form.JSON ? Format.JSON : Format.TABLE);
    }

    void check(Varve varve, Output output) {
        if (file != null) {
            varve.checkOutput(file);
        }
        if (file == null && (format(output) == Format.PARQUET || format(output) == Format.XLSX)) {
            throw new UsageError(
                    (format(output) == Format.XLSX ? "A workbook" : "Parquet") + " needs a file. Add -o FILE.");
        }
        if (file == null && output.form() == Output.Form.JSON && format(output) != Format.JSON) {
            throw new UsageError("--json and --format disagree. Give one, or add -o FILE.");
        }
    }

    void write(QueryResult result, Output output) throws IOException {
        Format format = format(output);
        Path target = file;
        if (target == null && format != Format.JSON) {
            write(result, format, output.terminal());
            return;
        }
        // A device or a pipe cannot be replaced, so it is written from a draft elsewhere.
        boolean replaceable = target != null
                && (!Files.exists(target) || (Files.isRegularFile(target) && !Files.isSymbolicLink(target)));
        Path draft = target != null && replaceable
                ? Files.createFile(target.resolveSibling("." + UUID.randomUUID() + ".tmp"))
                : Files.createTempFile("varve-", ".tmp");
        FormulaGuard guard = new FormulaGuard(raw);
        try {
            long count = switch (format) {
                case PARQUET -> result.writeParquet(draft);
                case XLSX -> result.writeWorkbook(draft);
                default -> write(result, format, guard, draft);
            };
            guard.warning("--raw").ifPresent(output.terminal()::warn);
            if (target == null) {
                try (Reader text = Files.newBufferedReader(draft)) {
                    text.transferTo(output.terminal().out());
                }
                return;
            }
            if (replaceable) {
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            } else {
                try (OutputStream device = Files.newOutputStream(target)) {
                    Files.copy(draft, device);
                }
            }
            output.result(
                    Map.of("file", target.toString(), "rows", count),
                    out -> output.terminal().note("Wrote " + TextTable.count(count, "row") + " to " + target + "."));
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static long write(QueryResult result, Format format, FormulaGuard guard, Path target) throws IOException {
        try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(target))) {
            long count = write(result, format, guard, new Terminal(out, out, false));
            if (out.checkError()) {
                throw new IOException("the disk may be full");
            }
            return count;
        }
    }

    /** Prints the rows as they are, since a terminal or a pipe runs no formula. */
    static long write(QueryResult result, Format format, Terminal terminal) {
        return write(result, format, new FormulaGuard(true), terminal);
    }

    private static long write(QueryResult result, Format format, FormulaGuard guard, Terminal terminal) {
        PrintWriter out = terminal.out();
        List<String> names = result.columns().stream().map(ColumnInfo::name).toList();
        TextTable table = new TextTable(IntStream.range(0, names.size())
                .filter(i -> result.columns().get(i).type().matches("byte|short|integer|long|float|double|decimal.*"))
                .boxed()
                .toArray(Integer[]::new));
        Iterator<List<@Nullable Object>> rows = result.iterator();
        switch (format) {
            case CSV -> out.append(guard.csv(names)).append('\n');
            case JSON -> out.append('[');
            default ->
                table.heading(terminal, names.stream().map(Terminal::plain).toList());
        }
        long count = 0;
        // A reader that has gone, as head does, ends the query.
        for (; rows.hasNext() && (count % ALIGNED_ROWS != 0 || count == 0 || !out.checkError()); count++) {
            List<@Nullable Object> row = rows.next();
            switch (format) {
                case CSV -> out.append(guard.csv(row)).append('\n');
                case JSON -> JsonText.write(ValueText.object(names, row), out.append(count == 0 ? "" : ",\n "));
                default ->
                    table.add(row.stream()
                            .map(value -> value == null
                                    ? terminal.paint(Terminal.Colour.FAINT, "NULL")
                                    : Terminal.plain(ValueText.text(value)))
                            .toList());
            }
            if (table.size() >= ALIGNED_ROWS) {
                table.print(out);
            }
        }
        table.print(out);
        out.append(
                format == Format.JSON
                        ? "]\n"
                        : format == Format.TABLE
                                ? terminal.paint(Terminal.Colour.FAINT, "(" + TextTable.count(count, "row") + ")")
                                        + "\n"
                                : "");
        return count;
    }
}
