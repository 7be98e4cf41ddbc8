package dev.varve;

import static dev.varve.VarveException.translating;
import static java.util.Objects.requireNonNullElse;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.commit.ChangeFeed;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a table's change feed, once or as it grows. */
record ChangesRunner(Supplier<Workspace> lake, String table) {
    /** @param to the last version; null for the latest */
    QueryResult between(long from, @Nullable Long to) {
        return translating(() -> {
            Workspace workspace = lake.get();
            TableSnapshot latest = workspace.tables().stored(TableName.parse(table));
            if (from < 0 || (to != null && to < from)) {
                throw new UserError("The range of versions is empty.");
            }
            long last = Math.min(latest.version(), requireNonNullElse(to, Long.MAX_VALUE));
            return QueryResult.owning(
                    workspace.engines().session(),
                    session -> new QueryResult(
                            session, ChangeFeed.read(workspace.catalog(), session, latest.name(), from, last)));
        });
    }

    void follow(long from, Progress progress, Consumer<QueryResult> batches) {
        long next = from;
        do {
            long latest = translating(
                    () -> lake.get().tables().stored(TableName.parse(table)).version());
            if (latest >= next) {
                try (QueryResult changes = between(next, latest)) {
                    batches.accept(changes);
                }
                next = latest + 1;
            }
        } while (WatchLoop.pause() && !progress.wantsToStop());
    }
}
