package dev.varve.server;

import dev.varve.shared.text.EnvironmentVariables;
import java.time.Duration;

/** What one query through the server may take. */
record QueryLimits(Duration time, long rows) {
    static final int CHARACTERS = 32 << 20;
    private static final long SECONDS = 30;
    private static final long ROWS = 10_000;

    static QueryLimits of(EnvironmentVariables variables) {
        return new QueryLimits(
                Duration.ofSeconds(variables.number("VARVE_QUERY_SECONDS", SECONDS)),
                variables.number("VARVE_QUERY_ROWS", ROWS));
    }
}
