package dev.varve.run;

import dev.varve.engine.QueryFailure;
import dev.varve.engine.Session;
import dev.varve.maintain.Workbench;
import dev.varve.model.Blueprint;
import dev.varve.model.Input;
import dev.varve.model.InputRows;
import dev.varve.project.Model;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Failure;
import dev.varve.value.InputStamp;
import dev.varve.value.Relation;
import dev.varve.value.Slice;
import dev.varve.value.Sql;
import dev.varve.value.TableName;
import dev.varve.value.WrittenRows;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Shows a model's query exactly the rows that a receipt's stamps stand for. Safe for use by several threads. */
final class InputViews {
    private record Version(TableName table, long number, Optional<Slice> pin) {}

    private final Workspace workspace;
    private final Blueprint blueprint;
    private final PastReads past;
    private final Map<Version, WrittenRows> latest = new ConcurrentHashMap<>();

    InputViews(Workspace workspace, Blueprint blueprint) {
        this.workspace = workspace;
        this.blueprint = blueprint;
        this.past = new PastReads(workspace.lake(), blueprint.zone());
    }

    PastReads.Read read(InputStamp stamp) {
        return past.find(blueprint.input(stamp.table()), stamp);
    }

    /** The rows that the query sees, with all their columns. */
    Relation rows(Workbench bench, InputStamp stamp) {
        Input input = blueprint.input(stamp.table());
        PastReads.Read read = read(stamp);
        TableSnapshot table = read.table();
        if (!table.exists()) {
            return new Relation(Sql.nothing(input.declared()), input.declared());
        }
        Supplier<Relation> rows =
                () -> InputRows.in(stamp.window(), input, inTodaysTypes(bench.scan(table, past.files(read)), stamp));
        Optional<String> by = blueprint.model().reads().by(stamp.table());
        if (by.isEmpty()) {
            return rows.get();
        }
        // Every slice reads the same latest rows, so they are worked out once, in an order that lets each skip the
        // others'.
        WrittenRows sorted = latest.computeIfAbsent(
                new Version(stamp.table(), stamp.tableVersion(), stamp.pin()),
                version -> bench.write(rows.get().orderedBy(List.of(by.get()))));
        return InputRows.during(stamp.window(), by.get(), bench.scan(sorted));
    }

    /** A pinned version may be from before a column was added or widened, and the query is today's. */
    private Relation inTodaysTypes(Relation rows, InputStamp stamp) {
        return stamp.pin().isEmpty()
                ? rows
                : rows.as(workspace
                        .lake()
                        .snapshot(stamp.table())
                        .schema()
                        .plus(rows.schema().columns()));
    }

    /**
     * The model's query, over these rows of its inputs.
     *
     * @param parameters literals, by name
     */
    Relation query(Session session, Map<TableName, Relation> inputs, Map<String, String> parameters) {
        Map<String, String> literals = session.inDialect(parameters);
        inputs.forEach((table, rows) -> {
            try {
                session.define(table, rows.only(blueprint::sees).select());
            } catch (QueryFailure e) {
                throw new Failure("Cannot read %s as its settings say: %s".formatted(table, e.getMessage()), e);
            }
        });
        for (Model view : blueprint.model().reads().views()) {
            try {
                session.define(view.name(), Sql.given(view.query().bind(literals)));
            } catch (QueryFailure e) {
                throw located(view, e);
            }
        }
        try {
            return session.prepare(Sql.given(blueprint.model().query().bind(literals)));
        } catch (QueryFailure e) {
            throw located(blueprint.model(), e);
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
        latest.values().forEach(WrittenRows::discard);
    }
}
