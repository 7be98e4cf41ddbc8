package dev.varve;

import dev.varve.engine.EngineContract;
import dev.varve.sql.SqlDialect;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class SparkEngineTest extends EngineContract {
    @Override
    protected SqlDialect dialect() {
        return SqlDialect.SPARK;
    }
}
