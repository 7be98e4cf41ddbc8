package dev.varve.project.model;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Why a slice cannot be read.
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
        INPUT_DROPPED
    }

    public static Blocker failed(TableName table, Slice slice) {
        return new Blocker(Cause.FAILED, slice.in(table) + " failed");
    }

    public boolean isFailure() {
        return cause == Cause.FAILED;
    }

    /** Returns the table that {@link #why} names first. Only that text is saved with a blocked slice. */
    public Optional<TableName> table() {
        return Stream.of(why.split(" "))
                .filter(word -> word.contains("."))
                .flatMap(word -> TableName.tryParse(word).stream())
                .findFirst();
    }

    /** Returns whether the cause is the failure of one slice. */
    public boolean namesSlice() {
        return why.matches("\\S+ \\S+ failed");
    }
}
