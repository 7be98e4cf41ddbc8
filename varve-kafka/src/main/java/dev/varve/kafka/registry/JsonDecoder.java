package dev.varve.kafka.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.text.Json;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** JSON needs no schema to be read. Kafka Connect's converter notes its logical types there, under {@code title}. */
final class JsonDecoder implements Decoder {
    private final String schema;

    JsonDecoder(RegistryClient.Registered registered) {
        this.schema = schema(Json.parse(registered.text())).toString();
    }

    @Override
    public String decode(byte[] bytes, JsonGenerator out) throws IOException {
        out.writeRaw(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        return schema;
    }

    private static ObjectNode schema(JsonNode given) {
        List<JsonNode> branches = given.path("oneOf")
                .valueStream()
                .filter(branch -> !branch.path("type").asText().equals("null"))
                .toList();
        if (branches.size() == 1) {
            return schema(branches.get(0));
        }
        Map<String, ObjectNode> fields = new LinkedHashMap<>();
        given.path("properties").properties().forEach(field -> fields.put(field.getKey(), schema(field.getValue())));
        String type = given.path("connect.type").asText();
        ObjectNode schema;
        if (!fields.isEmpty()) {
            schema = ConnectSchemas.struct(fields);
        } else if (given.has("items")) {
            schema = ConnectSchemas.array(schema(given.path("items")));
        } else if (type.equals("map")) {
            schema = ConnectSchemas.map(Json.object(), schema(given.path("additionalProperties")));
        } else {
            schema = ConnectSchemas.of(type);
        }
        return schema.put("name", given.path("title").asText()).set("parameters", given.get("connect.parameters"));
    }
}
