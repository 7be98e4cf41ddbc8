package dev.varve.model;

import dev.varve.schema.TableName;
import dev.varve.time.Slice;

/**
 * Why a slice cannot be read. On {@link Slice#WHOLE} it stands for every slice of its table.
 *
 * @param why names the first cause, however far upstream
 */
public record Blocker(Cause cause, String why) {
    public enum Cause {
        /** Something failed, and someone must act. */
        FAILED,
        /** A delivery or a build has yet to come. */
        WAITING,
        /** What it would be built from was dropped by {@code keep}. */
        GONE
    }

    public static Blocker failed(TableName table, Slice slice) {
        return new Blocker(Cause.FAILED, slice.in(table) + " failed");
    }
}
