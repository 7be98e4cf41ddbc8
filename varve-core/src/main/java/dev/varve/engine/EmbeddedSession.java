package dev.varve.engine;

import dev.varve.schema.Column;
import dev.varve.sql.Relation;

/** A session in this process. Beyond what every engine does, it takes all of DuckDB's dialect, and so reads landing files and users' queries. */
public interface EmbeddedSession extends EngineSession {
    /** @param definition what follows {@code CREATE MACRO}. The tables and macros that it names must be defined already */
    void defineMacro(String definition);

    /** As {@link #prepare}, but columns that share a name are numbered. */
    Relation prepareForDisplay(String select);

    /**
     * Adds a last column that numbers the rows from 1. The rows are held until the session ends, so that every core can work on them;
     * numbering a stream uses only one.
     */
    Relation holdCounted(Relation rows, Column count);

    /** Returns an expression that gives 1 the first time that it is evaluated, and one more each time after. */
    String newCounter();

    /** Makes {@link #prepare} keep times without a zone as they are, for work on a table that declares {@code timestamp_ntz}. */
    void keepZonelessTimes();

    /** A new session in the same zone. A session streams one result at a time. */
    EmbeddedSession sibling();
}
