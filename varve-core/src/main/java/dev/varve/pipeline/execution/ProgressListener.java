package dev.varve.pipeline.execution;

import dev.varve.lake.lock.Waiting;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;

/** Receives a run's progress, and may ask it to stop. It is called from several threads. */
public interface ProgressListener extends Waiting {
    /** Listens to nothing, and never asks to stop. */
    ProgressListener NONE = new ProgressListener() {
        @Override
        public void waiting(String why) {}

        @Override
        public void planned(TableName table, int slices) {}

        @Override
        public void finished(TableName table, Slice slice) {}

        @Override
        public boolean wantsToStop() {
            return false;
        }
    };

    void planned(TableName table, int slices);

    void finished(TableName table, Slice slice);

    /** Returns whether to commit what is finished, and start nothing more. */
    @Override
    boolean wantsToStop();

    default void finishedTable(TableName table) {}

    /** Returns whether to break off the queries that are under way. */
    default boolean wantsToAbort() {
        return false;
    }
}
