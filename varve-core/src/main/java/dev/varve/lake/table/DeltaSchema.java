package dev.varve.lake.table;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.lake.parquet.Scan;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.text.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** A schema as the protocol's {@code schemaString}. */
final class DeltaSchema {
    private static final String ZONELESS = "varve.zoneless";

    /** Marks a comment as Varve's, so that it goes with its description, while those of other tools stay. */
    private static final String DESCRIBED = "varve.described";

    private static final String COMMENT = "comment";

    private DeltaSchema() {}

    /** @param previous the table's schema so far, or empty. What other tools have noted on its columns and fields is kept */
    static String write(TableMetadata table, String previous) {
        ObjectNode struct = struct(table.schema(), Json.parse(previous.isEmpty() ? "{}" : previous));
        for (JsonNode field : struct.path("fields")) {
            ObjectNode metadata = field.withObjectProperty("metadata");
            String comment = table.comments().get(field.path("name").asText());
            if (comment != null) {
                metadata.put(COMMENT, comment).put(DESCRIBED, true);
            } else if (metadata.has(DESCRIBED)) {
                metadata.remove(List.of(COMMENT, DESCRIBED));
            }
        }
        return struct.toString();
    }

    static Map<String, String> comments(String json) {
        return !json.contains(DESCRIBED)
                ? Map.of()
                : Json.parse(json)
                        .path("fields")
                        .valueStream()
                        .filter(field -> field.path("metadata").has(DESCRIBED))
                        .collect(toMap(
                                field -> field.path("name").asText(),
                                field -> field.path("metadata").path(COMMENT).asText()));
    }

    /** A time without a zone stays one where it was declared to Varve. Any other is read as an instant in the project's zone. */
    static Schema read(String json) {
        return new Schema(Json.list(Json.parse(json).path("fields"), field -> {
            ColumnType type = type(field.path("type"), inner -> inner.path("name"));
            return new Column(
                    field.path("name").asText(), field.path("metadata").has(ZONELESS) ? type : type.zoned());
        }));
    }

    /** @param mode the table's column mapping */
    static Scan.Physical physical(String json, String mode) {
        JsonNode struct = Json.parse(json);
        Function<JsonNode, JsonNode> name = field -> mode.equals("none")
                ? field.path("name")
                : field.path("metadata").path("delta.columnMapping.physicalName");
        Schema schema = fields(struct, name);
        // The engine can match only whole columns by id. Writers that use ids keep the physical names too.
        boolean byId = mode.equals("id")
                && schema.columns().stream().noneMatch(column -> column.type().isNested());
        return new Scan.Physical(
                schema,
                struct.path("fields")
                        .valueStream()
                        .filter(field -> byId)
                        .collect(toMap(
                                field -> name.apply(field).asText(),
                                field -> field.path("metadata")
                                        .path("delta.columnMapping.id")
                                        .asInt())));
    }

    private static ObjectNode struct(Schema schema, JsonNode previous) {
        Map<String, JsonNode> before = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        previous.path("fields").forEach(field -> before.put(field.path("name").asText(), field));
        ObjectNode struct = Json.object().put("type", "struct");
        ArrayNode fields = struct.putArray("fields");
        for (Column column : schema.columns()) {
            JsonNode old = before.getOrDefault(column.name(), Json.object());
            JsonNode type = json(column.type(), old.path("type"));
            ObjectNode metadata = old.path("metadata") instanceof ObjectNode notes ? notes.deepCopy() : Json.object();
            // Other notes than the comment may speak of the old type, as Spark's length of a varchar does.
            if (!column.type().isNested() && !type.equals(old.path("type"))) {
                metadata.retain(COMMENT, DESCRIBED);
            }
            metadata.remove(ZONELESS);
            if (column.type().has(Scalar.TIMESTAMP_NTZ)) {
                metadata.put(ZONELESS, true);
            }
            fields.addObject()
                    .put("name", column.name())
                    .<ObjectNode>set("type", type)
                    .put("nullable", true)
                    .set("metadata", metadata);
        }
        return struct;
    }

    private static JsonNode json(ColumnType type, JsonNode previous) {
        ObjectNode json = Json.object();
        if (type instanceof ColumnType.Array array) {
            return json.put("type", "array")
                    .put("containsNull", previous.path("containsNull").asBoolean(true))
                    .set("elementType", json(array.element(), previous.path("elementType")));
        }
        if (type instanceof ColumnType.MapOf map) {
            json.put("type", "map")
                    .put("valueContainsNull", previous.path("valueContainsNull").asBoolean(true))
                    .set("keyType", json(map.key(), previous.path("keyType")));
            return json.set("valueType", json(map.value(), previous.path("valueType")));
        }
        return type instanceof ColumnType.Struct struct
                ? struct(struct.fields(), previous)
                : json.textNode(type.toString());
    }

    private static Schema fields(JsonNode struct, Function<JsonNode, JsonNode> name) {
        return new Schema(Json.list(
                struct.path("fields"),
                field -> new Column(name.apply(field).asText(), type(field.path("type"), name))));
    }

    private static ColumnType type(JsonNode json, Function<JsonNode, JsonNode> name) {
        return switch (json.path("type").asText()) {
            case "array" -> new ColumnType.Array(type(json.path("elementType"), name));
            case "map" -> new ColumnType.MapOf(type(json.path("keyType"), name), type(json.path("valueType"), name));
            case "struct" -> new ColumnType.Struct(fields(json, name));
            default -> json.asText().equals("void") ? Scalar.STRING : ColumnType.parse(json.asText());
        };
    }
}
