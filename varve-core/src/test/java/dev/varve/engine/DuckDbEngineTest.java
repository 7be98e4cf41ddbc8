package dev.varve.engine;

import dev.varve.sql.SqlDialect;

class DuckDbEngineTest extends EngineContract {
    @Override
    protected SqlDialect dialect() {
        return SqlDialect.DUCKDB;
    }
}
