package dev.varve.lake.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The arrays and maps that another tool has declared to hold no nulls. Its readers take that on trust, and may read a null as zero. */
public final class NullElements {
    private NullElements() {}

    /** Returns, for each column that has such a part, DuckDB's condition for a row that breaks the rule. */
    public static Map<String, String> forbidden(Commit commit) {
        Map<String, String> conditions = new LinkedHashMap<>();
        if (commit.base().schemaString().contains("ontainsNull\":false")) {
            for (JsonNode field : Json.parse(commit.result().schemaString()).path("fields")) {
                String column = field.path("name").asText();
                within(Sql.name(column), field.path("type"), 0)
                        .ifPresent(condition -> conditions.put(column, condition));
            }
        }
        return conditions;
    }

    private static Optional<String> within(String value, JsonNode type, int depth) {
        return either(
                switch (type.path("type").asText()) {
                    case "array" ->
                        Stream.of(among(
                                value,
                                type.path("elementType"),
                                type.path("containsNull").asBoolean(),
                                depth));
                    case "map" ->
                        Stream.of(
                                among("map_keys(" + value + ")", type.path("keyType"), true, depth),
                                among(
                                        "map_values(" + value + ")",
                                        type.path("valueType"),
                                        type.path("valueContainsNull").asBoolean(),
                                        depth));
                    default ->
                        type.path("fields")
                                .valueStream()
                                .map(field -> within(
                                        "(%s).%s"
                                                .formatted(
                                                        value,
                                                        Sql.name(field.path("name")
                                                                .asText())),
                                        field.path("type"),
                                        depth));
                });
    }

    private static Optional<String> among(String list, JsonNode type, boolean nullable, int depth) {
        String element = Sql.name("varve$element" + depth);
        return either(Stream.of(
                        Optional.of(element + " IS NULL").filter(condition -> !nullable),
                        within(element, type, depth + 1)))
                .map(condition -> "len(list_filter(%s, lambda %s: %s)) > 0".formatted(list, element, condition));
    }

    private static Optional<String> either(Stream<Optional<String>> conditions) {
        return conditions.flatMap(Optional::stream).reduce((one, other) -> one + " OR " + other);
    }
}
