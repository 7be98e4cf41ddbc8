package dev.varve.run;

import dev.varve.value.Slice;
import dev.varve.value.TableName;

/** Hears how a run goes, and may stop it. It is called from several threads. */
public interface Listener {
    /** Another command is writing to the lake. */
    void waiting();

    void planned(TableName table, int slices);

    void finished(TableName table, Slice slice);

    /** Whether to commit what is finished, and start nothing more. */
    boolean wantsToStop();
}
