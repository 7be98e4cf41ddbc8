package dev.varve.project.model;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.project.Cadence;
import dev.varve.project.DeclaredKind;
import dev.varve.project.Expectation;
import dev.varve.project.Globals;
import dev.varve.project.Macro;
import dev.varve.project.Model;
import dev.varve.project.ModelQuery;
import dev.varve.project.ModelReads;
import dev.varve.project.PythonCode;
import dev.varve.project.ReadWindow;
import dev.varve.project.SourceFormat;
import dev.varve.project.TableRules;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Recipe;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.OrderDependence;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.SliceLayout;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Turns a resolved model into the recipe that its receipts refer to, and back, so that a slice can be computed again after its project has
 * changed. This is a stored format.
 */
public final class RecipeCodec {
    private static final String HISTORY = "history";
    private static final String VALID_FROM = "valid_from";
    private static final String VALID_TO = "valid_to";
    private static final String LOCK = "lock file";
    private static final String FILE = "file";
    private static final String VIEW = "view ";

    private static final String MACRO = "macro ";
    private static final String TYPES = "types";
    private static final String PREVIOUS = "previous";

    private RecipeCodec() {}

    /**
     * Writes the recipe. Settings that only decide which slices exist, or for how long, are left out. So is any setting at its default, so
     * that adding a setting changes no hash.
     */
    static Recipe write(
            Model model,
            List<Input> inputs,
            Optional<PreviousSlice> previous,
            Globals globals,
            ZoneId zone,
            Set<String> names) {
        Map<String, String> parts = new HashMap<>();
        parts.put(Recipe.QUERY, model.query().sql().text().stripTrailing());
        model.reads()
                .views()
                .forEach(view ->
                        parts.put(VIEW + view.name(), view.query().sql().text().stripTrailing()));
        inputs.forEach(input -> parts.put(
                "input " + input.table(),
                input.recipePart(model.reads().onlyChecked().contains(input.table()))));
        globals.variables().forEach((name, literal) -> parts.put(Recipe.VARIABLE + name, literal));
        globals.macros()
                .forEach((name, macro) ->
                        parts.put(MACRO + name, macro.definition().text()));
        previous.ifPresent(any -> parts.put(PREVIOUS, "true"));
        parts.put(
                TYPES,
                model.options().types().columns().stream()
                        .map(Column::toString)
                        .sorted()
                        .collect(joining(", ")));
        // An input without slices reads the same with latest as without.
        inputs.stream()
                .filter(input -> input.isSliced() || !model.reads().isLatest(input.table()))
                .map(Input::table)
                .forEach(table -> parts.put(
                        "read " + table, Objects.toString(model.reads().read().get(table), "")));
        parts.put(Recipe.ENGINE, model.dialect() == SqlDialect.DUCKDB ? "" : Words.of(model.dialect()));
        parts.put("kind", Words.of(model.kind()));
        parts.put("grain", model.grain().key());
        parts.put("timezone", zone.getId());
        parts.put("key", Sql.names(model.rules().key()));
        parts.put("order_by", Sql.names(model.rules().orderBy()));
        parts.put("delete_when", model.rules().deleteWhen().orElse(""));
        parts.put("expect", model.rules().hashedChecks());
        parts.put("follows", model.reads().follows().map(TableName::toString).orElse(""));
        parts.put("time_column", model.options().timeColumn().orElse(""));
        parts.put("partition_by", Sql.names(model.options().partitionBy()));
        // An scd2 stores the gaps between its slices.
        parts.put(
                "sparse",
                model.layout() == SliceLayout.HISTORY && model.schedule().sparse() ? "true" : "");
        parts.put(
                "watermark",
                model.options().watermark().map(Model.Watermark::column).orElse(""));
        parts.put(
                "system columns",
                names.stream().filter(SystemColumns::includes).sorted().collect(joining(" ")));
        model.options()
                .history()
                .ifPresent(history -> parts.putAll(Map.of(
                        HISTORY,
                        history.rows().sql().text().strip(),
                        VALID_FROM,
                        history.validFrom(),
                        VALID_TO,
                        history.validTo())));
        model.query().python().ifPresent(code -> {
            parts.put(Recipe.CODE, code.text());
            parts.put(LOCK, code.lock());
            // An empty module is a file all the same.
            code.modules().forEach((file, text) -> parts.put(Recipe.MODULE + file, text.isEmpty() ? "\n" : text));
        });
        parts.values().removeIf(String::isEmpty);
        return Recipe.of(parts, details(model, inputs, previous));
    }

    private static ObjectNode details(Model model, List<Input> inputs, Optional<PreviousSlice> previous) {
        ObjectNode details = write(model.rules(), Json.object());
        write(model.options().types(), TYPES, details);
        model.query().python().ifPresent(code -> details.put(FILE, code.file()));
        new TreeSet<>(model.reads().onlyChecked())
                .forEach(table -> details.withArrayProperty("onlyChecked").add(table.toString()));
        previous.ifPresent(own -> details.set(PREVIOUS, own.input().used().toJson()));
        model.reads()
                .views()
                .forEach(view ->
                        details.withArrayProperty("views").add(view.name().toString()));
        inputs.forEach(input -> write(
                input,
                model.reads().by(input.table()),
                details.withArrayProperty("inputs").addObject()));
        ObjectNode uses = details.putObject(Recipe.USES);
        inputs.forEach(input -> uses.set(input.table().toString(), input.used().toJson()));
        return details;
    }

    private static ObjectNode write(TableRules rules, ObjectNode json) {
        rules.key().forEach(json.putArray("key")::add);
        rules.orderBy().forEach(json.putArray("orderBy")::add);
        new TreeSet<>(rules.alphabetical())
                .forEach(column -> json.withArrayProperty("alphabetical").add(column));
        rules.deleteWhen().ifPresent(condition -> json.put("deleteWhen", condition));
        rules.checks()
                .forEach(each -> json.withArrayProperty("expect")
                        .addObject()
                        .put("name", each.name())
                        .put("check", each.condition().sql().text())
                        .put("else", each.action().name()));
        return json;
    }

    private static void write(Input input, Optional<String> by, ObjectNode json) {
        write(input.rules(), json)
                .put("table", input.table().toString())
                .put("nature", input.semantics().name());
        by.ifPresent(column -> json.put("by", column));
        input.loaded().flatMap(Input.Loaded::eventTime).ifPresent(column -> json.put("eventTime", column));
        input.loaded().flatMap(Input.Loaded::format).ifPresent(format -> json.put("format", format.name()));
        input.loaded().filter(Input.Loaded::inBatches).ifPresent(any -> json.put("batches", true));
        write(input.declared(), "declared", json);
    }

    private static void write(Schema columns, String field, ObjectNode json) {
        columns.columns()
                .forEach(column -> json.withObjectProperty(field)
                        .put(column.name(), column.type().toString()));
    }

    private static Schema schema(JsonNode json) {
        return new Schema(Json.texts(json).entrySet().stream()
                .map(column -> new Column(column.getKey(), ColumnType.parse(column.getValue())))
                .toList());
    }

    /** Restores enough of a model to compute a slice from its receipt. */
    public static ResolvedModel read(TableName name, Recipe recipe) {
        Function<String, Optional<String>> part =
                label -> Optional.ofNullable(recipe.parts().get(label));
        Function<String, String> constant =
                label -> part.apply(label).orElseThrow().toUpperCase(Locale.ROOT);
        JsonNode details = recipe.details();
        List<Input> inputs = inputs(recipe);
        List<Model> views = Json.list(
                details.path("views"),
                view -> view(
                        TableName.parse(view.asText()),
                        new SqlText(part.apply(VIEW + view.asText()).orElseThrow(), recipe.dialect())));
        ModelReads reads = new ModelReads(
                inputs.stream().map(Input::table).toList(),
                Set.copyOf(Json.list(details.path("onlyChecked"), table -> TableName.parse(table.asText()))),
                views,
                windows(recipe),
                Set.of(),
                part.apply("follows").map(TableName::parse),
                details.has(PREVIOUS),
                part.apply(Recipe.CODE).isPresent() || recipe.sql().anyMatch(OrderDependence::in)
                        ? ModelReads.RowOrder.USED
                        : ModelReads.RowOrder.IGNORED);
        Model model = new Model(
                name,
                DeclaredKind.valueOf(constant.apply("kind")),
                query(name, recipe),
                new Model.Schedule(
                        Grain.stored(part.apply("grain").orElseThrow()),
                        Optional.empty(),
                        part.apply("sparse").isPresent(),
                        Optional.empty()),
                rules(details, checks(name, recipe)),
                reads,
                new Model.Options(
                        part.apply("time_column"),
                        List.of(),
                        Optional.empty(),
                        schema(details.path(TYPES)),
                        part.apply(HISTORY)
                                .map(rows -> new Model.History(
                                        ModelQuery.recorded(name, new SqlText(rows, recipe.dialect())),
                                        part.apply(VALID_FROM).orElseThrow(),
                                        part.apply(VALID_TO).orElseThrow()))));
        ZoneId zone = ZoneId.of(part.apply("timezone").orElseThrow());
        return new ResolvedModel(
                model,
                ModelKind.of(model, zone),
                inputs,
                details.optional(PREVIOUS)
                        .map(uses -> new PreviousSlice(
                                PreviousSlice.asInput(model).using(UsedColumns.fromJson(uses)), zone)),
                globals(recipe),
                zone,
                recipe,
                Set.of(part.apply("system columns").orElse("").split(" ", -1)));
    }

    private static ModelQuery query(TableName name, Recipe recipe) {
        Map<String, String> parts = recipe.parts();
        ModelQuery query =
                ModelQuery.recorded(name, new SqlText(requireNonNull(parts.get(Recipe.QUERY)), recipe.dialect()));
        return Optional.ofNullable(parts.get(Recipe.CODE))
                .map(text -> query.running(new PythonCode(
                        recipe.details().path(FILE).asText(),
                        text,
                        parts.entrySet().stream()
                                .filter(part -> part.getKey().startsWith(Recipe.MODULE))
                                .collect(toMap(
                                        part -> part.getKey().substring(Recipe.MODULE.length()), Map.Entry::getValue)),
                        parts.getOrDefault(LOCK, ""))))
                .orElse(query);
    }

    /** Returns the entries of {@code read} that have a say in the range. What the others show is in each stamp. */
    private static Map<TableName, ReadWindow> windows(Recipe recipe) {
        Map<TableName, ReadWindow> windows = new HashMap<>();
        ReadWindow latest = new ReadWindow.Latest();
        for (JsonNode input : recipe.details().path("inputs")) {
            TableName table = TableName.parse(input.path("table").asText());
            if (input.has("by")) {
                windows.put(table, new ReadWindow.By(input.path("by").asText()));
            } else if (latest.toString().equals(recipe.parts().get("read " + table))) {
                windows.put(table, latest);
            }
        }
        return windows;
    }

    /** Returns the inputs, with the settings that they had when the recipe was last stored. */
    public static List<Input> inputs(Recipe recipe) {
        return Json.list(
                recipe.details().path("inputs"),
                json -> input(json)
                        .using(UsedColumns.fromJson(recipe.details()
                                .path(Recipe.USES)
                                .path(json.path("table").asText()))));
    }

    private static Globals globals(Recipe recipe) {
        Map<String, String> variables = new TreeMap<>();
        Map<String, Macro> macros = new TreeMap<>();
        recipe.parts().forEach((label, text) -> {
            String name = label.substring(label.indexOf(' ') + 1);
            if (label.startsWith(Recipe.VARIABLE)) {
                variables.put(name, text);
            } else if (label.startsWith(MACRO)) {
                macros.put(name, Macro.recorded(name, new SqlText(text)));
            }
        });
        return new Globals(variables, macros);
    }

    /** Leaves out the checks that only warn. They change no row, and the recipe need not have what they use. */
    private static List<Expectation> checks(TableName name, Recipe recipe) {
        return recipe.details()
                .path("expect")
                .valueStream()
                .<Expectation>map(each -> new Expectation.Check(
                        each.path("name").asText(),
                        ModelQuery.recorded(name, new SqlText(each.path("check").asText(), recipe.dialect())),
                        each.path("check").asText(),
                        Expectation.Action.valueOf(each.path("else").asText())))
                .filter(check -> check.action() != Expectation.Action.WARN)
                .toList();
    }

    private static Model view(TableName name, SqlText sql) {
        return new Model(
                name,
                DeclaredKind.VIEW,
                ModelQuery.recorded(name, sql),
                Model.Schedule.of(Grain.WHOLE),
                TableRules.NONE,
                ModelReads.NONE,
                Model.Options.NONE);
    }

    /** The value of {@code $today} with which a table was last built, if its recipe uses it. */
    public static Optional<LocalDate> lastDate(TableState table) {
        return table.receipts().values().stream()
                .max(Comparator.comparing(Receipt::version))
                .flatMap(Receipt::recipe)
                .map(table.recipes()::get)
                .flatMap(RecipeCodec::today);
    }

    private static Optional<LocalDate> today(Recipe recipe) {
        return Optional.ofNullable(recipe.parts().get(Recipe.TODAY))
                .map(literal ->
                        LocalDate.parse(literal.substring(literal.indexOf('\'') + 1, literal.lastIndexOf('\''))));
    }

    /** Returns whether an scd2's rows may begin before its first slice. */
    public static boolean hasEarlierHistory(TableState table) {
        return table.recipes().values().stream()
                .anyMatch(recipe -> recipe.parts().containsKey(HISTORY));
    }

    /** Returns whether a variable or a macro is part of the recipe. */
    public static boolean hasGlobals(Recipe recipe) {
        return recipe.parts().keySet().stream()
                .anyMatch(label -> label.startsWith(Recipe.VARIABLE) || label.startsWith(MACRO));
    }

    /** Returns whether a part of this label can decide which slices a model has, or what they read. */
    public static boolean shapesRange(String label) {
        return label.matches("(input|read) .*|kind|grain|timezone|follows");
    }

    private static Input input(JsonNode json) {
        Input.Loaded loaded = new Input.Loaded(
                Json.optional(json, "eventTime", text -> text),
                Json.optional(json, "format", SourceFormat::valueOf),
                Optional.empty(),
                Cadence.UNSTATED,
                json.has("batches"),
                false);

        return new Input(
                TableName.parse(json.path("table").asText()),
                Input.Semantics.valueOf(json.path("nature").asText()),
                rules(json, List.of()),
                Optional.of(loaded),
                false,
                schema(json.path("declared")));
    }

    private static TableRules rules(JsonNode json, List<Expectation> expect) {
        return TableRules.ofRows(
                        Json.list(json.path("key"), JsonNode::asText),
                        Json.list(json.path("orderBy"), JsonNode::asText),
                        Json.optional(json, "deleteWhen", text -> text),
                        expect)
                .withAlphabetical(Set.copyOf(Json.list(json.path("alphabetical"), JsonNode::asText)));
    }
}
