package dev.varve;

import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;

/** Forwards a command's progress from the inner packages to the caller's {@link Progress}. */
record ProgressAdapter(Progress progress) implements ProgressListener {
    @Override
    public void waiting() {
        progress.waiting();
    }

    @Override
    public void planned(TableName table, int slices) {
        progress.planned(table.toString(), slices);
    }

    @Override
    public void finished(TableName table, Slice slice) {
        progress.finished(table.toString(), slice.label());
    }

    @Override
    public boolean wantsToStop() {
        return progress.wantsToStop();
    }

    @Override
    public void finishedTable(TableName table) {
        progress.finishedTable(table.toString());
    }

    @Override
    public boolean wantsToAbort() {
        return progress.wantsToAbort();
    }
}
