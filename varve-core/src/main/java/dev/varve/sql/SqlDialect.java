package dev.varve.sql;

/** The SQL that a model is written in, which also decides the engine that runs it. */
public enum SqlDialect {
    DUCKDB,
    SPARK
}
