/** Translates a query in PostgreSQL's SQL into DuckDB's, from DuckDB's parse tree. What it cannot vouch for, it refuses. */
@NullMarked
package dev.varve.sqlport.dialect;

import org.jspecify.annotations.NullMarked;
