package dev.varve.shared.time;

import java.time.Instant;
import java.time.ZoneId;

/**
 * The part of an input that a slice reads.
 *
 * @param from inclusive, or {@link Instant#MIN}
 * @param until exclusive, or {@link Instant#MAX}
 */
public record Window(Mode mode, Instant from, Instant until) {
    public static final Window LATEST = asOf(Instant.MAX);

    public enum Mode {
        /** The input's state at {@code until}. */
        AS_OF,
        /** Its events in the window, by their time. */
        EVENTS,
        /** The stored rows of its slices that begin in the window. */
        STORED,
        /** Its latest rows whose {@code by:} column falls in the window. */
        BY
    }

    public static Window asOf(Instant until) {
        return new Window(Mode.AS_OF, Instant.MIN, until);
    }

    public static Window of(Mode mode, Slice slice, ZoneId zone) {
        return new Window(mode, slice.start(zone), slice.end(zone));
    }

    public boolean hasStart() {
        return !from.equals(Instant.MIN);
    }

    public boolean hasEnd() {
        return !until.equals(Instant.MAX);
    }
}
