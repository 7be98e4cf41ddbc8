package dev.varve.sqlport.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Json;
import dev.varve.sqlport.dialect.value.Refusals;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads DuckDB's parse tree. */
final class Nodes {
    private static final Set<String> ALWAYS =
            Set.of("class", "type", "alias", "query_location", "query_location_length");

    private Nodes() {}

    static List<JsonNode> list(JsonNode node, String field) {
        return node.path(field).valueStream().toList();
    }

    static List<String> names(JsonNode node, String field) {
        return Json.list(node.path(field), JsonNode::asText);
    }

    static String type(JsonNode node) {
        return node.path("type").asText();
    }

    /** Refuses a node that says more than these fields do, such as a QUALIFY or a sample, since that would be lost. */
    static void requireOnly(JsonNode node, String fields) {
        List<String> known = List.of(fields.split(" ", -1));
        node.properties().stream()
                .filter(field -> !ALWAYS.contains(field.getKey()) && !known.contains(field.getKey()))
                .filter(field -> field.getValue().isContainerNode()
                        ? !field.getValue().isEmpty()
                        : !Set.of("", "false").contains(field.getValue().asText()))
                .findFirst()
                .ifPresent(field -> {
                    throw Refusals.unsupported("this query's " + field.getKey().replace('_', ' '));
                });
    }

    /** Returns the position that a plain number in an ORDER BY or a GROUP BY stands for. */
    static Optional<Integer> position(JsonNode node, int columns) {
        if (!node.path("class").asText().equals("CONSTANT")) {
            return Optional.empty();
        }
        int position = node.at("/literal/kind").asText().equals("INTEGER")
                ? node.at("/literal/text").asInt()
                : 0;
        if (position < 1 || position > columns) {
            throw new UserError(
                    SqlState.UNDEFINED_COLUMN,
                    "A constant in an ORDER BY or a GROUP BY must be the position of a selected column.");
        }
        return Optional.of(position - 1);
    }

    /** Returns the name of a column that is written without its table. */
    static Optional<String> bareName(JsonNode node) {
        return Optional.of(names(node, "column_names"))
                .filter(parts -> parts.size() == 1)
                .map(parts -> parts.get(0));
    }
}
