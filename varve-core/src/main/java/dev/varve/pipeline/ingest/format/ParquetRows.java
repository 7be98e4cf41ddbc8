package dev.varve.pipeline.ingest.format;

import static java.util.stream.Collectors.joining;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.engine.Row;
import dev.varve.lake.engine.duckdb.DuckDbTypes;
import dev.varve.lake.engine.duckdb.ParquetTypes;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A Parquet file, read by the engine. */
record ParquetRows(Path file, List<String> names, List<Stored> columns, boolean hasWideDecimals, EngineSession session)
        implements RowFile {
    /**
     * A column as the engine reads it.
     *
     * @param nanoseconds whether it has times that may be finer than a table's
     * @param int96 whether it has instants in the form that Spark, Hive and Impala write
     */
    record Stored(String name, ColumnType type, boolean nanoseconds, boolean int96) {
        /** As text, a time keeps every digit and any year, and Java decides whether a table can hold it. */
        String forJava() {
            return Sql.cast(
                    name,
                    type.mapLeaves(leaf -> leaf.isTime() && (leaf != Scalar.TIMESTAMP || nanoseconds || int96)
                            ? Scalar.STRING
                            : leaf));
        }

        Column inBulk() {
            return new Column(name, nanoseconds ? type.mapLeaves(leaf -> leaf.isTime() ? Scalar.STRING : leaf) : type);
        }

        String forBulk() {
            return int96 ? ParquetTypes.INT96_IN_PARTS.convert(name, type, type) : Sql.cast(name, inBulk().type());
        }
    }

    static ParquetRows open(Path file, EngineSession session) throws IOException {
        try {
            List<Row> described = session.query(
                    "DESCRIBE SELECT * FROM read_parquet(%s, hive_partitioning = false)".formatted(Sql.path(file)));
            if (described.size() > FileLimits.COLUMNS) {
                throw new IOException(FileLimits.tooManyColumns());
            }
            List<Row> unusual =
                    session.query("SELECT type = 'INT96' FROM parquet_schema(%s) WHERE type = 'INT96' OR precision > %s"
                            .formatted(Sql.path(file), ColumnType.Decimal.MAX_PRECISION));
            List<String> int96 = unusual.isEmpty() ? List.of() : int96Paths(file, session);
            List<Stored> columns = IntStream.range(0, described.size())
                    .mapToObj(i -> {
                        String type = described.get(i).text(1);
                        boolean legacy = int96.stream()
                                .anyMatch(
                                        path -> path.startsWith(described.get(i).text(0) + ", "));
                        return new Stored(
                                "c" + i,
                                legacy ? DuckDbTypes.storable(type) : DuckDbTypes.exact(type),
                                type.matches("(?s).*TIMESTAMP\\w*_NS.*"),
                                legacy);
                    })
                    .toList();
            return new ParquetRows(
                    file,
                    described.stream().map(row -> row.text(0)).toList(),
                    columns,
                    unusual.stream().anyMatch(row -> row.text(0).equals("false")),
                    session);
        } catch (QueryFailure e) {
            throw unreadable(e);
        }
    }

    private static List<String> int96Paths(Path file, EngineSession session) {
        return session
                .query("SELECT DISTINCT path_in_schema || ', ' FROM parquet_metadata(%s) WHERE type = 'INT96'"
                        .formatted(Sql.path(file)))
                .stream()
                .map(row -> row.text(0))
                .toList();
    }

    private static IOException unreadable(QueryFailure cause) {
        String detail =
                Failure.messageOf(cause).replaceAll(" ?['\"]/[^'\"]*['\"]", "").replaceFirst("^[\\w ]*Error: ", "");
        String problem;
        if (detail.matches("(?is).*(magic bytes|too small).*")) {
            problem = "it is not a whole Parquet file (%s). Deliver it again";
        } else if (detail.matches("(?is).*encrypt.*")) {
            problem = "it is encrypted (%s). Have it delivered without encryption";
        } else if (detail.matches(
                "(?is).*(encoding|codec|compression).*supported.*|(?is).*supported.*(encoding|codec|compression).*")) {
            problem =
                    "it uses an encoding that Varve cannot read (%s). Have it written with the plain or the dictionary encoding, and snappy or zstd";
        } else {
            problem = "Varve cannot read it as Parquet (%s). Have it written again";
        }
        return new IOException(problem.formatted(detail), cause);
    }

    private String select(Function<Stored, String> value) {
        return "SELECT %s FROM read_parquet(%s, hive_partitioning = false, int96_as = 'struct') AS f(%s)"
                .formatted(
                        columns.stream()
                                .map(column -> value.apply(column) + " AS " + column.name)
                                .collect(joining(", ")),
                        Sql.path(file),
                        columns.stream().map(Stored::name).collect(joining(", ")));
    }

    @Override
    public Optional<List<String>> header() {
        return Optional.of(names);
    }

    @Override
    public Optional<Bulk> bulk(Scratch scratch, boolean padded) {
        Relation rows = new Relation(
                select(Stored::forBulk),
                new Schema(columns.stream().map(Stored::inBulk).toList()));
        return hasWideDecimals ? Optional.empty() : Optional.of(new Bulk(rows, names, Cell.Origin.TYPED, "false"));
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        WideDecimals wide = hasWideDecimals ? WideDecimals.in(file) : WideDecimals.none();
        try {
            List<ParquetCells.Reader> readers = columns.stream()
                    .map(column -> ParquetCells.reader(column.type, wide))
                    .toList();
            EngineSession.Rows rows = session.stream(select(Stored::forJava));
            AtomicLong count = new AtomicLong();
            return Cursor.of(
                    () -> {
                        try (wide) {
                            rows.close();
                        }
                    },
                    () -> {
                        try {
                            Row row = rows.next();
                            return row == null ? null : record(row, readers, count.incrementAndGet());
                        } catch (QueryFailure e) {
                            throw unreadable(e);
                        } catch (UncheckedIOException e) {
                            throw e.getCause();
                        }
                    });
        } catch (QueryFailure e) {
            wide.close();
            throw unreadable(e);
        }
    }

    private FileRow record(Row row, List<ParquetCells.Reader> readers, long number) {
        List<@Nullable Cell> cells = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            cells.add(readers.get(i).cellOrNull(row.values().get(i)));
        }
        return new FileRow(number, 0, names, cells, null, null, () -> Cell.json(new Cell.Fields(names, cells)));
    }
}
