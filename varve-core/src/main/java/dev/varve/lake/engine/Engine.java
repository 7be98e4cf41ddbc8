package dev.varve.lake.engine;

import java.time.ZoneId;

/** Runs SQL. Safe for use by several threads. */
public interface Engine extends AutoCloseable {

    /** @param zone where days begin, and the zone of times that name none */
    EngineSession open(ZoneId zone);

    @Override
    void close();
}
