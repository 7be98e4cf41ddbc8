package dev.varve.ingest.format;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.engine.EngineSession;
import dev.varve.engine.QueryFailure;
import dev.varve.engine.Row;
import dev.varve.engine.duckdb.DuckDbTypes;
import dev.varve.engine.duckdb.ParquetTypes;
import dev.varve.error.Failure;
import dev.varve.schema.ColumnType;
import dev.varve.schema.Scalar;
import dev.varve.sql.Relation;
import dev.varve.sql.Sql;
import dev.varve.storage.Scratch;
import dev.varve.text.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A Parquet file, read by the engine. */
record ParquetRows(Relation stored, List<String> names, Set<Integer> nanoseconds, EngineSession session)
        implements RowFile {
    static ParquetRows open(Path file, EngineSession session) throws IOException {
        String from = "read_parquet(%s, hive_partitioning = false)".formatted(Sql.path(file));
        try {
            List<Row> described = session.query("DESCRIBE SELECT * FROM " + from);
            if (described.size() > FileLimits.COLUMNS) {
                throw new IOException(FileLimits.tooManyColumns());
            }
            Set<Integer> legacy = withInt96(file, described, session);
            // As text, such a column is a timestamp if that loses no digit, and stays text if it would.
            Set<Integer> nanoseconds = IntStream.range(0, described.size())
                    .filter(i -> described.get(i).text(1).matches("TIMESTAMP\\w*_NS"))
                    .boxed()
                    .collect(toSet());
            List<String> positions =
                    IntStream.range(0, described.size()).mapToObj(i -> "c" + i).toList();
            String columns = IntStream.range(0, described.size())
                    .mapToObj(i -> {
                        ColumnType type = DuckDbTypes.storable(described.get(i).text(1));
                        String name = positions.get(i);
                        return (legacy.contains(i)
                                        ? ParquetTypes.INT96.convert(name, type, type)
                                        : nanoseconds.contains(i) ? Sql.cast(name, Scalar.STRING) : name)
                                + " AS " + name;
                    })
                    .collect(joining(", "));
            return new ParquetRows(
                    session.prepare(
                            "SELECT %s FROM %s AS f(%s)".formatted(columns, from, String.join(", ", positions))),
                    described.stream().map(row -> row.text(0)).toList(),
                    nanoseconds,
                    session);
        } catch (QueryFailure e) {
            throw unreadable(e);
        }
    }

    /** The positions of the columns that hold such instants, at any depth. */
    private static Set<Integer> withInt96(Path file, List<Row> columns, EngineSession session) {
        List<String> paths = session
                .query("SELECT DISTINCT path_in_schema || ', ' FROM parquet_metadata(%s) WHERE type = 'INT96'"
                        .formatted(Sql.path(file)))
                .stream()
                .map(row -> row.text(0))
                .toList();
        return IntStream.range(0, columns.size())
                .filter(i -> paths.stream()
                        .anyMatch(path -> path.startsWith(columns.get(i).text(0) + ", ")))
                .boxed()
                .collect(toSet());
    }

    private static IOException unreadable(QueryFailure cause) {
        return new IOException(
                "it is not a whole Parquet file (" + Failure.messageOf(cause).replaceAll(" ?['\"]/[^'\"]*['\"]", "")
                        + "). Deliver it again",
                cause);
    }

    @Override
    public Optional<List<String>> header() {
        return Optional.of(names);
    }

    @Override
    public Optional<Bulk> bulk(Scratch scratch) {
        return Optional.of(new Bulk(stored, names, Cell.Origin.TYPED, Optional.empty()));
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        try {
            EngineSession.Rows rows = session.stream(stored.select());
            AtomicLong count = new AtomicLong();
            return Cursor.of(rows::close, () -> {
                try {
                    Row row = rows.next();
                    return row == null ? null : record(row, count.incrementAndGet());
                } catch (QueryFailure e) {
                    throw unreadable(e);
                }
            });
        } catch (QueryFailure e) {
            throw unreadable(e);
        }
    }

    private FileRow record(Row row, long number) {
        List<@Nullable Cell> cells = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            cells.add(
                    nanoseconds.contains(i) && !row.isNull(i)
                            ? new Cell.Text(row.text(i), Cell.Origin.JSON)
                            : cell(
                                    row.values().get(i),
                                    stored.schema().columns().get(i).type()));
        }
        return new FileRow(number, 0, names, cells, null, null, () -> Cell.json(new Cell.Fields(names, cells)));
    }

    private static @Nullable Cell cell(@Nullable Object value, ColumnType type) {
        if (value == null) {
            return null;
        }
        if (type instanceof ColumnType.Array array) {
            return new Cell.Items(cells((List<?>) value, array.element()));
        }
        if (type instanceof ColumnType.MapOf map) {
            return new Cell.Entries(
                    cells(((Map<?, ?>) value).keySet(), map.key()), cells(((Map<?, ?>) value).values(), map.value()));
        }
        if (type instanceof ColumnType.Struct struct) {
            List<@Nullable Cell> fields = new ArrayList<>();
            for (Object field : ((Map<?, ?>) value).values()) {
                fields.add(
                        cell(field, struct.fields().columns().get(fields.size()).type()));
            }
            return new Cell.Fields(struct.fields().names(), fields);
        }
        if (value instanceof String text) {
            return new Cell.Text(text, Cell.Origin.TYPED);
        }
        ColumnType kind = value instanceof Long ? Scalar.LONG : value instanceof Double ? Scalar.DOUBLE : type;
        return new Cell.Typed(
                kind,
                value instanceof byte[] bytes
                        ? HexFormat.of().formatHex(bytes)
                        : value instanceof Double number ? Words.shortest(number) : value.toString());
    }

    private static List<@Nullable Cell> cells(Collection<?> values, ColumnType type) {
        List<@Nullable Cell> cells = new ArrayList<>();
        values.forEach(value -> cells.add(cell(value, type)));
        return cells;
    }
}
