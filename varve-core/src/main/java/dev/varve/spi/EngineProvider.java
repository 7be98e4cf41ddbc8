package dev.varve.spi;

import dev.varve.lake.engine.Engine;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.SqlText;
import java.util.Map;

/** An engine besides the embedded one, which an optional part of Varve supplies through {@link java.util.ServiceLoader}. */
public interface EngineProvider {
    /** Parses a query, without starting the engine. */
    QueryOutline outline(SqlText query);

    /**
     * @param settings the project's, by the engine's own names
     * @param environment the variables that say how to reach the lake
     */
    Engine create(Map<String, String> settings, Map<String, String> environment);
}
