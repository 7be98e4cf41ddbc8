package dev.varve;

import dev.varve.command.inspect.ExportDiff;
import dev.varve.command.inspect.TableDiff;
import dev.varve.command.query.QueryWatch;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.commit.RowDiff;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How two slices or versions of a table differ. Rows are compared by the table's key, if it has one.
 *
 * @param rows each begins with its {@code _change_type}; a changed row comes twice, before and after
 * @param unmatchedColumns those that only the table has, or only the file that it is compared with
 */
public record Diff(long added, long removed, long changed, QueryResult rows, List<String> unmatchedColumns)
        implements AutoCloseable {
    static Diff between(Workspace workspace, TableName table, String one, String other, Optional<Slice> slice) {
        return QueryResult.owning(
                workspace.engines().session(),
                session -> of(
                        session,
                        new TableDiff(workspace, session, table).between(one, other, slice),
                        List.of(),
                        () -> {}));
    }

    static Diff against(Workspace workspace, TableName table, Path file, List<String> key, Progress progress) {
        Scratch scratch = workspace.storage().readersScratch();
        try {
            return QueryResult.owning(workspace.engines().session(), session -> {
                ExportDiff diff = ExportDiff.of(
                        workspace, workspace.engines().context(session, scratch), table, file, key, progress::warning);
                return of(session, diff.changes(), diff.unmatched(), scratch::close);
            });
        } catch (RuntimeException e) {
            scratch.close();
            throw e;
        }
    }

    private static Diff of(EngineSession session, Relation changes, List<String> unmatched, Runnable afterClose) {
        Map<String, Long> counts = RowDiff.count(changes, session);
        return new Diff(
                counts.getOrDefault(RowDiff.INSERT, 0L),
                counts.getOrDefault(RowDiff.DELETE, 0L),
                counts.getOrDefault(RowDiff.AFTER, 0L),
                new QueryResult(
                        session, changes, new QueryWatch(session, Optional.empty(), problem -> problem), afterClose),
                unmatched);
    }

    @Override
    public void close() {
        rows.close();
    }
}
