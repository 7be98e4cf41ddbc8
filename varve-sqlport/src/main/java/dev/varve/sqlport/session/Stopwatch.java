package dev.varve.sqlport.session;

import dev.varve.VarveException;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.ValueText;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Counts the time for which one query holds a turn at the engine. It holds none while it waits for its client, so a slow one keeps nobody waiting. */
final class Stopwatch {
    private final ReaderQueries queries;
    private final Duration limit;
    private boolean running;
    private long since;
    private long used;

    Stopwatch(ReaderQueries queries, Duration limit) {
        this.queries = queries;
        this.limit = limit;
    }

    /** Runs some work in a turn. It may {@link #pause} and {@link #resume} meanwhile. */
    <T> T over(Supplier<T> work) {
        resume();
        try {
            return work.get();
        } catch (VarveException e) {
            if (isOverTime() && SqlState.of(e).equals(Optional.of(SqlState.QUERY_CANCELED))) {
                throw new UserError(
                        SqlState.QUERY_CANCELED,
                        "The query was stopped at its time limit of %s s."
                                .formatted(ValueText.text(
                                        BigDecimal.valueOf(limit.toMillis(), 3).stripTrailingZeros())));
            }
            throw e;
        } finally {
            pause();
        }
    }

    void resume() {
        if (!isRunning()) {
            queries.takeTurn();
            synchronized (this) {
                running = true;
                since = System.nanoTime();
            }
        }
    }

    synchronized void pause() {
        if (running) {
            running = false;
            used += System.nanoTime() - since;
            queries.endTurn();
        }
    }

    private synchronized boolean isRunning() {
        return running;
    }

    private synchronized boolean isOverTime() {
        return used + (running ? System.nanoTime() - since : 0) > limit.toNanos();
    }

    /** A request to cancel is for the query that is at work, and for none that rests in a portal. */
    synchronized boolean wantsToStop() {
        return isOverTime() || (running && queries.isCancelled());
    }
}
