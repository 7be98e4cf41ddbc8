package dev.varve.run;

import dev.varve.engine.QueryFailure;
import dev.varve.maintain.Workbench;
import dev.varve.project.Definition;
import dev.varve.storage.Scratch;
import dev.varve.table.Damage;
import dev.varve.value.Failure;
import dev.varve.value.Grain;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What the tables of one run share.
 *
 * @param slices the threads on which slices are loaded and built
 */
record Run(
        Workspace workspace,
        Scratch scratch,
        Journal journal,
        Obstacles obstacles,
        Listener listener,
        ExecutorService slices,
        int jobs) {
    /** Starts something on a slice thread, with a session of its own. */
    <T> CompletableFuture<T> start(Definition table, Function<Workbench, T> task) {
        return CompletableFuture.supplyAsync(() -> work(table, task), slices);
    }

    /** Does something on the table's engine. */
    <T> T work(Definition table, Function<Workbench, T> task) {
        return workspace.work(table.dialect(), scratch, task);
    }

    /** The task's result, or what it threw. */
    static <T> T await(CompletableFuture<T> task) {
        try {
            return task.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    void fail(Definition table, Slice slice, Failure failure) {
        if (failure instanceof Gate.Unmet unmet) {
            journal.tally(table.name(), slice, unmet.counts());
        }
        String message = Failure.messageOf(failure) + ownDamage(table, failure);
        obstacles.fail(table.name(), slice, message);
        Slice shown = table.tableGrain() == Grain.WHOLE ? Slice.WHOLE : slice;
        journal.add(
                Journal.Outcome.FAILED,
                table.name(),
                shown,
                shown.equals(slice) ? message : "At " + slice + ": " + message);
    }

    /** The engine's word on a file that it cannot read does not say what to do. */
    private String ownDamage(Definition table, Failure failure) {
        boolean ofEngine = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(QueryFailure.class::isInstance);
        try {
            return ofEngine
                    ? Damage.find(workspace.lake(), workspace.lake().snapshot(table.name()))
                            .map(damage -> " " + damage.message())
                            .orElse("")
                    : "";
        } catch (Failure e) {
            return "";
        }
    }

    /** Fails a table as a whole. It need not be one that the project defines. */
    void fail(TableName table, String message) {
        obstacles.fail(table.owner(), Slice.WHOLE, message);
        journal.add(Journal.Outcome.FAILED, table, Slice.WHOLE, message);
    }
}
