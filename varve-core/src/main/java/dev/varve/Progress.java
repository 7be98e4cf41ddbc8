package dev.varve;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Receives a command's progress, and may ask it to stop. Its methods are called from several threads. */
public interface Progress {
    Progress NONE = new Progress() {};

    /** Another command is writing to the lake, and this one waits for its turn. */
    default void waiting() {}

    /** As {@link #waiting()}, with a sentence that says for what, and who holds it since when. It is called again if the holder changes. */
    default void waiting(String why) {
        waiting();
    }

    /** A wait has ended. */
    default void resumed() {}

    /** Returns after how long a wait is given up. A run then reports the table as failed, and any other call throws. */
    default Optional<Duration> longestWait() {
        return Optional.empty();
    }

    /** Returns what the lake's other writers are told that this one is, such as {@code the nightly import}. */
    default String purpose() {
        return "";
    }

    /** Reports that this many more slices will be loaded or built. */
    default void planned(String table, int slices) {}

    /** @param slice null for a table without slices */
    default void finished(String table, @Nullable String slice) {}

    /** Reports that a run is done with a table, whether or not there was work in it. */
    default void finishedTable(String table) {}

    /** Reports a warning from a command that has no report to put it in. */
    default void warning(String text) {}

    /** Once this is true, a run commits what it has finished, starts nothing more, and returns. */
    default boolean wantsToStop() {
        return false;
    }

    /** Once this is true, a run also breaks off the queries that are under way, whose slices fail. It needs {@link #wantsToStop} as well. */
    default boolean wantsToAbort() {
        return false;
    }
}
