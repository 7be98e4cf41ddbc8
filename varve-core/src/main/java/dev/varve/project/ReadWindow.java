package dev.varve.project;

import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.TimeSpan;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;

/** An entry of {@code read:}. A recipe holds it as its {@code toString} spells it. */
public sealed interface ReadWindow {
    /** The first instant that a slice sees. */
    Instant from(Slice slice, ZoneId zone);

    /** The first instant after those that a slice sees. */
    default Instant until(Slice slice, ZoneId zone) {
        return slice.end(zone);
    }

    /** A window of this length that ends with the slice. Without a length, it holds everything up to the slice's end. */
    record Back(Optional<TimeSpan> length) implements ReadWindow {
        @Override
        public Instant from(Slice slice, ZoneId zone) {
            return length.map(span -> span.before(slice.end(zone), zone)).orElse(Instant.MIN);
        }

        @Override
        public String toString() {
            return length.map(TimeSpan::toString).orElse("all");
        }
    }

    /**
     * The slice, and a margin on either side.
     *
     * @param steps the grain of an input whose rows count at the start of their slice. A margin then takes in each slice that it reaches into
     */
    record Around(TimeSpan before, TimeSpan after, Optional<Grain> steps) implements ReadWindow {
        @Override
        public Instant from(Slice slice, ZoneId zone) {
            Instant from = before.before(slice.start(zone), zone);
            return steps.map(grain -> grain.at(from, zone).start(zone)).orElse(from);
        }

        @Override
        public Instant until(Slice slice, ZoneId zone) {
            return after.after(slice.end(zone), zone);
        }

        @Override
        public String toString() {
            return "%s before and %s after".formatted(before, after);
        }
    }

    /** From the start of the week, the month, the quarter or the year in which the slice begins. */
    record ToDate(Grain period) implements ReadWindow {
        @Override
        public Instant from(Slice slice, ZoneId zone) {
            return period.at(slice.start(zone), zone).start(zone);
        }

        @Override
        public String toString() {
            return period.key().replaceFirst("(?<=^.)\\w*", "td");
        }
    }

    /** All that a table without slices would see. */
    record Latest() implements ReadWindow {
        @Override
        public Instant from(Slice slice, ZoneId zone) {
            return Instant.MIN;
        }

        @Override
        public Instant until(Slice slice, ZoneId zone) {
            return Instant.MAX;
        }

        @Override
        public String toString() {
            return "latest";
        }
    }

    /** The latest rows whose column falls in the slice. */
    record By(String column) implements ReadWindow {
        @Override
        public Instant from(Slice slice, ZoneId zone) {
            return slice.start(zone);
        }

        @Override
        public String toString() {
            return "by " + Sql.name(column);
        }
    }
}
