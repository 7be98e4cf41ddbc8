package dev.varve.shared.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.error.Failure;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** JSON trees. Stored formats are mapped field by field, so that renaming a Java class cannot change them. */
public final class Json {
    private static final ObjectMapper MAPPER =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private Json() {}

    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    public static ObjectNode object(Map<String, ? extends @Nullable String> entries) {
        ObjectNode node = object();
        entries.forEach(node::put);
        return node;
    }

    public static ArrayNode array() {
        return MAPPER.createArrayNode();
    }

    /** A text as a JSON string, which is also how YAML quotes one. */
    public static String quote(String text) {
        return MAPPER.getNodeFactory().textNode(text).toString();
    }

    public static JsonNode parse(String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JsonProcessingException e) {
            throw damaged(e);
        }
    }

    /** The values of a text that has one on each line. Each is parsed when it is reached. */
    public static Iterator<JsonNode> lines(byte[] text) {
        return new String(text, UTF_8)
                .lines()
                .filter(line -> !line.isBlank())
                .map(Json::parse)
                .iterator();
    }

    private static Failure damaged(JsonProcessingException cause) {
        return new Failure("Damaged JSON in the lake: " + cause.getOriginalMessage(), cause);
    }

    /** The fields of an object, as text. */
    public static Map<String, String> texts(JsonNode object) {
        Map<String, String> texts = new LinkedHashMap<>();
        object.properties()
                .forEach(field -> texts.put(field.getKey(), field.getValue().asText()));
        return texts;
    }

    public static <T> List<T> list(JsonNode array, Function<JsonNode, T> read) {
        return array.valueStream().map(read).toList();
    }

    public static <T> Optional<T> optional(JsonNode object, String field, Function<String, T> read) {
        return object.hasNonNull(field)
                ? Optional.of(read.apply(object.path(field).asText()))
                : Optional.empty();
    }
}
