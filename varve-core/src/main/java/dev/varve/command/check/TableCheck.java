package dev.varve.command.check;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.engine.EngineSession;
import dev.varve.pipeline.bind.QueryBinder;
import dev.varve.pipeline.plan.QueryWarnings;
import dev.varve.pipeline.quality.CheckQueries;
import dev.varve.project.FileLine;
import dev.varve.project.Model;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.InputRows;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Binds one table's SQL and settings to relations without rows, as its build or its load would to real ones. */
final class TableCheck {
    /** Only the type of {@code $slice} matters here. */
    private static final LocalDate ANY_DAY = LocalDate.of(2000, 1, 1);

    private final TableDefinition table;
    private final ResolvedModel resolved;
    private final Map<TableName, Relation> inputs;
    private final Slice slice;
    private final QueryBinder binder;
    private final List<Problem> problems = new ArrayList<>();

    TableCheck(TableDefinition table, ResolvedModel resolved, Map<TableName, Relation> inputs, EngineSession session) {
        this.table = table;
        this.resolved = resolved;
        this.inputs = new LinkedHashMap<>(inputs);
        this.slice = (resolved.model().isView() ? Grain.DAY : table.grain()).at(ANY_DAY.atStartOfDay());
        Map<String, String> parameters = new HashMap<>(resolved.parameters(slice));
        parameters.put("watermark", "NULL");
        this.binder = new QueryBinder(session, resolved, parameters);
        resolved.previous()
                .ifPresent(previous -> this.inputs.put(
                        table.name(), withSlice(Relation.empty(previous.input().declared()))));
    }

    List<Problem> problems() {
        return problems;
    }

    private <T> Optional<T> attempt(FileLine place, Supplier<T> step) {
        try {
            return Optional.of(step.get());
        } catch (Failure e) {
            problems.add(Problem.of(table.name(), place, e));
            return Optional.empty();
        }
    }

    private void require(FileLine place, Runnable step) {
        attempt(place, () -> {
            step.run();
            return step;
        });
    }

    private Relation withSlice(Relation rows) {
        return slice.grain()
                .column()
                .map(column -> rows.with(column, Sql.literal(slice)))
                .orElse(rows);
    }

    void ofView() {
        require(table.place(), () -> binder.over(inputs).define(resolved.model()));
    }

    /** Binds what a Python model reads, and has its syntax looked at. */
    void ofCode(Runnable syntax) {
        require(table.place(), () -> binder.over(inputs).pythonInputs());
        require(table.place(), syntax);
    }

    /**
     * Returns the columns of a slice's files, unless the query is broken.
     *
     * @param expected the columns of a Python model, which is not run
     */
    Optional<Schema> ofModel(Optional<Schema> expected, Consumer<String> warnings) {
        Model model = resolved.model();
        SqlText sql = model.query().sql();
        FileLine start = model.place().atLine(sql.line(sql.tokens().get(0).start()));
        inputs.forEach((input, rows) -> model.reads()
                .by(input)
                .ifPresent(column -> require(model.placeOf("read"), () -> InputRows.time(column, rows.schema()))));
        Optional<Relation> query = expected.map(Relation::empty)
                .or(() -> attempt(start, () -> binder.over(inputs).query()));
        if (query.isEmpty()) {
            return Optional.empty();
        }
        Schema given = query.get().schema();
        new QueryWarnings(resolved, input -> requireNonNull(inputs.get(input)).schema())
                .ofOutput(given)
                .forEach(warnings);
        int before = problems.size();
        requireColumns(
                given.data(),
                Map.of(
                        "key",
                        model.rules().key(),
                        "cluster_by",
                        model.rules().clusterBy(),
                        "partition_by",
                        model.options().partitionBy(),
                        "watermark",
                        model.options().watermark().map(Model.Watermark::column).stream()
                                .toList()));
        requireColumns(
                given,
                Map.of(
                        "order_by",
                        model.rules().orderBy(),
                        "time_column",
                        model.options().timeColumn().stream().toList()));
        Optional<Relation> output = problems.size() > before
                ? Optional.of(query.get().only(given.data()::has))
                        .filter(any -> !given.data().columns().isEmpty())
                : attempt(start, () -> resolved.output(query.get(), slice, List.of(), Instant.EPOCH));
        if (problems.size() == before && model.rules().deleteWhen().isPresent()) {
            attempt(
                    model.placeOf("delete_when"),
                    () -> binder.session().prepare(output.orElseThrow().select()));
        }
        Optional<Schema> stored = output.map(rows -> rows.schema().plus(resolved.systemColumns()));
        stored.ifPresent(columns -> bindChecks(Relation.empty(columns)));
        return stored;
    }

    /** @param rows with the columns of a delivery's files */
    void ofSource(Source source, Relation rows) {
        requireColumns(
                withSlice(rows).schema(),
                Map.of(
                        "key",
                        source.rules().key(),
                        "order_by",
                        source.rules().orderBy(),
                        "cluster_by",
                        source.rules().clusterBy(),
                        "event_time",
                        source.eventTime().stream().toList()));
        source.rules()
                .deleteWhen()
                .ifPresent(condition -> attempt(
                        source.placeOf("delete_when"),
                        () -> binder.session()
                                .prepare(withSlice(rows)
                                        .where(Sql.group(condition))
                                        .select())));
        if (attempt(source.placeOf("expect"), () -> binder.over(inputs)).isPresent()) {
            bindChecks(rows);
        }
    }

    private void requireColumns(Schema schema, Map<String, List<String>> settings) {
        new TreeMap<>(settings)
                .forEach((setting, columns) -> columns.stream()
                        .filter(column -> !schema.has(column))
                        .forEach(column -> problems.add(new Problem(
                                table.name(),
                                table.placeOf(setting),
                                "There is no column %s, which %s names.%s"
                                        .formatted(
                                                column,
                                                setting,
                                                Words.suggestOrList(
                                                        column, schema.data().names()))))));
    }

    private void bindChecks(Relation rows) {
        CheckQueries queries = new CheckQueries(binder);
        queries.showOwnRows(() -> withSlice(rows));
        table.rules()
                .checks()
                .forEach(check -> require(check.condition().place(), () -> queries.bind(check, withSlice(rows))));
    }
}
