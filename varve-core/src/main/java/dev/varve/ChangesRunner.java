package dev.varve;

import static dev.varve.VarveException.translating;
import static java.util.Objects.requireNonNullElse;

import dev.varve.catalog.Workspace;
import dev.varve.commit.ChangeFeed;
import dev.varve.error.UserError;
import dev.varve.schema.TableName;
import dev.varve.table.TableSnapshot;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a table's change feed, once or as it grows. */
record ChangesRunner(Supplier<Workspace> lake, String table) {
    /** @param to the last version; null for the latest */
    QueryResult between(long from, @Nullable Long to) {
        return translating(() -> {
            Workspace workspace = lake.get();
            TableSnapshot latest = workspace.stored(TableName.parse(table));
            if (from < 0 || (to != null && to < from)) {
                throw new UserError("The range of versions is empty.");
            }
            long last = Math.min(latest.version(), requireNonNullElse(to, Long.MAX_VALUE));
            return QueryResult.owning(
                    workspace.session(),
                    session -> new QueryResult(
                            session, ChangeFeed.read(workspace.catalog(), session, latest.name(), from, last)));
        });
    }

    void follow(long from, Progress progress, Consumer<QueryResult> batches) {
        long next = from;
        do {
            long latest =
                    translating(() -> lake.get().stored(TableName.parse(table)).version());
            if (latest >= next) {
                try (QueryResult changes = between(next, latest)) {
                    batches.accept(changes);
                }
                next = latest + 1;
            }
        } while (WatchLoop.pause() && !progress.wantsToStop());
    }
}
