package dev.varve.engine;

import dev.varve.value.QueryOutline;
import dev.varve.value.SqlText;
import java.util.Map;

/** An engine besides the embedded one, which an optional part of Varve supplies through {@link java.util.ServiceLoader}. */
public interface EngineProvider {
    /** Starts nothing. */
    QueryOutline outline(SqlText query);

    /**
     * @param settings the project's, by the engine's own names
     * @param environment the variables that say how to reach the lake
     */
    Engine create(Map<String, String> settings, Map<String, String> environment);
}
