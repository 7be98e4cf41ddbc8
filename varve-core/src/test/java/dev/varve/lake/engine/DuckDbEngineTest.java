package dev.varve.lake.engine;

import dev.varve.shared.sql.SqlDialect;

class DuckDbEngineTest extends EngineContract {
    @Override
    protected SqlDialect dialect() {
        return SqlDialect.DUCKDB;
    }
}
