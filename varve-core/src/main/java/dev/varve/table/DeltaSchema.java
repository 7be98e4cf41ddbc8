package dev.varve.table;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.value.Column;
import dev.varve.value.ColumnType;
import dev.varve.value.Json;
import dev.varve.value.Scalar;
import dev.varve.value.Scan;
import dev.varve.value.Schema;
import java.util.function.Function;

/** A schema as the protocol's {@code schemaString}. */
final class DeltaSchema {
    private DeltaSchema() {}

    static String write(Schema schema) {
        return struct(schema).toString();
    }

    static Schema read(String json) {
        return fields(Json.parse(json), field -> field.path("name")).mapTypes(ColumnType::stored);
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

    private static ObjectNode struct(Schema schema) {
        ObjectNode struct = Json.object().put("type", "struct");
        ArrayNode fields = struct.putArray("fields");
        for (Column column : schema.columns()) {
            ObjectNode field = fields.addObject().put("name", column.name());
            field.set("type", json(column.type()));
            field.put("nullable", true).putObject("metadata");
        }
        return struct;
    }

    private static JsonNode json(ColumnType type) {
        ObjectNode json = Json.object();
        if (type instanceof ColumnType.Array array) {
            return json.put("type", "array").put("containsNull", true).set("elementType", json(array.element()));
        }
        if (type instanceof ColumnType.MapOf map) {
            json.put("type", "map").put("valueContainsNull", true).set("keyType", json(map.key()));
            return json.set("valueType", json(map.value()));
        }
        return type instanceof ColumnType.Struct struct ? struct(struct.fields()) : json.textNode(type.toString());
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
