package dev.varve.shared.time;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;

/**
 * All time up to the end of a period that has been closed.
 *
 * @param until the first day that is open
 * @param zone the project's when it was closed, so that an edit of that opens no slice
 */
public record ClosedPeriod(LocalDate until, ZoneId zone) {
    public static ClosedPeriod through(Slice period, ZoneId zone) {
        return before(period.plus(1), zone);
    }

    public static ClosedPeriod before(Slice period, ZoneId zone) {
        return new ClosedPeriod(period.first().toLocalDate(), zone);
    }

    public Instant end() {
        return Slice.of(until).start(zone);
    }

    /** Returns whether a slice ends within it. A table without slices never does. */
    public boolean covers(Slice slice) {
        return !slice.isWhole() && !slice.end(zone).isAfter(end());
    }

    public boolean reaches(ClosedPeriod other) {
        return !until.isBefore(other.until);
    }

    public LocalDate lastDay() {
        return until.minusDays(1);
    }
}
