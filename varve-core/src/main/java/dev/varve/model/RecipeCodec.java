package dev.varve.model;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.project.DeclaredKind;
import dev.varve.project.Expectation;
import dev.varve.project.IntakeSettings;
import dev.varve.project.Model;
import dev.varve.project.ModelQuery;
import dev.varve.project.ModelReads;
import dev.varve.project.TableRules;
import dev.varve.receipt.Recipe;
import dev.varve.schema.Column;
import dev.varve.schema.ColumnType;
import dev.varve.schema.Schema;
import dev.varve.schema.SystemColumns;
import dev.varve.schema.TableName;
import dev.varve.sql.Sql;
import dev.varve.sql.SqlDialect;
import dev.varve.sql.SqlText;
import dev.varve.text.Json;
import dev.varve.text.Words;
import dev.varve.time.Grain;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Turns a resolved model into the recipe that its receipts refer to, and back, so that a slice can be computed again after its project has
 * changed. This is a stored format.
 */
public final class RecipeCodec {
    public static final String QUERY = "query";
    private static final String VIEW = "view ";

    private RecipeCodec() {}

    /**
     * Writes the recipe. Settings that only decide which slices exist, or for how long, are left out. So is any setting at its default, so
     * that adding a setting changes no hash.
     */
    static Recipe write(Model model, List<Input> inputs, ZoneId zone, Set<String> names) {
        Map<String, String> parts = new HashMap<>();
        parts.put(QUERY, model.query().sql().text().stripTrailing());
        model.reads()
                .views()
                .forEach(view ->
                        parts.put(VIEW + view.name(), view.query().sql().text().stripTrailing()));
        inputs.forEach(input -> parts.put("input " + input.table(), input.recipePart()));
        model.reads().read().forEach((table, read) -> parts.put("read " + table, read.toString()));
        parts.put(Recipe.ENGINE, model.dialect() == SqlDialect.DUCKDB ? "" : Words.of(model.dialect()));
        parts.put("kind", Words.of(model.kind()));
        parts.put("grain", Words.of(model.grain()));
        parts.put("timezone", zone.getId());
        parts.put("key", Sql.names(model.rules().key()));
        parts.put("order_by", Sql.names(model.rules().orderBy()));
        parts.put("delete_when", model.rules().deleteWhen().orElse(""));
        parts.put("expect", model.rules().filteringExpectations());
        parts.put("follows", model.reads().follows().map(TableName::toString).orElse(""));
        parts.put("time_column", model.options().timeColumn().orElse(""));
        parts.put("partition_by", Sql.names(model.options().partitionBy()));
        // An scd2 stores the gaps between its slices.
        parts.put(
                "sparse",
                ModelKind.of(model, zone).foldsSlices() && model.schedule().sparse() ? "true" : "");
        parts.put(
                "watermark",
                model.options().watermark().map(Model.Watermark::column).orElse(""));
        parts.put(
                "system columns",
                names.stream().filter(SystemColumns::includes).sorted().collect(joining(" ")));
        parts.values().removeIf(String::isEmpty);
        ObjectNode details = write(model.rules(), Json.object());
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
        return Recipe.of(parts, details);
    }

    private static ObjectNode write(TableRules rules, ObjectNode json) {
        rules.key().forEach(json.putArray("key")::add);
        rules.orderBy().forEach(json.putArray("orderBy")::add);
        rules.deleteWhen().ifPresent(condition -> json.put("deleteWhen", condition));
        rules.expect()
                .forEach(each -> json.withArrayProperty("expect")
                        .addObject()
                        .put("name", each.name())
                        .put("check", each.check())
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
        input.declared()
                .columns()
                .forEach(column -> json.withObjectProperty("declared")
                        .put(column.name(), column.type().toString()));
    }

    /** Restores enough of a model to compute a slice from its receipt. */
    public static ResolvedModel read(TableName name, Recipe recipe) {
        Function<String, Optional<String>> part =
                label -> Optional.ofNullable(recipe.parts().get(label));
        Function<String, String> constant =
                label -> part.apply(label).orElseThrow().toUpperCase(Locale.ROOT);
        JsonNode details = recipe.details();
        List<Input> inputs = Json.list(
                details.path("inputs"),
                json -> input(json)
                        .using(UsedColumns.fromJson(details.path(Recipe.USES)
                                .path(json.path("table").asText()))));
        Map<TableName, ModelReads.Read> by = details.path("inputs")
                .valueStream()
                .filter(input -> input.has("by"))
                .collect(toMap(
                        input -> TableName.parse(input.path("table").asText()),
                        input -> new ModelReads.By(input.path("by").asText())));
        List<Model> views = Json.list(
                details.path("views"),
                view -> view(
                        TableName.parse(view.asText()),
                        new SqlText(part.apply(VIEW + view.asText()).orElseThrow(), recipe.dialect())));
        ModelReads reads = new ModelReads(
                inputs.stream().map(Input::table).toList(),
                views,
                by,
                Set.of(),
                part.apply("follows").map(TableName::parse));
        Model model = new Model(
                name,
                DeclaredKind.valueOf(constant.apply("kind")),
                ModelQuery.recorded(name, new SqlText(part.apply(QUERY).orElseThrow(), recipe.dialect())),
                Model.Schedule.of(Grain.valueOf(constant.apply("grain"))),
                rules(details),
                reads,
                new Model.Options(part.apply("time_column"), List.of(), Optional.empty()));
        ZoneId zone = ZoneId.of(part.apply("timezone").orElseThrow());
        return new ResolvedModel(
                model,
                ModelKind.of(model, zone),
                inputs,
                zone,
                recipe,
                Set.of(part.apply("system columns").orElse("").split(" ", -1)));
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

    /** Returns whether a part of this label can decide which slices a model has, or what they read. */
    public static boolean shapesRange(String label) {
        return label.matches("(input|read) .*|kind|grain|timezone|follows");
    }

    private static Input input(JsonNode json) {
        Input.Loaded loaded = new Input.Loaded(
                Json.optional(json, "eventTime", text -> text),
                Json.optional(json, "format", IntakeSettings.Format::valueOf),
                Optional.empty());
        Schema declared = new Schema(Json.texts(json.path("declared")).entrySet().stream()
                .map(column -> new Column(column.getKey(), ColumnType.parse(column.getValue())))
                .toList());
        return new Input(
                TableName.parse(json.path("table").asText()),
                Input.Semantics.valueOf(json.path("nature").asText()),
                rules(json),
                Optional.of(loaded),
                false,
                declared);
    }

    private static TableRules rules(JsonNode json) {
        return new TableRules(
                Json.list(json.path("key"), JsonNode::asText),
                Json.list(json.path("orderBy"), JsonNode::asText),
                Json.optional(json, "deleteWhen", text -> text),
                Json.list(
                        json.path("expect"),
                        each -> new Expectation(
                                each.path("name").asText(),
                                each.path("check").asText(),
                                Expectation.Action.valueOf(each.path("else").asText()))),
                Optional.empty(),
                List.of(),
                false,
                "");
    }
}
