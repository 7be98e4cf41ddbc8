package dev.varve.lake.table.kernel;

import io.delta.kernel.internal.util.IntervalParserUtils;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** Lengths of time as a Delta table's properties give them. */
public final class Intervals {
    private Intervals() {}

    /** Reads what Spark does, such as {@code interval 4 weeks 2 days}. Like Spark, it takes no months, and nothing negative. */
    public static Optional<Duration> parse(String text) {
        try {
            return Optional.of(Duration.of(IntervalParserUtils.parseIntervalAsMicros(text), ChronoUnit.MICROS))
                    .filter(span -> !span.isNegative());
        } catch (IllegalArgumentException | ArithmeticException e) {
            return Optional.empty();
        }
    }
}
