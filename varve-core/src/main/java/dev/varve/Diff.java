package dev.varve;

import dev.varve.lake.engine.EngineSession;
import dev.varve.pipeline.commit.RowDiff;
import dev.varve.shared.sql.Relation;
import java.util.Map;

/**
 * How two slices or versions of a table differ. Rows are compared by the table's key, if it has one.
 *
 * @param rows each begins with its {@code _change_type}; a changed row comes twice, before and after
 */
public record Diff(long added, long removed, long changed, QueryResult rows) implements AutoCloseable {
    static Diff of(EngineSession session, Relation changes) {
        Map<String, Long> counts = RowDiff.count(changes, session);
        return new Diff(
                counts.getOrDefault(RowDiff.INSERT, 0L),
                counts.getOrDefault(RowDiff.DELETE, 0L),
                counts.getOrDefault(RowDiff.AFTER, 0L),
                new QueryResult(session, changes));
    }

    @Override
    public void close() {
        rows.close();
    }
}
