package dev.varve.run.context;

import dev.varve.catalog.QueryContext;
import dev.varve.catalog.Workspace;
import dev.varve.catalog.WriteSession;
import dev.varve.engine.QueryFailure;
import dev.varve.error.Failure;
import dev.varve.model.Blocker;
import dev.varve.project.TableDefinition;
import dev.varve.quality.ExpectationFailure;
import dev.varve.schema.TableName;
import dev.varve.time.Slice;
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
    public Workspace workspace() {
        return writer.workspace();
    }

    /** Starts a task on one of the run's threads, with an engine session of its own. */
    public <T> CompletableFuture<T> start(TableDefinition table, Function<QueryContext, T> task) {
        return CompletableFuture.supplyAsync(
                () -> work(table, context -> AbortWatch.over(context.session(), listener, () -> task.apply(context))),
                threads);
    }

    /** Runs a task on the engine that the table uses. */
    public <T> T work(TableDefinition table, Function<QueryContext, T> task) {
        return workspace().work(table, writer.scratch(), task);
    }

    /** Reports a slice that has been adopted. Within an environment, that only keeps what was there, and is no news. */
    public void adopted(RunLog.Outcome outcome, TableName table, Slice slice, String reason, RunLog.Counts counts) {
        if (writer.promoted().isPresent()) {
            runLog.add(new RunLog.Entry(outcome, table, slice, reason, Optional.of(counts), RunLog.Effect.ADOPTED));
        }
    }

    public void block(TableDefinition table, Slice slice, Blocker blocker) {
        blockers.block(table.name(), slice, blocker);
        runLog.add(RunLog.Outcome.BLOCKED, table.name(), table.reportedAs(slice), blocker.why());
    }

    public void fail(TableDefinition table, Slice slice, Failure failure) {
        if (failure instanceof ExpectationFailure unmet) {
            runLog.addUnmet(table.name(), slice, unmet.counts());
        }
        String message = Failure.messageOf(failure) + ownDamage(table.name(), failure);
        blockers.fail(table.name(), slice, message);
        Slice shown = table.reportedAs(slice);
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
                    ? workspace()
                            .catalog()
                            .damage(table)
                            .map(damage -> " " + damage.message())
                            .orElse("")
                    : "";
        } catch (Failure e) {
            return "";
        }
    }
}
