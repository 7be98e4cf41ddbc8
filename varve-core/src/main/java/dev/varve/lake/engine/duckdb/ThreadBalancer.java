package dev.varve.lake.engine.duckdb;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.QueryFailure;
import java.sql.Connection;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Limits DuckDB's own threads to the cores that no caller occupies. A caller busy-waits while one of those threads works on its statement,
 * which would cost a backfill a fifth of its time.
 */
final class ThreadBalancer implements AutoCloseable {
    private static final long PERIOD_MILLISECONDS = 40;
    private final int cores;
    private final AtomicInteger callers = new AtomicInteger();
    private final AtomicInteger most = new AtomicInteger();
    private final AtomicBoolean watching = new AtomicBoolean();
    private final JdbcConnection jdbc;
    private boolean closed;

    ThreadBalancer(Connection connection) {
        this.jdbc = new JdbcConnection(connection, Optional.empty());
        try (EngineSession.Rows threads = jdbc.stream("SELECT current_setting('threads')")) {
            this.cores = (int) requireNonNull(threads.next()).number(0);
        }
    }

    void enter() {
        if (most.accumulateAndGet(callers.incrementAndGet(), Math::max) > 1 && watching.compareAndSet(false, true)) {
            lookAgain(1);
        }
    }

    void leave() {
        callers.decrementAndGet();
    }

    private void lookAgain(int setting) {
        CompletableFuture.delayedExecutor(PERIOD_MILLISECONDS, TimeUnit.MILLISECONDS)
                .execute(() -> adjust(setting));
    }

    /** Sets the number of threads. A statement that is the only one left gets the other cores back while it runs. */
    private synchronized void adjust(int setting) {
        int wanted = Math.max(1, Math.min(cores, most.getAndSet(callers.get())));
        if (closed) {
            return;
        }
        try {
            if (wanted != setting) {
                jdbc.execute("SET GLOBAL external_threads = " + wanted);
            }
        } catch (QueryFailure e) {
            // The database has failed, and its callers will hear why.
            return;
        }
        if (wanted > 1) {
            lookAgain(wanted);
        } else {
            watching.set(false);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        jdbc.close();
    }
}
