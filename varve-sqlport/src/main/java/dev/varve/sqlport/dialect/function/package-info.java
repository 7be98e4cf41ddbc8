/** PostgreSQL's operators, functions and aggregates, written in DuckDB's SQL. */
@NullMarked
package dev.varve.sqlport.dialect.function;

import org.jspecify.annotations.NullMarked;
