package dev.varve.server;

import dev.varve.value.Variables;
import java.time.Duration;

/** What one query through the server may take. */
record Limits(Duration time, long rows) {
    static final int CHARACTERS = 32 << 20;
    private static final long SECONDS = 30;
    private static final long ROWS = 10_000;

    static Limits of(Variables variables) {
        return new Limits(
                Duration.ofSeconds(variables.number("VARVE_QUERY_SECONDS", SECONDS)),
                variables.number("VARVE_QUERY_ROWS", ROWS));
    }
}
