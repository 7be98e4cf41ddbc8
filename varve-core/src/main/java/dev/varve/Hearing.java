package dev.varve;

import dev.varve.run.Listener;
import dev.varve.value.Slice;
import dev.varve.value.TableName;

/** Passes what the inner packages tell of a command on to a caller's {@link Progress}. */
record Hearing(Progress progress) implements Listener {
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
}
