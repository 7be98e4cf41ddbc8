package dev.varve.lake.engine;

import dev.varve.shared.schema.Column;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.SqlText;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A session in this process, which can also read landing files. */
public interface EmbeddedSession extends FullSqlSession {
    /** What {@link #lateral} cannot see in a query itself. */
    enum Nesting {
        /** Another query reads it. */
        VIEW,
        /** Some parameter, here or in a view, differs from slice to slice. */
        NAMES_ITS_SLICE
    }
    /**
     * Adds a last column that numbers the rows from 1. The rows are held until the session ends, so that every core can work on them;
     * numbering a stream uses only one.
     */
    Relation holdCounted(Relation rows, Column count);

    /** Returns a query's columns, without running it. */
    List<QueryColumn> describe(String select);

    /**
     * Returns a user's query for a lateral join over many slices, if it is sure to give there what it gives for each. It then reads each table from a CTE that has the table's whole name.
     */
    Optional<SqlText> lateral(SqlText query, Set<Nesting> nesting);

    /** Returns an expression that gives 1 the first time that it is evaluated, and one more each time after. */
    String newCounter();

    /** Makes {@link #prepare} keep times without a zone as they are, for work on a table that declares {@code timestamp_ntz}. */
    void keepZonelessTimes();

    /** Writes rows as one Parquet file for another process, which reads it once. */
    void handOver(Relation rows, Path file);

    /** Deletes a file that queries read, when the session ends. */
    void discardOnClose(Path file);

    /** Returns whether {@link #interrupt} has been called, for work that goes on outside the engine. */
    boolean isInterrupted();

    /** A new session in the same zone. A session streams one result at a time. */
    EmbeddedSession sibling();
}
