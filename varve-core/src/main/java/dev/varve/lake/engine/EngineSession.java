package dev.varve.lake.engine;

import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Scratch;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A set of named queries, and the means to run others over them. Only one thread may use it. Errors are {@link QueryFailure}s.
 *
 * <p>Varve's own SQL is a small part of DuckDB's dialect, which every engine takes: the contract tests say how much. Within it,
 * {@link Sql#given} marks what a user wrote in the engine's own dialect.
 */
public interface EngineSession extends AutoCloseable {
    /** A row's file, as its position in the scan. */
    Column FILE_NUMBER = new Column("varve$file", Scalar.LONG);

    /** A row's position in its file. */
    Column ROW_NUMBER = new Column("varve$row", Scalar.LONG);

    /** The zone in which its queries read and write times. */
    ZoneId zone();

    Relation scan(Scan scan);

    /** As {@link #scan}, with {@link #FILE_NUMBER} and {@link #ROW_NUMBER}. */
    Relation scanNumbered(Scan scan);

    /**
     * Lets a session that works on several machines cut these rows into parts. A statement that reads the result may then run once for each part, and give
     * the rows of all runs. The relation may only filter, convert and unite scans.
     */
    default Relation inParts(Relation rows) {
        return rows;
    }

    /** Returns the same columns without rows, for which no file need be read. */
    default Relation withoutRows(Relation rows) {
        return rows.where("false");
    }

    /** Returns this session for statements that group, join or sort all rows, and keep to the SQL that every engine takes. It needs no closing. */
    default EngineSession shuffling() {
        return this;
    }

    /** Lets later queries read the SELECT under a table's name. */
    void define(TableName name, String select);

    /** Finds a query's columns, and casts each to the type that holds it without loss. Two columns of one name are an error. */
    Relation prepare(String select);

    /** Writes the rows as Parquet. There is at least one file, even if there is no row. */
    ParquetOutput write(Relation rows, Scratch scratch);

    /** As {@link #write(Relation, Scratch)}, where all texts within one column are known to be among a few. */
    default ParquetOutput write(Relation rows, Column column, Set<String> texts, Scratch scratch) {
        return write(rows, scratch);
    }

    /** Returns true if there is a quick proof that each row has a key of its own, without nulls. False proves nothing. */
    default boolean isPlainlyUnique(ParquetOutput rows, List<String> key) {
        return false;
    }

    /** Writes some columns of the rows, and gives them by their part. */
    Map<Long, ParquetOutput> writeParts(Relation rows, Schema columns, FileSplit split, Scratch scratch);

    /** Translates Varve's literals, so that they can stand in a user's query. */
    Map<String, String> inDialect(Map<String, String> literals);

    /** An expression for the text of one field of a JSON object. */
    String jsonField(String json, String name);

    /** The text of a date that is before any other. */
    String earliestDate();

    /**
     * Streams rows. A value is null, a {@code String}, {@code Boolean}, {@code Long}, {@code Double}, {@code BigDecimal},
     * {@code LocalDate}, {@code LocalDateTime}, {@code Instant} or {@code byte[]}, or a {@code List} or {@code Map} of these.
     */
    Rows stream(String select);

    /** Streams rows for a user, whose values may be of any type. */
    default Rows stream(Relation rows) {
        return stream(rows.select());
    }

    /** All rows of a small result. */
    default List<Row> query(String select) {
        List<Row> all = new ArrayList<>();
        try (Rows rows = stream(select)) {
            for (Row row = rows.next(); row != null; row = rows.next()) {
                all.add(row);
            }
        }
        return all;
    }

    /** Makes the query that is under way fail, if there is one. This alone may be called from another thread. */
    void interrupt();

    @Override
    void close();

    /** A result that is being read. */
    interface Rows extends AutoCloseable {
        /** Returns the next row, or null after the last. */
        @Nullable
        Row next();

        @Override
        void close();
    }

    default boolean hasRows(Relation rows) {
        return !query("SELECT 1 FROM " + rows.from() + " LIMIT 1").isEmpty();
    }

    default long count(Relation rows) {
        return query("SELECT count(*) FROM " + rows.from() + " AS counted")
                .get(0)
                .number(0);
    }
}
