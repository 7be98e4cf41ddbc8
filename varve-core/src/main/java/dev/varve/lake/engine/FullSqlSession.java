package dev.varve.lake.engine;

import dev.varve.shared.sql.Relation;

/** A session that takes all of DuckDB's dialect, and so users' queries and macros. */
public interface FullSqlSession extends EngineSession {
    /** @param definition what follows {@code CREATE MACRO}. The tables and macros that it names must be defined already */
    void defineMacro(String definition);

    /** As {@link #prepare}, but columns that share a name are numbered. */
    Relation prepareForDisplay(String select);
}
