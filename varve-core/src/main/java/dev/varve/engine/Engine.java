package dev.varve.engine;

import dev.varve.value.Bound;
import dev.varve.value.QueryOutline;
import dev.varve.value.SqlText;
import java.time.ZoneId;
import java.util.List;

/** Parses and runs SQL. Safe for use by several threads. */
public interface Engine extends AutoCloseable {
    QueryOutline outline(SqlText query);

    /** Conditions that rows must meet to matter to a query. It need not find all, or any. */
    List<Bound> bounds(SqlText query);

    /** @param zone where days begin, and the zone of times that name none */
    Session open(ZoneId zone);

    @Override
    void close();
}
