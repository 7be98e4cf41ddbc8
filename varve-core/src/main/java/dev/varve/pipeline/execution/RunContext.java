package dev.varve.pipeline.execution;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.quality.ExpectationFailure;
import dev.varve.project.Project;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.Blocker;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.EventHours;
import dev.varve.shared.time.Slice;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the loads and builds of one run share: the write session, the threads, and where outcomes are recorded. */
public record RunContext(
        WriteSession writer,
        RunLog runLog,
        Blockers blockers,
        ProgressListener listener,
        ExecutorService threads,
        int jobs) {
    public RunContext in(WriteSession other) {
        return new RunContext(other, runLog, blockers, listener, threads, jobs);
    }

    public Project project() {
        return writer.project();
    }

    public Catalog catalog() {
        return writer.catalog();
    }

    /** Starts a task on one of the run's threads, with an engine session of its own. */
    public <T> CompletableFuture<T> start(TableDefinition table, Function<QueryContext, T> task) {
        return CompletableFuture.supplyAsync(
                () -> work(table, context -> AbortWatch.over(context.session(), listener, () -> task.apply(context))),
                threads);
    }

    /** Runs a task on the engine that the table uses. */
    public <T> T work(TableDefinition table, Function<QueryContext, T> task) {
        return writer.engines().work(table, writer.scratch(), task);
    }

    public void block(TableDefinition table, Slice slice, Blocker blocker) {
        blockers.block(table.name(), slice, blocker);
        runLog.add(RunLog.Outcome.BLOCKED, table.name(), table.layout().storedAs(slice), blocker.why());
    }

    public void fail(TableDefinition table, Slice slice, Failure failure) {
        fail(table, slice, failure, Optional.empty());
    }

    /** @param hours those in which a delivery has events, if all of them are known */
    public void fail(TableDefinition table, Slice slice, Failure failure, Optional<EventHours> hours) {
        if (failure instanceof ExpectationFailure unmet) {
            runLog.addUnmet(table.name(), slice, unmet.counts());
        }
        String message = Failure.messageOf(failure) + ownDamage(table.name(), failure);
        blockers.fail(table.name(), slice, message, hours);
        Slice shown = table.layout().storedAs(slice);
        runLog.add(
                RunLog.Outcome.FAILED,
                table.name(),
                shown,
                shown.equals(slice) ? message : "At " + slice + ": " + message);
    }

    /** Returns advice on repair if the table is damaged, since the engine's message about an unreadable file gives none. */
    private String ownDamage(TableName table, Failure failure) {
        boolean ofEngine = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(QueryFailure.class::isInstance);
        try {
            return ofEngine
                    ? catalog()
                            .damage(table)
                            .map(damage -> " " + damage.message())
                            .orElse("")
                    : "";
        } catch (Failure e) {
            return "";
        }
    }
}
