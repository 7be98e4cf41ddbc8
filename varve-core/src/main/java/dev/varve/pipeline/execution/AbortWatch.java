package dev.varve.pipeline.execution;

import dev.varve.lake.engine.EngineSession;
import dev.varve.shared.error.Failure;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Interrupts the work on one slice, if the run is aborted meanwhile. */
final class AbortWatch implements AutoCloseable {
    private static final Executor SHORTLY =
            CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS, Runnable::run);
    private static final String ABORTED =
            "The run was cancelled while it worked on this slice. The next run takes it up again.";

    private final EngineSession session;
    private final ProgressListener listener;
    private boolean closed;
    private boolean interrupted;

    private AbortWatch(EngineSession session, ProgressListener listener) {
        this.session = session;
        this.listener = listener;
    }

    /** Runs the work. What an interrupted session gave is never used, since the work may have taken the error for an answer. */
    static <T> T over(EngineSession session, ProgressListener listener, Supplier<T> work) {
        try (AbortWatch watch = new AbortWatch(session, listener)) {
            if (listener.wantsToAbort()) {
                throw new Failure(ABORTED);
            }
            SHORTLY.execute(watch::look);
            try {
                return work.get();
            } finally {
                watch.requireUninterrupted();
            }
        }
    }

    /** It interrupts again and again, since an engine forgets an interrupt that comes between two queries. */
    private synchronized void look() {
        if (!closed) {
            SHORTLY.execute(this::look);
            if (listener.wantsToAbort()) {
                interrupted = true;
                session.interrupt();
            }
        }
    }

    private synchronized void requireUninterrupted() {
        if (interrupted) {
            throw new Failure(ABORTED);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
    }
}
