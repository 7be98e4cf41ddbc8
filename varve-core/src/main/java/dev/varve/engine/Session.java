package dev.varve.engine;

import dev.varve.value.Column;
import dev.varve.value.ParquetFile;
import dev.varve.value.Relation;
import dev.varve.value.Scalar;
import dev.varve.value.Scan;
import dev.varve.value.Schema;
import dev.varve.value.TableName;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A set of named queries, and the means to run others over them. For one thread. Errors are {@link QueryFailure}s. */
public interface Session extends AutoCloseable {
    /** A row's file, as its position in the scan. */
    Column FILE_NUMBER = new Column("varve$file", Scalar.LONG);

    /** A row's position in its file. */
    Column ROW_NUMBER = new Column("varve$row", Scalar.LONG);

    Relation scan(Scan scan);

    /** As {@link #scan}, with {@link #FILE_NUMBER} and {@link #ROW_NUMBER}. */
    Relation scanNumbered(Scan scan);

    /** Lets later queries read the SELECT under a table's name. */
    void define(TableName name, String select);

    /** Finds a query's columns, and casts each to the type that holds it without loss. Two columns of one name are an error. */
    Relation prepare(String select);

    /** As {@link #prepare}, but columns that share a name are numbered. */
    Relation prepareForDisplay(String select);

    /**
     * The rows, with a last column that counts them from 1. They are held until the session ends, so that every core can work on
     * them; a query that counts as it goes runs on one.
     */
    Relation holdCounted(Relation rows, Column count);

    ParquetFile write(Relation rows, Path file);

    /** Writes some columns of the rows, apart by a whole-number expression whose value is the key of the result. */
    Map<Long, List<ParquetFile>> writeParts(Relation rows, Schema columns, String part, Path folder);

    /**
     * Streams rows. A value is null, a {@code String}, {@code Boolean}, {@code Long}, {@code Double}, {@code BigDecimal},
     * {@code LocalDate}, {@code Instant} or {@code byte[]}, or a {@code List} or {@code Map} of these.
     */
    Rows stream(String select);

    /** A new session in the same zone. A session streams one result at a time. */
    Session sibling();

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

    @Override
    void close();

    /** A result that is being read. */
    interface Rows extends AutoCloseable {
        /** Null after the last. */
        @Nullable
        Row next();

        @Override
        void close();
    }
}
