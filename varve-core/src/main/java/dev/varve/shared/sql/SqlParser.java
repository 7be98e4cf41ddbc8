package dev.varve.shared.sql;

import java.util.Set;

/** What reading a project asks of the engines. */
public interface SqlParser {
    QueryOutline outline(SqlText query);

    /** The names of DuckDB's own functions, in lower case. */
    Set<String> builtInFunctions();
}
