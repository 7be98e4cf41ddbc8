package dev.varve;

import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.time.Duration;
import java.util.Optional;

/** Forwards a command's progress from the inner packages to the caller's {@link Progress}. */
record ProgressAdapter(Progress progress) implements ProgressListener {
    @Override
    public void waiting(String why) {
        progress.waiting(why);
    }

    @Override
    public void resumed() {
        progress.resumed();
    }

    @Override
    public Optional<Duration> longestWait() {
        return progress.longestWait();
    }

    @Override
    public String purpose() {
        return progress.purpose();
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
