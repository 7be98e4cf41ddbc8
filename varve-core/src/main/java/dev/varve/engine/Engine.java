package dev.varve.engine;

import dev.varve.value.QueryOutline;
import dev.varve.value.SqlText;
import java.time.ZoneId;

/** Parses and runs SQL. Safe for use by several threads. */
public interface Engine extends AutoCloseable {
    QueryOutline outline(SqlText query);

    /** @param zone where days begin, and the zone of times that name none */
    Session open(ZoneId zone);

    @Override
    void close();
}
