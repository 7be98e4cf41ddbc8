package dev.varve.pipeline.ingest.typing;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.Sql;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.stream.Stream;

/**
 * The engine's way from a time without a zone to an instant. It gives null for a time that the clocks skip, so that Java can warn of it.
 *
 * @param zone the column's
 * @param ofSession the one that a plain cast uses
 */
record BulkInstant(ZoneId zone, ZoneId ofSession) {
    private static final int ANY_YEAR = 2000;

    /** Returns whether a plain cast gives the right instant for every time. */
    boolean isPlain() {
        return zone.getRules().isFixedOffset() && zone.getRules().equals(ofSession.getRules());
    }

    /** Returns whether a date alone, which begins in the session's zone, may be taken for midnight in the column's. */
    boolean takesDates() {
        return zone.getRules().equals(ofSession.getRules());
    }

    /** @param time text, a date or a timestamp without a zone */
    String of(String time) {
        if (isPlain()) {
            return Sql.cast(time, Scalar.TIMESTAMP);
        }
        String local = Sql.cast(time, Scalar.TIMESTAMP_NTZ);
        String instant = "timezone(%s, %s)".formatted(Sql.text(zone.getId()), local);
        String hours = hoursOfGaps();
        return hours.isEmpty()
                ? instant
                : "CASE WHEN hour(%s) NOT IN (%s) THEN %s WHEN timezone(%s, %3$s) = %1$s THEN %3$s END"
                        .formatted(local, hours, instant, Sql.text(zone.getId()));
    }

    /** The hours of the day in which the clocks have ever skipped, or will. Only times in these need the costly test. */
    private String hoursOfGaps() {
        ZoneRules rules = zone.getRules();
        return Stream.concat(
                        rules.getTransitions().stream(),
                        rules.getTransitionRules().stream().map(rule -> rule.createTransition(ANY_YEAR)))
                .filter(change -> change.isGap())
                .flatMap(gap -> Stream.iterate(
                        gap.getDateTimeBefore().withMinute(0).withSecond(0),
                        gap.getDateTimeAfter()::isAfter,
                        time -> time.plusHours(1)))
                .map(LocalDateTime::getHour)
                .distinct()
                .map(String::valueOf)
                .collect(joining(", "));
    }
}
