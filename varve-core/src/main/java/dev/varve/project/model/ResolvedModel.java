package dev.varve.project.model;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.varve.project.Expectation;
import dev.varve.project.Globals;
import dev.varve.project.Model;
import dev.varve.project.ModelQuery;
import dev.varve.project.ModelReads;
import dev.varve.project.Project;
import dev.varve.project.ReadWindow;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A model, with all that its project adds to it: how its inputs read, its views, and the time zone.
 *
 * @param globals the variables and macros that its query, its views and its checks use
 */
public record ResolvedModel(
        Model model,
        ModelKind kind,
        List<Input> inputs,
        Optional<PreviousSlice> previous,
        Globals globals,
        ZoneId zone,
        Recipe recipe,
        Set<String> names) {
    public static ResolvedModel of(Project project, Model model) {
        ZoneId zone = project.zone();
        Set<String> names =
                readers(model).flatMap(query -> query.names().stream()).collect(toSet());
        ModelKind kind = ModelKind.of(model, zone);
        Set<ColumnUse> uses =
                new HashSet<>(ColumnFlow.of(model, (table, column) -> false).everything());
        lookups(model).forEach(check -> uses.addAll(ColumnFlow.usedBy(check, model)));
        List<Input> inputs = model.reads().inputs().stream()
                .map(table -> Input.of(project, table))
                .map(input -> input.using(UsedColumns.of(
                                input,
                                uses,
                                names,
                                mode(model, kind, input, zone),
                                model.reads().by(input.table()))
                        .withSequence(model.reads().rowOrder() != ModelReads.RowOrder.IGNORED)))
                .toList();
        Optional<PreviousSlice> previous = Optional.empty();
        if (model.reads().previous()) {
            Input own = PreviousSlice.asInput(model);
            previous = Optional.of(new PreviousSlice(
                    own.using(UsedColumns.of(own, uses, names, Window.Mode.AS_OF, Optional.empty())), zone));
        }
        Globals counted = globals(project, model, Expectation.Check::counts);
        return new ResolvedModel(
                model,
                kind,
                inputs,
                previous,
                globals(project, model, any -> true),
                zone,
                RecipeCodec.write(model, inputs, previous, counted, zone, names),
                names);
    }

    private static Stream<ModelQuery> lookups(Model model) {
        return model.statements()
                .skip(1)
                .filter(statement -> !statement.references().isEmpty());
    }

    /** All of a model's SQL that can read a table. */
    private static Stream<ModelQuery> readers(Model model) {
        return Stream.concat(
                Stream.concat(Stream.of(model), model.reads().views().stream()).map(Model::query), lookups(model));
    }

    private static Globals globals(Project project, Model model, Predicate<Expectation.Check> checks) {
        return project.globals()
                .usedBy(Stream.concat(
                                readers(model),
                                model.rules().checks().stream().filter(checks).map(Expectation.Check::condition))
                        .map(ModelQuery::sql)
                        .toList());
    }

    public TableName name() {
        return model.name();
    }

    public Input input(TableName table) {
        return inputs.stream()
                .filter(input -> input.table().equals(table))
                .findFirst()
                .orElseThrow();
    }

    /** The inputs that the query itself reads. */
    public List<Input> queriedInputs() {
        return inputs.stream()
                .filter(input -> !model.reads().onlyChecked().contains(input.table()))
                .toList();
    }

    /** Returns whether a check's outcome for one row can change with other rows of this input, or of the model. */
    public boolean checksRowsAgainst(TableName input) {
        Set<TableName> names = Stream.concat(
                        Stream.of(input),
                        model.reads().views().stream()
                                .filter(view -> view.reads().inputs().contains(input))
                                .map(Model::name))
                .collect(toSet());
        return model.rules().checks().stream()
                .anyMatch(check -> check.comparesRowsOf(name())
                        || !Collections.disjoint(
                                names, check.condition().references().keySet()));
    }

    /** What a slice reads of an input. */
    public Window window(Input input, Slice slice) {
        return window(model, kind, input, slice, zone);
    }

    private static Window window(Model model, ModelKind kind, Input input, Slice slice, ZoneId zone) {
        ReadWindow read = model.reads().read().get(input.table());
        if (read == null) {
            return kind.window(input, slice, zone);
        }
        if (read instanceof ReadWindow.Latest) {
            return input.isSliced() ? Window.LATEST : kind.window(input, slice, zone);
        }
        Window.Mode mode = read instanceof ReadWindow.By
                ? Window.Mode.BY
                : input.hasEvents() ? Window.Mode.EVENTS : Window.Mode.STORED;
        return new Window(mode, read.from(slice, zone), read.until(slice, zone));
    }

    /** The mode of every slice's window on an input. */
    public Window.Mode mode(Input input) {
        return mode(model, kind, input, zone);
    }

    private static Window.Mode mode(Model model, ModelKind kind, Input input, ZoneId zone) {
        return window(model, kind, input, model.grain().at(Instant.EPOCH, zone), zone)
                .mode();
    }

    /**
     * Returns the input's columns whose mere presence can change the query's result. Receipts store a digest of these. A column that the input has gained gets a stricter test, since the query was written without it.
     */
    public List<Column> sensitiveColumns(TableName table, Schema input, Set<String> added) {
        return input.columns().stream()
                .filter(column -> added.contains(column.name())
                        ? noticesNew(table, column.name())
                        : outlines().anyMatch(query -> query.dependsOn(column.name())))
                .sorted(Comparator.comparing(Column::name))
                .toList();
    }

    /** A name that can reach the input, even through a subquery's star, meant something else until the input had such a column. */
    private boolean noticesNew(TableName table, String column) {
        return input(table).used().named().contains(column.toLowerCase(Locale.ROOT))
                || outlines().anyMatch(query -> query.dependsOnNew(column));
    }

    private Stream<QueryOutline.Select> outlines() {
        return readers(model).map(ModelQuery::outline);
    }

    /** The model, and the views that it reads. */
    public Stream<Model> queries() {
        return Stream.concat(Stream.of(model), model.reads().views().stream());
    }

    /** Returns whether the query sees an input's column. */
    public boolean sees(String column) {
        return !SystemColumns.includes(column) || names.contains(column);
    }

    /** Literals for {@code $slice}, {@code $start} and {@code $end}. */
    public Map<String, String> parameters(Slice slice) {
        return parameters(slice, zone);
    }

    public static Map<String, String> parameters(Slice slice, ZoneId zone) {
        return slice.isWhole()
                ? Map.of()
                : Map.of(
                        "slice",
                        Sql.literal(slice),
                        "start",
                        Sql.literal(slice.start(zone)),
                        "end",
                        Sql.literal(slice.end(zone)));
    }

    /** The columns that follow the query's in a slice's files. */
    public List<Column> systemColumns() {
        return model.tableGrain() == Grain.WHOLE
                ? List.of(SystemColumns.INSERTED_AT)
                : List.of(SystemColumns.INSERTED_AT, SystemColumns.SOURCES);
    }

    /** The query's rows as the table stores them. */
    public Relation output(Relation query, Slice slice, List<InputStamp> read, Instant now) {
        Relation rows = data(query, slice).with(SystemColumns.INSERTED_AT, Sql.literal(now));
        return model.tableGrain() == Grain.WHOLE
                ? rows
                : rows.with(
                        SystemColumns.SOURCES,
                        read.stream().map(ResolvedModel::source).collect(joining(", ", "list_value(", ")")));
    }

    /** The query's own rows and columns that a slice stores. */
    public Relation data(Relation query, Slice slice) {
        Relation kept = kind.rowsOfSlice(query, slice);
        Schema data = kept.schema().data();
        if (data.columns().isEmpty()) {
            throw new Failure("The query gives only system columns, which the output loses. Rename one with AS.");
        }
        return kept.only(data::has).storable();
    }

    /** An expression for a list that has the {@code _sources} of each of several slices. It is one text, since a literal for each takes long to parse. */
    public static String sourcesOfEach(List<List<InputStamp>> slices) {
        ArrayNode all = Json.array();
        for (List<InputStamp> read : slices) {
            ArrayNode sources = all.addArray();
            read.forEach(stamp -> sources.addObject()
                    .put("source", stamp.table().toString())
                    .put("slice", stamp.newest().map(Slice::label).orElse(null))
                    .put(
                            "version",
                            stamp.newest().map(any -> stamp.newestVersion()).orElse(null)));
        }
        return Sql.cast(
                "CAST(" + Sql.text(all.toString()) + " AS JSON)", new ColumnType.Array(SystemColumns.SOURCES.type()));
    }

    private static String source(InputStamp stamp) {
        return "row(%s, %s, %s)"
                .formatted(
                        Sql.text(stamp.table().toString()),
                        Sql.literal(stamp.newest().map(Slice::label).orElse(null), Scalar.STRING),
                        Sql.literal(
                                stamp.newest().isPresent() ? String.valueOf(stamp.newestVersion()) : null,
                                Scalar.LONG));
    }
}
