package dev.varve.lake.engine.duckdb;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.sql.ColumnBound;
import dev.varve.shared.text.Json;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * All that a query could reach, from its parse tree. It errs toward more: the name of a CTE counts as a table's.
 *
 * @param tables the parts of each name, in lower case
 * @param forbidden the functions, views and statements in it that tell of the engine or the machine, or that write
 */
public record QueryReach(Set<List<String>> tables, Set<String> forbidden, List<ColumnBound> bounds) {
    /** The functions and macros that show settings, definitions, plans or statistics, or that change something. A test compares this with the engine's list. */
    static final Set<String> FORBIDDEN_FUNCTIONS = Set.of(
            "current_query",
            "current_schemas",
            "current_setting",
            "currval",
            "format_type",
            "get_block_size",
            "getvariable",
            "in_search_path",
            "json_serialize_plan",
            "nextval",
            "pg_get_constraintdef",
            "pg_get_viewdef",
            "setval",
            "stats",
            "write_log");

    /** The engine's own views, and the names that it would take for a file's. */
    static final Pattern FORBIDDEN_TABLES = Pattern.compile("(duckdb|pg|pragma|sqlite)_.*|.*[./].*", Pattern.DOTALL);

    private static final Set<String> READING_NODES =
            Set.of("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE");

    static QueryReach of(JsonNode tree) {
        QueryReach reach = new QueryReach(new LinkedHashSet<>(), new TreeSet<>(), BoundFinder.in(tree));
        reach.visit(tree);
        return reach;
    }

    /** Returns whether a name that is no table's would find something else. */
    public static boolean isEngines(String table) {
        return FORBIDDEN_TABLES.matcher(table).matches();
    }

    private void visit(JsonNode node) {
        String type = node.path("type").asText();
        String function = node.path("function_name").asText().toLowerCase(Locale.ROOT);
        if (type.equals("BASE_TABLE")) {
            tables.add(Json.list(
                    node.at("/qualified_name/path"), part -> part.asText().toLowerCase(Locale.ROOT)));
        } else if (type.equals("TABLE_FUNCTION")) {
            String name = node.at("/function/function_name").asText().toLowerCase(Locale.ROOT);
            if (!QueryParser.PURE_FUNCTIONS.contains(name)) {
                forbidden.add(name);
            }
        } else if (type.equals("SHOW_REF") && !node.has("query")) {
            forbidden.add("this SHOW");
        } else if (type.endsWith("_NODE") && !READING_NODES.contains(type)) {
            forbidden.add(type.substring(0, type.indexOf('_')));
        } else if (FORBIDDEN_FUNCTIONS.contains(function)) {
            forbidden.add(function);
        }
        node.forEach(this::visit);
    }
}
