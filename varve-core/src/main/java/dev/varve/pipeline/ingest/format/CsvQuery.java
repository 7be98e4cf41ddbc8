package dev.varve.pipeline.ingest.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.lake.storage.Scratch;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The query by which the engine reads a CSV file. It raises an error at any row that Java's reader would skip, split otherwise or warn of. */
record CsvQuery(CsvFile file, List<String> names, Scratch scratch, boolean padded) {
    private static final int TAIL_BYTES = 1 << 14;
    private static final int SPARE_FIELDS = 3;
    private static final String ODD = "odd";

    /** DuckDB passes over a surplus field that equals its spelling of null. So that is one which no file has. */
    private static final String NEVER = "chr(1) || 'no null' || chr(1)";

    Optional<RowFile.Bulk> bulk() throws IOException {
        Optional<Relation> rows = file.isStandard()
                ? Optional.of(asDelivered())
                : rewritten().map(copy -> read(copy, CsvDialect.STANDARD, false, 0));
        return rows.map(found -> new RowFile.Bulk(found, names, Cell.Origin.FIELD, ODD));
    }

    private Relation asDelivered() throws IOException {
        long headerLine = file.grid().headerRow().line();
        boolean inPlace = file.text().isPlainUtf8() && file.dialect().skipped() == 0 && headerLine <= 1;
        Path path = inPlace ? file.text().file() : body();
        // Only Java's reader can count the rows after a total, and tell it from a line within quotes.
        if (lastRows(path).stream().anyMatch(file.grid()::mayBeTotal)) {
            try (Cursor<GridRow> rows = file.grid().body()) {
                while (rows.next() != null) {
                    // It warns at the end.
                }
            }
        }
        return read(
                path, file.dialect(), inPlace && headerLine == 1, file.widths().usualSurplus());
    }

    private Relation read(Path path, CsvDialect dialect, boolean hasHeader, int surplus) {
        int width = names.size() + surplus;
        List<String> all = IntStream.range(0, width + (padded ? SPARE_FIELDS : 0))
                .mapToObj(i -> "f" + i)
                .toList();
        List<String> fields = all.subList(0, width);
        // Only a field that the row lacks is null.
        String odd = Stream.concat(
                        Stream.of(padded ? "f%s IS NULL OR f%s IS NOT NULL".formatted(width - 1, width) : "false"),
                        fields.stream().skip(names.size()).map(field -> field + " <> ''"))
                .collect(joining(" OR "));
        Schema schema = new Schema(IntStream.range(0, names.size())
                .mapToObj(i -> new Column("c" + i, Scalar.STRING))
                .toList());
        String quote = Sql.text(dialect.quote() == CsvParser.NONE ? "" : Character.toString(dialect.quote()));
        return new Relation(
                """
                SELECT %s, %s AS %s FROM read_csv(%s, auto_detect = false, header = %s, delim = %s, quote = %s, escape = %s, comment = '', nullstr = %s,
                  compression = 'none', strict_mode = true, null_padding = %s, hive_partitioning = false, columns = {%s}) WHERE %s""".formatted(
                                IntStream.range(0, names.size())
                                        .mapToObj(i -> "nullif(f%s, '') AS c%1$s".formatted(i))
                                        .collect(joining(", ")),
                                odd,
                                ODD,
                                Sql.path(path),
                                hasHeader,
                                Sql.text(String.valueOf(dialect.delimiter())),
                                quote,
                                quote,
                                NEVER,
                                padded,
                                all.stream().map(field -> field + ": 'VARCHAR'").collect(joining(", ")),
                                isOrdinary(fields)),
                schema);
    }

    /** Returns a condition that passes every row, or raises an error. */
    private String isOrdinary(List<String> fields) {
        List<String> faults = new ArrayList<>();
        List<String> header = file.grid().headerRow().texts();
        if (!header.isEmpty()) {
            faults.add(IntStream.range(0, Math.min(3, header.size()))
                    .mapToObj(i -> "contains(%s, %s)".formatted(fields.get(i), Sql.text(header.get(i))))
                    .collect(joining(
                            " AND ",
                            "CASE WHEN ",
                            " THEN %s = %s END"
                                    .formatted(
                                            Sql.trim("replace(%s, chr(65279), '')"
                                                    .formatted(fields.get(header.size() - 1))),
                                            Sql.text(header.get(header.size() - 1))))));
        }
        if (header.size() > 1) {
            // DuckDB makes a join of a long IN, which is slower.
            faults.add("CASE WHEN list_contains([%s], f0) THEN list_contains([%1$s], f1) END"
                    .formatted(Sql.texts(
                            header.stream().filter(text -> !text.isEmpty()).toList())));
        }

        String row = "concat(" + String.join(", ", fields) + ")";
        faults.add("CASE WHEN (ascii(f0) BETWEEN 33 AND 159) IS NOT TRUE THEN %s = '' END".formatted(Sql.trim(row)));
        if (fields.size() > 1) {
            // One search of the whole row costs a tenth of one in each field.
            faults.add("CASE WHEN contains(%s, chr(10)) THEN %s END"
                    .formatted(
                            row,
                            fields.stream()
                                    .map(field -> holdsRows(field, fields.size() - 1))
                                    .collect(joining(" OR "))));
        }
        return faults.stream().collect(joining(" OR ", "CASE WHEN ", " THEN error('an unusual row') ELSE true END"));
    }

    /** A condition for a field that has a row's delimiters for each of its line breaks. */
    private String holdsRows(String field, int delimiters) {
        return "CASE WHEN contains(%s, chr(10)) THEN len(string_split(%1$s, %s)) - 1 = %s * (len(string_split(%1$s, chr(10))) - 1) END"
                .formatted(field, Sql.text(String.valueOf(file.dialect().delimiter())), delimiters);
    }

    /** The rows below the header, as plain UTF-8. */
    private Path body() throws IOException {
        Path copy = scratch.newFile("csv");
        try (CsvParser parser = file.belowHeader();
                Writer target = Files.newBufferedWriter(copy)) {
            parser.transferRest(target);
        }
        return copy;
    }

    /** The rows as Java splits them, in the standard dialect. Returns empty if one of them does not fit. */
    private Optional<Path> rewritten() throws IOException {
        Path copy = scratch.newFile("csv");
        try (Cursor<FileRow> rows = file.rows();
                Writer target = Files.newBufferedWriter(copy)) {
            for (FileRow row = rows.next(); row != null; row = rows.next()) {
                if (!row.names().equals(names) || row.cells().size() != names.size()) {
                    return Optional.empty();
                }
                target.write(row.cells().stream()
                        .map(cell -> Cell.textOf(cell).replace("\"", "\"\""))
                        .collect(joining("\",\"", "\"", "\"\n")));
            }
        }
        return Optional.of(copy);
    }

    /** The last lines that are not blank, read as records, with any quotes left out. */
    private List<GridRow> lastRows(Path path) throws IOException {
        try (InputStream bytes = Files.newInputStream(path)) {
            bytes.skipNBytes(Math.max(0, Files.size(path) - TAIL_BYTES));
            String tail = new String(bytes.readAllBytes(), UTF_8).replace("\"", "");
            List<GridRow> rows = new ArrayList<>();
            try (CsvParser parser =
                    new CsvParser(new StringReader(tail), file.dialect().withoutQuote())) {
                for (GridRow row = parser.next(); row != null; row = parser.next()) {
                    if (!row.isBlank()) {
                        rows.add(row);
                    }
                }
            } catch (IOException e) {
                // Without its quotes, a long field may have more columns than a row can. It is no total.
                return List.of();
            }
            return rows.subList(Math.max(0, rows.size() - TotalsCheck.LAST_ROWS), rows.size());
        }
    }
}
