package dev.varve;

import org.jspecify.annotations.Nullable;

/** Receives a command's progress, and may ask it to stop. Its methods are called from several threads. */
public interface Progress {
    Progress NONE = new Progress() {};

    /** Another command is writing to the lake, and this one waits for its turn. */
    default void waiting() {}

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
