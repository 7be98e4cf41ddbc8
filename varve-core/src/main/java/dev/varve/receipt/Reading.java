package dev.varve.receipt;

import dev.varve.schema.SettledType.Way;

/**
 * How a delivery's numbers or dates were read in a column where two ways are possible.
 *
 * @param column its name, or the path to a field within it
 */
public record Reading(String column, Way way, Basis basis) {
    /** Why it was read that way. */
    public enum Basis {
        /** Its own values allow no other. */
        SHOWN,
        /** Files of its kind are written so. */
        ASSUMED,
        /** Another delivery was read so. */
        BORROWED
    }

    /** Returns whether other deliveries may follow it. */
    public boolean isClue() {
        return basis != Basis.BORROWED;
    }
}
