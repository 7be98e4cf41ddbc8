package dev.varve.bind;

import dev.varve.catalog.QueryContext;
import dev.varve.catalog.Workspace;
import dev.varve.model.Input;
import dev.varve.model.InputRows;
import dev.varve.model.ResolvedModel;
import dev.varve.parquet.ParquetOutput;
import dev.varve.parquet.Scan;
import dev.varve.receipt.InputStamp;
import dev.varve.schema.Schema;
import dev.varve.schema.TableName;
import dev.varve.sql.Relation;
import dev.varve.table.TableSnapshot;
import dev.varve.time.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Shows a model's query exactly the rows that a receipt's stamps stand for. Safe for use by several threads. */
public final class InputViews {
    private record Version(TableName table, long number, Optional<Slice> pin) {}

    private final Workspace workspace;
    private final ResolvedModel resolved;
    private final PastReads past;
    private final Map<Version, ParquetOutput> latest = new ConcurrentHashMap<>();

    public InputViews(Workspace workspace, ResolvedModel resolved) {
        this.workspace = workspace;
        this.resolved = resolved;
        this.past = new PastReads(workspace.catalog(), resolved.zone());
    }

    public PastReads.Read read(InputStamp stamp) {
        return past.find(resolved.input(stamp.table()), stamp);
    }

    /** The rows that the query sees of each input. */
    public Map<TableName, Relation> rows(QueryContext context, List<InputStamp> stamps) {
        Map<TableName, Relation> rows = new LinkedHashMap<>();
        stamps.forEach(stamp -> rows.put(stamp.table(), rows(context, stamp)));
        return rows;
    }

    /** The rows that the query sees, with all their columns. */
    private Relation rows(QueryContext context, InputStamp stamp) {
        Input input = resolved.input(stamp.table());
        PastReads.Read read = read(stamp);
        TableSnapshot table = read.table();
        if (!table.exists()) {
            return Relation.empty(input.declared());
        }
        Supplier<Relation> rows =
                () -> InputRows.in(stamp.window(), input, inTodaysTypes(context.scan(table, past.files(read)), stamp));
        Optional<String> by = resolved.model().reads().by(stamp.table());
        if (by.isEmpty()) {
            return rows.get();
        }
        // Every slice reads the same latest rows, so they are worked out once, in an order that lets each skip the
        // others'.
        ParquetOutput sorted = latest.computeIfAbsent(
                new Version(stamp.table(), stamp.tableVersion(), stamp.pin()),
                version -> context.write(rows.get().orderedBy(List.of(by.get()))));
        return InputRows.during(stamp.window(), by.get(), context.scan(sorted));
    }

    /** A pinned version may be from before a column was added, renamed or widened, and the query is today's. */
    private Relation inTodaysTypes(Relation rows, InputStamp stamp) {
        return stamp.pin().isEmpty()
                ? rows
                : inColumnsOf(
                        workspace.catalog().snapshot(stamp.table()).schema(),
                        rows.renaming(workspace.project().formerColumns(stamp.table())));
    }

    private static Relation inColumnsOf(Schema today, Relation rows) {
        return rows.as(today.plus(rows.schema().columns()));
    }

    /** Finds the stored rows that a slice read as its slice before. */
    public Optional<Scan> previous(InputStamp stamp) {
        if (stamp.newest().isEmpty()) {
            return Optional.empty();
        }
        PastReads.Read read = past.find(resolved.previous().orElseThrow().input(), stamp);
        return Optional.of(workspace.catalog().scan(read.table(), past.files(read)));
    }

    public void discard() {
        latest.values().forEach(ParquetOutput::discard);
    }
}
