package dev.varve.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.value.Column;
import dev.varve.value.ColumnType;
import dev.varve.value.Json;
import dev.varve.value.Schema;

/** A schema as the protocol's {@code schemaString}. */
final class DeltaSchema {
    private DeltaSchema() {}

    static String write(Schema schema) {
        return struct(schema).toString();
    }

    static Schema read(String json) {
        return fields(Json.parse(json));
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

    private static Schema fields(JsonNode struct) {
        return new Schema(Json.list(
                struct.path("fields"), field -> new Column(field.path("name").asText(), type(field.path("type")))));
    }

    private static ColumnType type(JsonNode json) {
        return switch (json.path("type").asText()) {
            case "array" -> new ColumnType.Array(type(json.path("elementType")));
            case "map" -> new ColumnType.MapOf(type(json.path("keyType")), type(json.path("valueType")));
            case "struct" -> new ColumnType.Struct(fields(json));
            default -> ColumnType.parse(json.asText());
        };
    }
}
