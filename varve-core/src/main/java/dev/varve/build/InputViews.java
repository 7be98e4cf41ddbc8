package dev.varve.build;

import dev.varve.catalog.QueryContext;
import dev.varve.catalog.Workspace;
import dev.varve.engine.EngineSession;
import dev.varve.engine.QueryFailure;
import dev.varve.error.Failure;
import dev.varve.model.Input;
import dev.varve.model.InputRows;
import dev.varve.model.ResolvedModel;
import dev.varve.parquet.ParquetOutput;
import dev.varve.project.Model;
import dev.varve.receipt.InputStamp;
import dev.varve.schema.TableName;
import dev.varve.sql.Relation;
import dev.varve.sql.Sql;
import dev.varve.table.TableSnapshot;
import dev.varve.time.Slice;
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

    PastReads.Read read(InputStamp stamp) {
        return past.find(resolved.input(stamp.table()), stamp);
    }

    /** The rows that the query sees, with all their columns. */
    Relation rows(QueryContext context, InputStamp stamp) {
        Input input = resolved.input(stamp.table());
        PastReads.Read read = read(stamp);
        TableSnapshot table = read.table();
        if (!table.exists()) {
            return new Relation(Sql.noRows(input.declared()), input.declared());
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

    /** A pinned version may be from before a column was added or widened, and the query is today's. */
    private Relation inTodaysTypes(Relation rows, InputStamp stamp) {
        return stamp.pin().isEmpty()
                ? rows
                : rows.as(workspace
                        .catalog()
                        .snapshot(stamp.table())
                        .schema()
                        .plus(rows.schema().columns()));
    }

    /**
     * The model's query, over these rows of its inputs.
     *
     * @param parameters literals, by name
     */
    Relation query(EngineSession session, Map<TableName, Relation> inputs, Map<String, String> parameters) {
        Map<String, String> literals = session.inDialect(parameters);
        inputs.forEach((table, rows) -> {
            try {
                session.define(table, rows.only(resolved::sees).select());
            } catch (QueryFailure e) {
                throw new Failure("Cannot read %s as its settings say: %s".formatted(table, e.getMessage()), e);
            }
        });
        for (Model view : resolved.model().reads().views()) {
            try {
                session.define(view.name(), Sql.userSql(view.query().sql().bind(literals)));
            } catch (QueryFailure e) {
                throw located(view, e);
            }
        }
        try {
            return session.prepare(Sql.userSql(resolved.model().query().sql().bind(literals)));
        } catch (QueryFailure e) {
            throw located(resolved.model(), e);
        }
    }

    private static Failure located(Model model, QueryFailure failure) {
        return new Failure(
                (failure.line().isPresent()
                                ? model.place()
                                        .atLine(failure.line().getAsInt())
                                        .toString()
                                : model.place().file())
                        + ": " + failure.getMessage(),
                failure);
    }

    void discard() {
        latest.values().forEach(ParquetOutput::discard);
    }
}
