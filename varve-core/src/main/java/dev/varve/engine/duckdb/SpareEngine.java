package dev.varve.engine.duckdb;

import java.util.Optional;

/** Gives out engines that have not been used. Starting one takes longer than a small query, so the next is started ahead. Safe for use by several threads. */
public final class SpareEngine implements AutoCloseable {
    private final String memoryLimit;
    private Optional<DuckDbEngine> spare = Optional.empty();

    public SpareEngine(String memoryLimit) {
        this.memoryLimit = memoryLimit;
    }

    /** Returns an engine, which the caller must close. */
    public synchronized DuckDbEngine take() {
        DuckDbEngine taken = spare.orElseGet(this::create);
        spare = Optional.of(create());
        spare.get().startSoon();
        return taken;
    }

    private DuckDbEngine create() {
        return new DuckDbEngine(Optional.of(memoryLimit));
    }

    @Override
    public synchronized void close() {
        spare.ifPresent(DuckDbEngine::close);
        spare = Optional.empty();
    }
}
