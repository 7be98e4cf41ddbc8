package dev.varve.command.query;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.QueryFailure;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Watches over a query from its binding to its last row: stops it on request, and has the last word on its errors. */
public final class QueryWatch implements AutoCloseable {
    private static final Executor SHORTLY = CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS, Runnable::run);

    private final EngineSession session;
    private final UnaryOperator<RuntimeException> reword;
    private volatile boolean cancelled;
    private boolean closed;

    public QueryWatch(EngineSession session, Optional<BooleanSupplier> cancel, UnaryOperator<RuntimeException> reword) {
        this.session = session;
        this.reword = reword;
        cancel.ifPresent(wanted -> SHORTLY.execute(() -> look(wanted)));
    }

    /** Runs a step of the query. What a cancelled one gave is never used, since it may have taken the interrupt for an answer. */
    public <T extends @Nullable Object> T over(Supplier<T> step) {
        try {
            T result = step.get();
            if (!cancelled) {
                return result;
            }
        } catch (Failure | UserError e) {
            if (!cancelled) {
                throw reword.apply(e);
            }
        }
        throw new QueryFailure(SqlState.QUERY_CANCELED, "The query was cancelled.", new CancellationException());
    }

    /** It interrupts again and again, since the engine forgets an interrupt that comes between two statements. */
    private synchronized void look(BooleanSupplier wanted) {
        if (!closed) {
            SHORTLY.execute(() -> look(wanted));
            if (cancelled || wanted.getAsBoolean()) {
                cancelled = true;
                session.interrupt();
            }
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
    }
}
