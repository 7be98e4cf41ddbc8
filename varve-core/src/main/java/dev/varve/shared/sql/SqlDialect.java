package dev.varve.shared.sql;

/** The SQL that a model is written in, which also decides the engine that runs it. */
public enum SqlDialect {
    DUCKDB,
    SPARK;

    /** Quotes a name for a place in a user's SQL. */
    public String name(String identifier) {
        return this == SPARK ? "`" + identifier.replace("`", "``") + "`" : Sql.name(identifier);
    }
}
