package dev.varve.model;

import dev.varve.value.Slice;
import dev.varve.value.TableName;

/**
 * Why a slice cannot be read. On {@link Slice#WHOLE} it stands for every slice of its table.
 *
 * @param why names the first cause, however far upstream
 */
public record Obstacle(Cause cause, String why) {
    public enum Cause {
        /** Something failed, and someone must act. */
        FAILED,
        /** A delivery or a build has yet to come. */
        WAITING,
        /** What it would be built from was dropped by {@code keep}. */
        GONE
    }

    public static Obstacle failed(TableName table, Slice slice) {
        return new Obstacle(Cause.FAILED, slice.in(table) + " failed");
    }
}
