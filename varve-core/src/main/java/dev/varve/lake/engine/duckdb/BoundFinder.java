package dev.varve.lake.engine.duckdb;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.ColumnBound;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the comparisons with constants in a query's WHERE clauses, for the tables that it reads in just one place. */
final class BoundFinder {
    private static final Set<String> JOINS = Set.of("INNER", "LEFT", "RIGHT");
    private static final Map<String, String> CASTS = Map.of(
            "smallint",
            "SMALLINT",
            "integer",
            "INTEGER",
            "bigint",
            "BIGINT",
            "date",
            "DATE",
            "timestamp",
            "TIMESTAMP",
            "timestamptz",
            "TIMESTAMPTZ",
            "timestamp with time zone",
            "TIMESTAMPTZ");

    private final List<ColumnBound> bounds = new ArrayList<>();

    private BoundFinder() {}

    static List<ColumnBound> in(JsonNode tree) {
        BoundFinder finder = new BoundFinder();
        List<String> mentions = Stream.of("table_name", "key")
                .flatMap(field -> objects(tree)
                        .filter(node -> node.has(field))
                        .map(node -> node.path(field).asText().toLowerCase(Locale.ROOT)))
                .toList();
        objects(tree)
                .filter(node -> node.has("where_clause") && !node.has("sample"))
                .forEach(finder::select);
        return finder.bounds.stream()
                .filter(bound -> Collections.frequency(mentions, bound.table().table()) == 1)
                .toList();
    }

    private static Stream<JsonNode> objects(JsonNode node) {
        return Stream.concat(
                Stream.of(node).filter(JsonNode::isObject), node.valueStream().flatMap(BoundFinder::objects));
    }

    /** A comparison rejects nulls, so a row that fails it does not matter on either side of an ordinary join. */
    private static Stream<JsonNode> tables(JsonNode from) {
        if (from.path("type").asText().equals("BASE_TABLE")) {
            return Stream.of(from).filter(table -> !table.has("column_name_alias") && !table.has("sample"));
        }
        boolean ordinary = JOINS.contains(from.path("join_type").asText())
                && from.path("ref_type").asText().matches("REGULAR|CROSS|NATURAL")
                && !from.has("alias")
                && !from.has("sample");
        return ordinary ? Stream.concat(tables(from.path("left")), tables(from.path("right"))) : Stream.empty();
    }

    private static Stream<JsonNode> conjuncts(JsonNode condition) {
        return condition.path("type").asText().equals("CONJUNCTION_AND")
                ? condition.path("children").valueStream().flatMap(BoundFinder::conjuncts)
                : Stream.of(condition);
    }

    private void select(JsonNode select) {
        JsonNode from = select.path("from_table");
        conjuncts(select.path("where_clause")).forEach(condition -> {
            String type = condition.path("type").asText();
            List<JsonNode> left = List.of(condition.path("left"));
            List<JsonNode> right = List.of(condition.path("right"));
            if (type.equals("COMPARE_BETWEEN")) {
                add(from, condition.path("input"), List.of(condition.path("lower")), List.of(condition.path("upper")));
            } else if (type.equals("COMPARE_IN")) {
                List<JsonNode> values =
                        condition.path("children").valueStream().skip(1).toList();
                add(from, condition.path("children").path(0), values, values);
            } else if (type.matches("COMPARE_(EQUAL|(LESS|GREATER)THAN.*)")) {
                add(
                        from,
                        left.get(0),
                        type.contains("LESS") ? List.of() : right,
                        type.contains("GREATER") ? List.of() : right);
                add(
                        from,
                        right.get(0),
                        type.contains("GREATER") ? List.of() : left,
                        type.contains("LESS") ? List.of() : left);
            }
        });
    }

    private void add(JsonNode from, JsonNode column, List<JsonNode> lowest, List<JsonNode> highest) {
        List<String> names = Json.list(column.path("column_names"), JsonNode::asText);
        List<JsonNode> values = Stream.concat(lowest.stream(), highest.stream()).toList();
        if (names.isEmpty()
                || names.size() > 2
                || values.stream().anyMatch(value -> constant(value).isEmpty())) {
            return;
        }
        boolean textual = values.stream()
                .allMatch(value -> value.at("/literal/kind").asText().equals("STRING"));
        tables(from)
                .filter(table -> names.size() == 1
                        ? table.equals(from)
                        : table.path("alias")
                                .asText(table.path("table_name").asText())
                                .equalsIgnoreCase(names.get(0)))
                .flatMap(table -> TableName.tryParse(table.path("schema_name").asText(TableName.DEFAULT_SCHEMA) + "."
                                + table.path("table_name").asText())
                        .stream())
                .forEach(table -> bounds.add(new ColumnBound(
                        table,
                        names.get(names.size() - 1),
                        lowest.stream()
                                .flatMap(value -> constant(value).stream())
                                .toList(),
                        highest.stream()
                                .flatMap(value -> constant(value).stream())
                                .toList(),
                        textual)));
    }

    private static Optional<String> constant(JsonNode value) {
        String text = value.at("/literal/text").asText();
        if (value.path("class").asText().equals("CAST")
                && !value.path("type_expr").has("children")) {
            return Optional.ofNullable(
                            CASTS.get(value.at("/type_expr/type_name").asText().toLowerCase(Locale.ROOT)))
                    .flatMap(type -> constant(value.path("child")).map(inner -> "CAST(" + inner + " AS " + type + ")"));
        }
        return switch (value.at("/literal/kind").asText()) {
            case "STRING" -> Optional.of(Sql.text(text));
            case "INTEGER", "NUMERIC" ->
                text.matches("-?[\\d.]+([eE][-+]?\\d+)?") ? Optional.of(text) : Optional.empty();
            default -> Optional.empty();
        };
    }
}
