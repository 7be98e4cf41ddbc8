package dev.varve.lake.engine.duckdb;

import dev.varve.shared.text.EnvironmentVariables;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * What a database may take.
 *
 * @param memory such as {@code 1GB}
 * @param spillsInto where the rest goes, if not into Java's temporary folder
 */
public record EngineLimits(Supplier<String> memory, Optional<Path> spillsInto) {
    /**
     * Returns those of the database that loads and builds.
     *
     * @param besideQueries whether its process also answers confined queries
     * @param processes how many on this machine write to the lake
     */
    public static EngineLimits ofTheLake(EnvironmentVariables variables, boolean besideQueries, int processes) {
        return of(
                variables,
                "VARVE_ENGINE_MEMORY",
                budget -> MemoryBudget.share(besideQueries ? budget.besideQueries() : budget.alone(), processes));
    }

    public static EngineLimits ofAQuery(EnvironmentVariables variables) {
        return of(variables, "VARVE_QUERY_MEMORY", MemoryBudget::ofAQuery);
    }

    /** Returns those of a task on a cluster. */
    public static EngineLimits ofATask(EnvironmentVariables variables) {
        return new EngineLimits(() -> variables.first("VARVE_ENGINE_MEMORY").orElse("1GB"), Optional.empty());
    }

    private static EngineLimits of(EnvironmentVariables variables, String name, ToLongFunction<MemoryBudget> usual) {
        return new EngineLimits(
                () -> variables.first(name).orElseGet(() -> usual.applyAsLong(MemoryBudget.ofThisMachine()) + "B"),
                variables.first("TMPDIR").map(Path::of));
    }
}
