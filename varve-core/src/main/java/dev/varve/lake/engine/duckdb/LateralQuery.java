package dev.varve.lake.engine.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Prepares a user's query to stand in a lateral join over many slices, where its inputs are CTEs. DuckDB then plans it once for all of them. That is its most intricate code, so
 * only the constructs pass that {@code LateralQueryTest} holds to the results of single slices.
 */
final class LateralQuery {
    private static final Set<String> RELATIONS =
            Set.of("BASE_TABLE", "SUBQUERY", "JOIN", "EMPTY", "EXPRESSION_LIST", "TABLE_FUNCTION");
    private static final Set<String> QUERIES = Set.of("SELECT_NODE", "SET_OPERATION_NODE");
    private static final Set<String> JOINS = Set.of("REGULAR", "CROSS", "NATURAL");

    private static final Set<String> SIDES = Set.of("INNER", "LEFT", "RIGHT", "FULL", "OUTER");

    private final SqlText query;
    private final Set<EmbeddedSession.Nesting> nesting;
    private final Supplier<Set<String>> rowFunctions;
    private final Map<Integer, JsonNode> qualified = new HashMap<>();

    /** @param rowFunctions gives those that are sure to be no aggregates */
    LateralQuery(SqlText query, Set<EmbeddedSession.Nesting> nesting, Supplier<Set<String>> rowFunctions) {
        this.query = query;
        this.nesting = nesting;
        this.rowFunctions = rowFunctions;
    }

    /** Returns the query with each {@code schema.table} as one name, which a CTE can have. An order at its end would be lost. */
    Optional<SqlText> of(JsonNode tree) {
        JsonNode root = tree.at("/statements/0/node");
        if (root.isMissingNode()
                || root.path("modifiers").valueStream().anyMatch(modifier -> modifier.has("orders"))
                || !passes(root, !nesting.contains(EmbeddedSession.Nesting.VIEW))) {
            return Optional.empty();
        }
        Map<Integer, String> replacements = new HashMap<>();
        List<SqlText.Token> tokens = query.tokens();
        int bytes = 0;
        for (int i = 0; i + 2 < tokens.size(); i++) {
            bytes += query.text()
                    .substring(
                            i == 0 ? 0 : tokens.get(i - 1).start(),
                            tokens.get(i).start())
                    .getBytes(UTF_8)
                    .length;
            JsonNode table = qualified.get(bytes);
            if (table != null
                    && query.isSchema(i, table.path("schema_name").asText().toLowerCase(Locale.ROOT))) {
                String name = tokens.get(i + 2).name();
                replacements.put(
                        i,
                        Sql.name(tokens.get(i).name() + "." + name)
                                + (table.has("alias") ? "" : " AS " + Sql.name(name)));
                replacements.put(i + 1, "");
                replacements.put(i + 2, "");
            }
        }
        return replacements.size() == 3 * qualified.size()
                ? Optional.of(query.replacing(position -> Optional.ofNullable(replacements.get(position))))
                : Optional.empty();
    }

    /** DuckDB 2.0 gives wrong rows for some subqueries within expressions, and for some semi joins. */
    private boolean passes(JsonNode node, boolean isOutermost) {
        String type = node.path("type").asText();
        if (type.equals("BASE_TABLE") && node.has("schema_name")) {
            qualified.put(node.path("query_location").asInt(), node);
        }
        boolean isKnown = (!type.endsWith("_NODE") || QUERIES.contains(type))
                && (!type.equals("JOIN")
                        || (JOINS.contains(node.path("ref_type").asText())
                                && SIDES.contains(node.path("join_type").asText())))
                && !node.path("class").asText().equals("SUBQUERY")
                && Stream.of("from_table", "left", "right")
                        .map(node::path)
                        .allMatch(side -> !side.has("type")
                                || side.has("class")
                                || RELATIONS.contains(side.path("type").asText()));
        // GROUP BY ALL passes over a constant, and would group by the slice's column.
        boolean groupsAlike = node.path("group_sets").size() <= 1
                && !(nesting.contains(EmbeddedSession.Nesting.NAMES_ITS_SLICE) && groupsByAll(node));

        return isKnown
                && groupsAlike
                && !node.has("sample")
                && !node.has("catalog_name")
                && (!type.equals("SELECT_NODE") || keepsItsEmptyRow(node, isOutermost))
                && node.valueStream().allMatch(child -> passes(child, false));
    }

    private static boolean groupsByAll(JsonNode select) {
        return select.path("aggregate_handling").asText().equals("FORCE_AGGREGATES");
    }

    /** An aggregate without groups gives a row even of no rows. DuckDB 2.0 loses that row under a DISTINCT or a UNION, so it passes only where nothing stands above it. */
    private boolean keepsItsEmptyRow(JsonNode select, boolean isOutermost) {
        JsonNode items = select.path("select_list");
        boolean isGrouped = select.has("group_expressions")
                || (groupsByAll(select)
                        && items.valueStream()
                                .anyMatch(item -> item.path("class").asText().equals("COLUMN_REF")));
        boolean isPlain = isOutermost
                && !select.has("modifiers")
                && !select.has("qualify")
                && !items.findValuesAsText("class").contains("WINDOW");
        return isGrouped
                || isPlain
                || (!select.has("having")
                        && !select.has("group_sets")
                        && Stream.of(items, select.path("qualify"), select.path("modifiers"))
                                .noneMatch(this::mayAggregate));
    }

    private boolean mayAggregate(JsonNode node) {
        return (node.path("class").asText().equals("FUNCTION")
                        && !node.path("is_operator").asBoolean()
                        && !rowFunctions
                                .get()
                                .contains(node.path("function_name").asText().toLowerCase(Locale.ROOT)))
                || node.valueStream().anyMatch(this::mayAggregate);
    }
}
