package dev.varve.ingest.format;

import static java.util.stream.Collectors.joining;

import dev.varve.schema.Column;
import dev.varve.schema.Scalar;
import dev.varve.schema.Schema;
import dev.varve.sql.Relation;
import dev.varve.sql.Sql;
import dev.varve.storage.Scratch;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Delimited text. */
record CsvFile(TextFile text, CsvDialect dialect, CellGrid grid) implements RowFile {
    static CsvFile open(Formats.Request request) throws IOException {
        TextFile text = TextFile.open(request);
        CsvDialect dialect = CsvDialect.find(text, request);
        return new CsvFile(text, dialect, new CellGrid(() -> dialect.parser(text), request));
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        return grid.rows();
    }

    @Override
    public Optional<List<String>> header() {
        return grid.header();
    }

    @Override
    public List<String> warnings() {
        return Stream.concat(text.warnings().stream(), grid.warnings().stream()).toList();
    }

    @Override
    public Optional<Bulk> bulk(Scratch scratch) throws IOException {
        Optional<List<String>> known = header().or(() -> grid.layouts().uniform());
        if (known.isEmpty()) {
            return Optional.empty();
        }
        List<String> names = known.get();
        boolean inPlace = text.isPlainUtf8() && dialect.skipped() == 0 && grid.headerLine() <= 1;
        Schema schema = new Schema(IntStream.range(0, names.size())
                .mapToObj(i -> new Column("c" + i, Scalar.STRING))
                .toList());
        String quote = Sql.text(dialect.quote() == CsvParser.NO_QUOTE ? "" : Character.toString(dialect.quote()));
        String select = """
                SELECT * FROM read_csv(%s, auto_detect = false, header = %s, delim = %s, quote = %s, escape = %s, comment = '',
                  compression = 'none', strict_mode = true, hive_partitioning = false, columns = {%s})""".formatted(
                Sql.path(inPlace ? text.file() : body(scratch)),
                inPlace && grid.headerLine() == 1,
                Sql.text(String.valueOf(dialect.delimiter())),
                quote,
                quote,
                schema.names().stream().map(name -> name + ": 'VARCHAR'").collect(joining(", ")));
        return Optional.of(new Bulk(
                new Relation(select, schema).where(unskipped(schema.names(), names)),
                names,
                Cell.Origin.FIELD,
                Optional.empty()));
    }

    /** Returns a condition that passes every row, but raises an error at a row that Java's reader might skip, since that would shift the row numbers. */
    private String unskipped(List<String> columns, List<String> names) {
        String last = columns.get(columns.size() - 1);
        String repeat = header().isEmpty()
                ? "false"
                : IntStream.range(0, columns.size())
                        .limit(3)
                        .mapToObj(
                                i -> "contains(coalesce(%s, ''), %s)".formatted(columns.get(i), Sql.text(names.get(i))))
                        .collect(joining(
                                " AND ",
                                "CASE WHEN ",
                                " THEN %s = %s END"
                                        .formatted(
                                                Sql.trim("replace(%s, chr(65279), '')".formatted(last)),
                                                Sql.text(names.get(names.size() - 1)))));
        return "CASE WHEN %s THEN error('a repeated header') WHEN ascii(c0) BETWEEN 33 AND 159 THEN true WHEN %s = '' THEN error('an empty row') ELSE true END"
                .formatted(repeat, Sql.trim("concat(" + String.join(", ", columns) + ")"));
    }

    /** The rows below the header, as plain UTF-8. */
    private Path body(Scratch scratch) throws IOException {
        Path copy = scratch.newFile("csv");
        try (CsvParser parser = dialect.parser(text);
                Writer target = Files.newBufferedWriter(copy)) {
            GridRow row = grid.headerLine() == 0 ? null : parser.next();
            while (row != null && row.line() < grid.headerLine()) {
                row = parser.next();
            }
            parser.transferRest(target);
        }
        return copy;
    }
}
