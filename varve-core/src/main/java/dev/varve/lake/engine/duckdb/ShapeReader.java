package dev.varve.lake.engine.duckdb;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.sql.QueryShape;
import dev.varve.shared.sql.QueryShape.Term;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds a query's shape in DuckDB's parse tree. Expressions are searched whole, so a kind that is not known here hides no column. */
final class ShapeReader {
    private static final Set<String> GENERATORS =
            Set.of("unnest", "unlist", "generate_subscripts", "regexp_split_to_table");

    private ShapeReader() {}

    static QueryShape query(JsonNode node) {
        QueryShape shape = switch (node.path("type").asText()) {
            case "SELECT_NODE" ->
                modified(
                        node,
                        new QueryShape.Select(
                                relation(node.path("from_table")),
                                node.path("select_list")
                                        .valueStream()
                                        .flatMap(ShapeReader::items)
                                        .toList(),
                                List.of(besides(node, "from_table", "select_list", "cte_map", "modifiers")),
                                List.of(),
                                node.path("aggregate_handling").asText().equals("FORCE_AGGREGATES"),
                                List.of()));
            case "SET_OPERATION_NODE" -> {
                String operation = node.path("setop_type").asText();
                QueryShape union = new QueryShape.Union(
                        node.path("children")
                                .valueStream()
                                .map(ShapeReader::query)
                                .toList(),
                        operation.equals("UNION_BY_NAME"));
                boolean compares = !operation.startsWith("UNION")
                        || !node.path("setop_all").asBoolean(true);
                yield modified(
                        node,
                        QueryShape.Select.allOf(union)
                                .narrowed(
                                        List.of(besides(node, "children", "cte_map", "modifiers")),
                                        List.of(),
                                        compares));
            }
            default ->
                new QueryShape.With(
                        lower(node.path("cte_name")),
                        QueryShape.NOTHING,
                        new QueryShape.Opaque(List.of(), List.of(besides(node, "cte_map"))));
        };
        JsonNode ctes = node.path("cte_map").path("map");
        for (int i = ctes.size() - 1; i >= 0; i--) {
            String name = lower(ctes.get(i).path("key"));
            JsonNode cte = ctes.get(i).path("value");
            shape = new QueryShape.With(
                    name,
                    new QueryShape.Alias(name, names(cte.path("aliases")), query(cte.required("query_node"))),
                    shape);
        }
        return shape;
    }

    /** Adds what groups, sorts and limits. There a number stands for an item, and a bare star for all of them. */
    private static QueryShape modified(JsonNode node, QueryShape.Select select) {
        List<JsonNode> keys =
                new ArrayList<>(node.path("group_expressions").valueStream().toList());
        List<Term> conditions = new ArrayList<>();
        List<Integer> ordinals = new ArrayList<>();
        boolean comparesRows = false;
        for (JsonNode modifier : node.path("modifiers")) {
            modifier.path("distinct_on_targets").forEach(keys::add);
            modifier.path("orders").forEach(order -> keys.add(order.path("expression")));
            conditions.add(besides(modifier, "distinct_on_targets", "orders"));
            comparesRows |=
                    modifier.path("type").asText().equals("DISTINCT_MODIFIER") && !modifier.has("distinct_on_targets");
        }
        for (JsonNode key : keys) {
            Term term = term(key);
            if (is(key, "CONSTANT") && key.at("/literal/text").asText().matches("[1-9]\\d{0,5}")) {
                ordinals.add(key.at("/literal/text").asInt());
            } else {
                comparesRows |= term.star() || term.names().isEmpty();
                if (!is(key, "STAR") || key.valueStream().anyMatch(JsonNode::isContainerNode)) {
                    conditions.add(term);
                }
            }
        }
        return select.narrowed(conditions, ordinals, comparesRows).comparing(peers(node));
    }

    private static List<QueryShape.Peers> peers(JsonNode node) {
        List<QueryShape.Peers> peers = new ArrayList<>();
        Stream.of("select_list", "qualify", "modifiers")
                .flatMap(clause -> windows(node.path(clause)))
                .forEach(window -> peers.add(new QueryShape.Peers("a window", columns(window.path("partitions")))));
        if (node.path("group_sets").size() > 1) {
            peers.add(QueryShape.Peers.GROUPING_SETS);
        }
        for (JsonNode modifier : node.path("modifiers")) {
            if (modifier.has("distinct_on_targets")) {
                peers.add(new QueryShape.Peers("a distinct on", columns(modifier.path("distinct_on_targets"))));
            } else if (!modifier.path("type").asText().matches("(ORDER|DISTINCT)_MODIFIER")) {
                peers.add(QueryShape.Peers.LIMIT);
            }
        }
        return peers;
    }

    private static Stream<JsonNode> windows(JsonNode node) {
        return Stream.concat(
                Stream.of(node).filter(own -> is(own, "WINDOW")),
                node.valueStream().flatMap(ShapeReader::windows));
    }

    private static List<List<String>> columns(JsonNode expressions) {
        return expressions
                .valueStream()
                .filter(each -> is(each, "COLUMN_REF"))
                .map(each -> names(each.path("column_names")))
                .toList();
    }

    private static QueryShape.RowByRow rowByRow(JsonNode join) {
        QueryShape.RowByRow sides = switch (join.path("join_type").asText()) {
            case "INNER" -> QueryShape.RowByRow.BOTH;
            case "LEFT", "SEMI", "ANTI" -> QueryShape.RowByRow.LEFT;
            case "RIGHT" -> QueryShape.RowByRow.RIGHT;
            default -> QueryShape.RowByRow.NEITHER;
        };
        return switch (join.path("ref_type").asText()) {
            case "REGULAR", "NATURAL", "CROSS" -> sides;
            case "ASOF" -> sides.includes(0) ? QueryShape.RowByRow.LEFT : QueryShape.RowByRow.NEITHER;
            default -> QueryShape.RowByRow.NEITHER;
        };
    }

    private static QueryShape relation(JsonNode node) {
        QueryShape shape = switch (node.path("type").asText()) {
            case "EMPTY" -> QueryShape.NOTHING;
            case "BASE_TABLE" ->
                new QueryShape.Table(Stream.of("catalog_name", "schema_name", "table_name")
                        .filter(node::has)
                        .map(part -> lower(node.path(part)))
                        .collect(joining(".")));
            case "SUBQUERY" -> query(node.path("subquery").required("node"));
            case "JOIN" ->
                new QueryShape.Join(
                        List.of(relation(node.path("left")), relation(node.path("right"))),
                        Stream.concat(
                                        names(node.path("using_columns")).stream()
                                                .map(column -> Term.of(List.of(column))),
                                        Stream.of(
                                                node.path("ref_type").asText().equals("NATURAL")
                                                        ? Term.EVERYTHING
                                                        : besides(node, "left", "right")))
                                .toList(),
                        rowByRow(node));
            default ->
                new QueryShape.Opaque(
                        node.has("source") ? List.of(relation(node.path("source"))) : List.of(),
                        List.of(besides(node, "source")));
        };
        return node.has("alias")
                ? new QueryShape.Alias(lower(node.path("alias")), names(node.path("column_name_alias")), shape)
                : shape;
    }

    private static Stream<QueryShape.Item> items(JsonNode node) {
        if (!is(node, "STAR") || node.has("columns") || node.has("expr") || node.has("rename_list")) {
            JsonNode parts = node.path("column_names");
            return Stream.of(
                    value(node.has("alias") ? lower(node.path("alias")) : lower(parts.path(parts.size() - 1)), node));
        }
        return Stream.concat(
                Stream.of(new QueryShape.Star(
                        lower(node.path("relation_name")), Set.copyOf(names(node.path("exclude_list"))))),
                node.path("replace_list")
                        .valueStream()
                        .map(entry -> value(lower(entry.path("key")), entry.path("value"))));
    }

    private static QueryShape.Item value(String name, JsonNode node) {
        boolean generates = node.findValuesAsText("function_name").stream()
                .anyMatch(function -> GENERATORS.contains(function.toLowerCase(Locale.ROOT)));
        return new QueryShape.Value(
                name,
                term(node),
                generates
                        ? QueryShape.Form.GENERATOR
                        : is(node, "COLUMN_REF") ? QueryShape.Form.COLUMN : QueryShape.Form.EXPRESSION);
    }

    private static Term term(JsonNode node) {
        if (node.path("type").asText().endsWith("_NODE")) {
            return Term.of(query(node), false);
        }
        if (node.path("type").asText().equals("BASE_TABLE")) {
            return Term.of(relation(node), false);
        }
        if (node.path("subquery_type").asText().endsWith("EXISTS")) {
            return Term.of(query(node.path("subquery").required("node")), true);
        }
        // What stands before a function's name may be its first argument, as in mail.lower().
        JsonNode parts = node.has("function_name") ? node.at("/qualified_name/path") : node.path("column_names");
        List<String> name = names(parts).subList(0, Math.max(0, parts.size() - (node.has("function_name") ? 1 : 0)));
        boolean star = is(node, "STAR")
                || is(node, "POSITIONAL_REFERENCE")
                || name.stream().anyMatch(part -> part.startsWith("unnamed_subquery"));
        return Term.of(Stream.of(
                new Term(
                        Stream.of(
                                        name,
                                        node.has("relation_name")
                                                ? List.of(lower(node.path("relation_name")))
                                                : List.<String>of())
                                .filter(some -> !some.isEmpty())
                                .toList(),
                        List.of(),
                        List.of(),
                        star),
                besides(node)));
    }

    /** All that a node's children refer to, but for some. */
    private static Term besides(JsonNode node, String... leftOut) {
        Stream<JsonNode> children = node.isObject()
                ? node.propertyStream()
                        .filter(child -> !List.of(leftOut).contains(child.getKey()))
                        .map(Map.Entry::getValue)
                : node.valueStream();
        return Term.of(children.filter(JsonNode::isContainerNode).map(ShapeReader::term));
    }

    private static boolean is(JsonNode expression, String kind) {
        return expression.path("class").asText().equals(kind);
    }

    private static List<String> names(JsonNode texts) {
        return texts.valueStream().map(ShapeReader::lower).toList();
    }

    private static String lower(JsonNode text) {
        return text.asText().toLowerCase(Locale.ROOT);
    }
}
