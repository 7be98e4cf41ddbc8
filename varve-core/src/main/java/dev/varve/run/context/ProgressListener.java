package dev.varve.run.context;

import dev.varve.schema.TableName;
import dev.varve.time.Slice;

/** Receives a run's progress, and may ask it to stop. It is called from several threads. */
public interface ProgressListener {
    /** Another command is writing to the lake. */
    void waiting();

    void planned(TableName table, int slices);

    void finished(TableName table, Slice slice);

    /** Returns whether to commit what is finished, and start nothing more. */
    boolean wantsToStop();
}
