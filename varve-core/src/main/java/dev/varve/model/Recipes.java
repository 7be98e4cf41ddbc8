package dev.varve.model;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.project.Expectation;
import dev.varve.project.Intake;
import dev.varve.project.Model;
import dev.varve.project.Reads;
import dev.varve.project.Rules;
import dev.varve.value.Column;
import dev.varve.value.ColumnType;
import dev.varve.value.Grain;
import dev.varve.value.Json;
import dev.varve.value.Recipe;
import dev.varve.value.Schema;
import dev.varve.value.Sql;
import dev.varve.value.SqlDialect;
import dev.varve.value.SqlText;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Turns a blueprint into the recipe that its receipts refer to, and back, so that a slice can be computed again when its
 * project has long changed. This is a stored format.
 */
public final class Recipes {
    private static final String QUERY = "query";
    private static final String VIEW = "view ";

    private Recipes() {}

    /** Settings that only decide which slices exist, or for how long, are left out. So is any at its default, so that a new setting changes no hash. */
    static Recipe write(Model model, List<Input> inputs, ZoneId zone, Set<String> names) {
        Map<String, String> parts = new HashMap<>();
        parts.put(QUERY, model.query().text().stripTrailing());
        model.reads()
                .views()
                .forEach(view ->
                        parts.put(VIEW + view.name(), view.query().text().stripTrailing()));
        inputs.forEach(input -> parts.put("input " + input.table(), input.meaning()));
        model.reads().read().forEach((table, read) -> parts.put("read " + table, read.toString()));
        parts.put(Recipe.ENGINE, model.dialect() == SqlDialect.DUCKDB ? "" : Words.of(model.dialect()));
        parts.put("kind", Words.of(model.kind()));
        parts.put("grain", Words.of(model.grain()));
        parts.put("timezone", zone.getId());
        parts.put("key", Sql.names(model.rules().key()));
        parts.put("order_by", Sql.names(model.rules().orderBy()));
        parts.put("delete_when", model.rules().deleteWhen().orElse(""));
        parts.put("expect", model.rules().binding());
        parts.put("follows", model.reads().follows().map(TableName::toString).orElse(""));
        parts.put("time_column", model.timeColumn().orElse(""));
        parts.put("partition_by", Sql.names(model.partitionBy()));
        // An scd2 stores the gaps between its slices.
        parts.put("sparse", model.kind() == Model.Kind.SCD2 && model.schedule().sparse() ? "true" : "");
        parts.put("watermark", model.watermark().map(Model.Watermark::column).orElse(""));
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
        return Recipe.of(parts, details);
    }

    private static ObjectNode write(Rules rules, ObjectNode json) {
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
                .put("nature", input.nature().name());
        by.ifPresent(column -> json.put("by", column));
        input.loaded().flatMap(Input.Loaded::eventTime).ifPresent(column -> json.put("eventTime", column));
        input.loaded().flatMap(Input.Loaded::format).ifPresent(format -> json.put("format", format.name()));
        input.declared()
                .columns()
                .forEach(column -> json.withObjectProperty("declared")
                        .put(column.name(), column.type().toString()));
    }

    /** Enough of the blueprint to compute a slice from its receipt's stamps. */
    public static Blueprint read(TableName name, Recipe recipe) {
        Function<String, Optional<String>> part =
                label -> Optional.ofNullable(recipe.parts().get(label));
        Function<String, String> constant =
                label -> part.apply(label).orElseThrow().toUpperCase(Locale.ROOT);
        JsonNode details = recipe.details();
        List<Input> inputs = Json.list(details.path("inputs"), Recipes::input);
        Map<TableName, Reads.Read> by = details.path("inputs")
                .valueStream()
                .filter(input -> input.has("by"))
                .collect(toMap(
                        input -> TableName.parse(input.path("table").asText()),
                        input -> new Reads.By(input.path("by").asText())));
        List<Model> views = Json.list(
                details.path("views"),
                view -> Model.remembered(
                        TableName.parse(view.asText()),
                        Model.Kind.VIEW,
                        Grain.WHOLE,
                        new SqlText(part.apply(VIEW + view.asText()).orElseThrow(), recipe.dialect()),
                        Rules.NONE,
                        Reads.NONE,
                        Optional.empty()));
        Reads reads = new Reads(
                inputs.stream().map(Input::table).toList(),
                views,
                by,
                Set.of(),
                part.apply("follows").map(TableName::parse));
        Model model = Model.remembered(
                name,
                Model.Kind.valueOf(constant.apply("kind")),
                Grain.valueOf(constant.apply("grain")),
                new SqlText(part.apply(QUERY).orElseThrow(), recipe.dialect()),
                rules(details),
                reads,
                part.apply("time_column"));
        ZoneId zone = ZoneId.of(part.apply("timezone").orElseThrow());
        return new Blueprint(
                model,
                Kind.of(model, zone),
                inputs,
                zone,
                recipe,
                Set.of(part.apply("system columns").orElse("").split(" ", -1)));
    }

    /** Whether a part of this label can decide which slices a model has, or what they read. */
    public static boolean shapesRange(String label) {
        return label.matches("(input|read) .*|kind|grain|timezone|follows");
    }

    private static Input input(JsonNode json) {
        Input.Loaded loaded = new Input.Loaded(
                Json.optional(json, "eventTime", text -> text),
                Json.optional(json, "format", Intake.Format::valueOf),
                Optional.empty());
        Schema declared = new Schema(Json.texts(json.path("declared")).entrySet().stream()
                .map(column -> new Column(column.getKey(), ColumnType.parse(column.getValue())))
                .toList());
        return new Input(
                TableName.parse(json.path("table").asText()),
                Input.Nature.valueOf(json.path("nature").asText()),
                rules(json),
                Optional.of(loaded),
                false,
                declared);
    }

    private static Rules rules(JsonNode json) {
        return new Rules(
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
