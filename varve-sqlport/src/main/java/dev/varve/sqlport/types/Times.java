package dev.varve.sqlport.types;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** How the two systems count time. PostgreSQL counts from the year 2000, and both keep their extreme numbers for infinity. */
final class Times {
    static final LocalDate EPOCH_DAY = LocalDate.of(2000, 1, 1);
    static final Instant EPOCH = EPOCH_DAY.atStartOfDay().toInstant(ZoneOffset.UTC);

    private static final Instant LAST = Instant.EPOCH.plus(Long.MAX_VALUE, ChronoUnit.MICROS);
    private static final Instant FIRST = Instant.EPOCH.minus(Long.MAX_VALUE, ChronoUnit.MICROS);

    private Times() {}

    /** Returns the sign of a day that is infinite to DuckDB, or else 0. */
    static int infinity(LocalDate day) {
        long number = day.toEpochDay();
        return Math.abs(number) >= Integer.MAX_VALUE ? Long.signum(number) : 0;
    }

    static int infinity(Instant instant) {
        return !instant.isBefore(LAST) ? 1 : !instant.isAfter(FIRST) ? -1 : 0;
    }
}
