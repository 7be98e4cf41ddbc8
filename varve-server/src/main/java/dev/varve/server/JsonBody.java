package dev.varve.server;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A request's JSON object. A field that is unknown or of the wrong type is refused, since ignoring it would do something else than was meant. */
public record JsonBody(JsonNode json, List<String> fields) {
    public JsonBody {
        json.properties().stream()
                .map(Map.Entry::getKey)
                .filter(name -> !fields.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw HttpError.badRequest(
                            "Unknown field " + Words.quote(name) + "." + Words.suggestOrList(name, fields));
                });
    }

    public Optional<String> text(String field) {
        return given(field).map(value -> text(field, value));
    }

    /** One text stands for a list of one. */
    public List<String> texts(String field) {
        return given(field)
                .map(value ->
                        value.isArray() ? Json.list(value, item -> text(field, item)) : List.of(text(field, value)))
                .orElse(List.of());
    }

    public Map<String, String> textsByName(String field) {
        return given(field)
                .map(value -> {
                    require(
                            value.isObject() && value.valueStream().allMatch(JsonNode::isTextual),
                            field,
                            "an object of strings");
                    return Json.texts(value);
                })
                .orElse(Map.of());
    }

    public boolean flag(String field) {
        given(field).ifPresent(value -> require(value.isBoolean(), field, "true or false"));
        return json.path(field).asBoolean();
    }

    private Optional<JsonNode> given(String field) {
        return Optional.ofNullable(json.get(field)).filter(value -> !value.isNull());
    }

    private static String text(String field, JsonNode value) {
        require(value.isTextual(), field, "given as text");
        return value.asText();
    }

    private static void require(boolean holds, String field, String kind) {
        if (!holds) {
            throw HttpError.badRequest(field + " must be " + kind + ".");
        }
    }
}
