package dev.varve.kafka.registry;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.text.Json;
import java.util.Map;

/** The parts of a schema in the form that Kafka Connect's JSON converter writes. */
final class ConnectSchemas {

    /** A decimal whose values each have their own scale. */
    static final String ANY_DECIMAL = "varve.Decimal";

    static final String DATE = "io.debezium.time.Date";
    static final String INSTANT = "io.debezium.time.ZonedTimestamp";

    private ConnectSchemas() {}

    static ObjectNode of(String type) {
        return Json.object().put("type", type);
    }

    static ObjectNode named(String type, String name) {
        return of(type).put("name", name);
    }

    static ObjectNode decimal(int precision, int scale) {
        ObjectNode decimal = named("bytes", "org.apache.kafka.connect.data.Decimal");
        decimal.putObject("parameters").put("scale", scale).put("connect.decimal.precision", precision);
        return decimal;
    }

    static ObjectNode struct(Map<String, ObjectNode> fields) {
        ObjectNode struct = of("struct");
        ArrayNode list = struct.putArray("fields");
        fields.forEach((name, field) -> list.add(field.put("field", name)));
        return struct;
    }

    static ObjectNode array(ObjectNode items) {
        return of("array").set("items", items);
    }

    static ObjectNode map(ObjectNode keys, ObjectNode values) {
        return of("map").<ObjectNode>set("keys", keys).set("values", values);
    }
}
