package dev.varve.lake.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SettledType;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;

/** How a source's settled columns are spelled in its domain metadata. This is a stored format. */
final class SettledColumnsJson {
    private SettledColumnsJson() {}

    static ArrayNode write(List<SettledColumn> columns) {
        ArrayNode all = Json.array();
        for (SettledColumn column : columns) {
            ObjectNode json = all.addObject().put("name", column.name());
            column.header().ifPresent(header -> json.put("header", header));
            column.was().forEach(spelling -> json.withArrayProperty("was").add(spelling));
            write(column.type(), json);
        }
        return all;
    }

    private static void write(SettledType type, ObjectNode json) {
        if (type instanceof SettledType.Single single) {
            json.put("type", single.type().toString());
            single.marks().stream()
                    .sorted()
                    .forEach(mark -> json.withArrayProperty("decimal").add(Words.of(mark)));
            single.orders().stream()
                    .sorted()
                    .forEach(order -> json.withArrayProperty("order").add(Words.of(order)));
            single.sortsAs()
                    .forEach(spelling -> json.withArrayProperty("sortsAs").add(spelling));
            single.currency().ifPresent(currency -> json.put("currency", currency));
        } else if (type instanceof SettledType.Struct struct) {
            json.set("fields", write(struct.fields()));
        } else if (type instanceof SettledType.Array array) {
            write(array.items(), json.putObject("items"));
        } else if (type instanceof SettledType.MapOf map) {
            write(map.keys(), json.putObject("keys"));
            write(map.items(), json.putObject("items"));
        }
    }

    static List<SettledColumn> read(JsonNode columns) {
        return Json.list(
                columns,
                json -> new SettledColumn(
                        json.path("name").asText(),
                        Json.optional(json, "header", text -> text),
                        Json.list(json.path("was"), JsonNode::asText),
                        type(json)));
    }

    private static SettledType type(JsonNode json) {
        if (json.has("fields")) {
            return new SettledType.Struct(read(json.path("fields")));
        }
        if (json.has("items")) {
            return json.has("keys")
                    ? new SettledType.MapOf(type(json.path("keys")), type(json.path("items")))
                    : new SettledType.Array(type(json.path("items")));
        }
        return new SettledType.Single(
                Json.optional(json, "type", ColumnType::parse).orElse(Scalar.UNKNOWN),
                constants(json.path("decimal"), SettledType.DecimalMark::valueOf),
                constants(json.path("order"), SettledType.DateOrder::valueOf),
                Json.list(json.path("sortsAs"), JsonNode::asText),
                Json.optional(json, "currency", text -> text));
    }

    private static <E> Set<E> constants(JsonNode names, Function<String, E> constant) {
        return Set.copyOf(Json.list(names, name -> constant.apply(name.asText().toUpperCase(Locale.ROOT))));
    }
}
