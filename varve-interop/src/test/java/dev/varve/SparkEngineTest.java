package dev.varve;

import dev.varve.lake.engine.EngineContract;
import dev.varve.shared.sql.SqlDialect;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class SparkEngineTest extends EngineContract {
    @Override
    protected SqlDialect dialect() {
        return SqlDialect.SPARK;
    }
}
