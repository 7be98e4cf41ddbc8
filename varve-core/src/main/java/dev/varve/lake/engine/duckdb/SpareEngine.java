package dev.varve.lake.engine.duckdb;

import java.util.Optional;

/** Gives out engines that have not been used. Starting one takes longer than a small query, so the next is started ahead. Safe for use by several threads. */
public final class SpareEngine implements AutoCloseable {
    private final EngineLimits limits;
    private Optional<DuckDbEngine> spare = Optional.empty();

    public SpareEngine(EngineLimits limits) {
        this.limits = limits;
    }

    /** Returns an engine, which the caller must close. */
    public synchronized DuckDbEngine take() {
        DuckDbEngine taken = spare.orElseGet(this::create);
        spare = Optional.of(create());
        spare.get().startSoon();
        return taken;
    }

    private DuckDbEngine create() {
        return new DuckDbEngine(limits);
    }

    @Override
    public synchronized void close() {
        spare.ifPresent(DuckDbEngine::close);
        spare = Optional.empty();
    }
}
