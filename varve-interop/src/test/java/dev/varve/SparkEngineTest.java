package dev.varve;

import dev.varve.engine.EngineContract;
import dev.varve.value.SqlDialect;

class SparkEngineTest extends EngineContract {
    @Override
    protected SqlDialect dialect() {
        return SqlDialect.SPARK;
    }
}
