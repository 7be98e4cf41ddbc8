package dev.varve.lake.engine.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.engine.EngineSession;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds what a query reads, in the parse tree that DuckDB gives for it. */
final class QueryParser {
    static final Set<String> PURE_FUNCTIONS = Set.of(
            "range",
            "generate_series",
            "unnest",
            "repeat",
            "repeat_row",
            "json_each",
            "json_tree",
            "pg_timezone_names");
    private static final Pattern FILE_NAME = Pattern.compile(".*[./].*");

    private final SqlText query;
    private final List<QueryOutline.Reference> tables = new ArrayList<>();
    private final List<QueryOutline.Reference> outsideReads = new ArrayList<>();
    private final Set<String> relations = new HashSet<>();
    private final Set<String> bareColumns = new HashSet<>();

    private final Set<String> aliases = new HashSet<>();
    private final Set<String> qualified = new HashSet<>();
    private boolean usesWholeRows;
    private boolean hasLooseStar;
    private String parsed;

    QueryParser(SqlText query) {
        this.query = query;
        this.parsed = query.text();
    }

    /** Returns the parse tree, in which each PIVOT has a list of values. */
    JsonNode staticTree(JdbcConnection connection) {
        JsonNode tree = parse(connection);
        if (tree.path("error").asBoolean()
                && query.names().stream().anyMatch(word -> word.equals("pivot") || word.equals("pivot_wider"))) {
            parsed = StaticPivots.of(query);
            tree = parse(connection);
        }
        return tree;
    }

    QueryOutline outline(JdbcConnection connection) {
        JsonNode tree = staticTree(connection);
        if (tree.path("error").asBoolean()) {
            String message = tree.path("error_message").asText();
            return message.startsWith("Only SELECT")
                    ? new QueryOutline.Invalid(
                            "this is not a SELECT",
                            query.line(query.tokens().get(0).start()))
                    : new QueryOutline.Invalid(
                            message, line(tree.path("position").asInt(parsed.length())));
        }
        if (tree.path("statements").size() != 1) {
            return new QueryOutline.Invalid(
                    "there must be one statement",
                    query.line(query.tokens().stream()
                            .filter(token -> token.is(";"))
                            .mapToInt(SqlText.Token::start)
                            .findFirst()
                            .orElse(0)));
        }
        walk(tree.path("statements").path(0), Set.of());

        return new QueryOutline.Select(
                tables,
                outsideReads,
                usesWholeRows || !Collections.disjoint(relations, bareColumns),
                aliases.stream().filter(bareColumns::contains).collect(toSet()),
                bareColumns,
                hasLooseStar || !Collections.disjoint(relations, qualified),
                ShapeReader.query(tree.at("/statements/0/node")));
    }

    JsonNode parse(JdbcConnection connection) {
        return parse(connection, true);
    }

    JsonNode parse(JdbcConnection connection, boolean skipsEmpty) {
        try (EngineSession.Rows rows = connection.stream(
                "SELECT CAST(json_serialize_sql(%s, skip_default := true, skip_empty := %s, skip_null := true) AS VARCHAR)"
                        .formatted(Sql.text(parsed), skipsEmpty))) {
            return Json.parse(requireNonNull(rows.next()).text(0));
        }
    }

    private void walk(JsonNode node, Set<String> outerCtes) {
        Set<String> ctes = outerCtes;
        // A CTE is in scope for those after it, and for itself only if it is recursive.
        for (JsonNode cte : node.path("cte_map").path("map")) {
            walk(cte.path("value"), ctes);
            ctes = with(ctes, cte.path("key"));
        }
        if (node.has("cte_name")) {
            ctes = with(ctes, node.path("cte_name"));
        }
        if (node.isObject()) {
            visit(node, ctes);
            noteRowValues(node);
        }
        for (JsonNode child : node) {
            if (child.isContainerNode() && !child.has("map")) {
                walk(child, ctes);
            }
        }
    }

    private static Set<String> with(Set<String> names, JsonNode name) {
        return Stream.concat(names.stream(), Stream.of(lower(name))).collect(toSet());
    }

    private void visit(JsonNode node, Set<String> ctes) {
        int location = node.path("query_location").asInt();
        node.path("select_list").forEach(item -> aliases.add(lower(item.path("alias"))));
        switch (node.path("type").asText()) {
            case "BASE_TABLE" -> table(node, ctes);
            case "TABLE_FUNCTION" -> {
                String function = lower(node.path("function").path("function_name"));
                if (!PURE_FUNCTIONS.contains(function)) {
                    outsideReads.add(new QueryOutline.Reference(function, line(location)));
                }
            }
            case "SUBQUERY" -> {
                if (!node.has("class")) {
                    relations.add(lower(node.path("alias")));
                }
            }
            case "COLUMN_REF" -> {
                if (node.path("column_names").size() == 1) {
                    bareColumns.add(lower(node.path("column_names").path(0)));
                }
            }
            case "PIVOT", "POSITIONAL_REFERENCE", "SHOW_REF" -> usesWholeRows = true;
            case "JOIN" -> usesWholeRows |= node.path("ref_type").asText().equals("NATURAL");
            case "STAR" -> usesWholeRows |= node.path("columns").asBoolean();
            case "FUNCTION" ->
                usesWholeRows |= !node.path("function_name").asText().startsWith("count")
                        && node.path("arguments")
                                .valueStream()
                                .anyMatch(argument -> argument.path("expression")
                                        .path("type")
                                        .asText()
                                        .equals("STAR"));

            default -> {}
        }
    }

    /** Notes where a row may serve as a value: by a name in several parts, before a chained call, or as a star within an expression. */
    private void noteRowValues(JsonNode node) {
        JsonNode names = node.path("column_names");
        if (names.size() > 1) {
            qualified.add(lower(names.path(names.size() - 1)));
        }
        if (node.has("function_name") && node.has("schema")) {
            qualified.add(lower(node.path("schema")));
        }
        if (node.has("class") && !node.path("class").asText().equals("SUBQUERY")) {
            boolean countsRows = lower(node.path("function_name")).startsWith("count")
                    && !node.path("distinct").asBoolean();
            hasLooseStar |= !countsRows && hasStar(node);
        }
    }

    /** Returns whether a star stands among an expression's operands. */
    private static boolean hasStar(JsonNode expression) {
        return expression
                .valueStream()
                .anyMatch(
                        part -> part.has("class") ? part.path("class").asText().equals("STAR") : hasStar(part));
    }

    private void table(JsonNode node, Set<String> ctes) {
        String table = lower(node.path("table_name"));
        String name = Stream.of("catalog_name", "schema_name", "table_name")
                .filter(node::has)
                .map(part -> node.path(part).asText())
                .collect(joining("."));
        relations.add(node.has("alias") ? lower(node.path("alias")) : table);
        QueryOutline.Reference reference = new QueryOutline.Reference(
                name, line(node.path("query_location").asInt()));
        if (node.has("schema_name") || !ctes.contains(table)) {
            (FILE_NAME.matcher(table).matches() ? outsideReads : tables).add(reference);
        }
    }

    private static String lower(JsonNode text) {
        return text.asText().toLowerCase(Locale.ROOT);
    }

    /** DuckDB counts positions in bytes. */
    private int line(int position) {
        byte[] bytes = parsed.getBytes(UTF_8);
        return 1
                + (int) IntStream.range(0, Math.max(0, Math.min(position, bytes.length - 1)))
                        .filter(i -> bytes[i] == '\n')
                        .count();
    }
}
