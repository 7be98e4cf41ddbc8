package dev.varve.engine.duckdb;

import static java.util.Objects.requireNonNull;

import dev.varve.engine.QueryFailure;
import dev.varve.engine.Session;
import java.sql.Connection;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps DuckDB's own threads to the cores that no caller occupies. A caller works on its statement, and spins while one of those
 * threads does so in its place, which cost a backfill a fifth of its time.
 */
final class ThreadShare implements AutoCloseable {
    private static final long PERIOD_MILLISECONDS = 40;
    private final int cores;
    private final AtomicInteger callers = new AtomicInteger();
    private final AtomicInteger most = new AtomicInteger();
    private final AtomicBoolean watching = new AtomicBoolean();
    private final Statements statements;
    private boolean closed;

    ThreadShare(Connection connection) {
        this.statements = new Statements(connection, Optional.empty());
        try (Session.Rows threads = statements.stream("SELECT current_setting('threads')")) {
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

    /** A statement that is left alone gets the other cores back, even while it runs. */
    private synchronized void adjust(int setting) {
        int wanted = Math.max(1, Math.min(cores, most.getAndSet(callers.get())));
        if (closed) {
            return;
        }
        try {
            if (wanted != setting) {
                statements.execute("SET GLOBAL external_threads = " + wanted);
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
        statements.close();
    }
}
