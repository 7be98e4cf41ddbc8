package dev.varve.sqlport.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.text.Words;
import java.util.Map;
import java.util.Optional;

/** The names that PostgreSQL gives to columns without an alias. A query around them, and a client, may go by these. */
final class OutputNames {
    private OutputNames() {}

    static String of(JsonNode item, Expressions expressions) {
        return own(item, expressions).orElseGet(() -> switch (item.path("class").asText()) {
            case "CAST" -> Words.of(TypeName.of(item.path("type_expr")).type().wire());
            case "CASE" -> "case";
            default -> "?column?";
        });
    }

    /** Returns a name that a cast or a CASE around the expression keeps. */
    private static Optional<String> own(JsonNode node, Expressions expressions) {
        return switch (node.path("class").asText()) {
            case "COLUMN_REF" ->
                Optional.of(node.path("column_names")
                        .path(node.path("column_names").size() - 1)
                        .asText());
            case "CAST", "COLLATE" -> own(node.path("child"), expressions);
            case "CASE" -> own(node.path("else_expr"), expressions);
            case "FUNCTION", "WINDOW" ->
                Optional.of(Calls.nameOf(node))
                        .filter(name ->
                                !node.path("is_operator").asBoolean() && !name.matches("regexp_(matches|full_match)"));
            case "SUBQUERY" ->
                switch (node.path("subquery_type").asText()) {
                    case "EXISTS" -> Optional.of("exists");
                    case "SCALAR" ->
                        Optional.of(expressions
                                .translator()
                                .subquery(node.at("/subquery/node"), expressions.scope())
                                .columns()
                                .get(0)
                                .name());
                    default -> Optional.empty();
                };
            default ->
                Nodes.type(node).equals("ARRAY_EXTRACT")
                        ? own(node.at("/children/0"), expressions)
                        : Optional.ofNullable(Map.of(
                                        "OPERATOR_COALESCE",
                                        "coalesce",
                                        "ARRAY_CONSTRUCTOR",
                                        "array",
                                        "GROUPING_FUNCTION",
                                        "grouping")
                                .get(Nodes.type(node)));
        };
    }
}
