package dev.varve.sqlport.dialect;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Translates SELECTs, their set operations, and their WITH, ORDER BY and LIMIT. */
record Selects(Translator translator) {
    Select of(JsonNode node, Scope given) {
        Scope scope = given;
        List<String> definitions = new ArrayList<>();
        for (JsonNode entry : Nodes.list(node.path("cte_map"), "map")) {
            JsonNode query = entry.at("/value/query_node");
            Nodes.requireOnly(entry.path("value"), "aliases materialized query_node");
            String name = translator.newAlias();
            List<String> names = Nodes.names(entry.path("value"), "aliases");
            Select defined = Nodes.type(query).equals("RECURSIVE_CTE_NODE")
                    ? recursive(query, name, names, scope)
                    : of(query, scope).naming(names);
            definitions.add(name + " AS (" + defined.sql() + ")");
            scope = scope.with(entry.path("key").asText(), new Select(name, defined.columns()));
        }
        Select body = switch (Nodes.type(node)) {
            case "SELECT_NODE" -> select(node, scope);
            case "SET_OPERATION_NODE" -> combined(node, scope);
            default -> throw Refusals.unsupported("this kind of query");
        };
        return definitions.isEmpty()
                ? body
                : new Select("WITH RECURSIVE " + String.join(", ", definitions) + " " + body.sql(), body.columns());
    }

    /** DuckDB casts each later row to the types of the first, which could round it. */
    private Select recursive(JsonNode node, String name, List<String> names, Scope scope) {
        Nodes.requireOnly(node, "cte_map cte_name union_all left right aliases");
        Select first = of(node.path("left"), scope).naming(names);
        Select later =
                of(node.path("right"), scope.with(node.path("cte_name").asText(), new Select(name, first.columns())));
        Function<Select, List<String>> types = query -> query.under("").stream()
                .map(column -> column.value().type().engineType())
                .toList();
        if (!types.apply(first).equals(types.apply(later))) {
            throw new UserError(
                    SqlState.DATATYPE_MISMATCH,
                    "Both parts of a recursive query must give the same types, and numerics the same scale. Cast them.");
        }
        String exact = first.under("q").stream()
                .map(column -> column.value().type().is(WireType.NUMERIC)
                        ? "CAST(%s AS %s)"
                                .formatted(
                                        column.value().sql(),
                                        column.value().type().engineType())
                        : column.value().sql())
                .collect(joining(", "));
        return new Select(
                "SELECT * FROM (SELECT %s FROM (%s) q) q(%s) UNION %s (%s)"
                        .formatted(
                                exact,
                                first.sql(),
                                first.under("").stream()
                                        .map(column -> column.value().sql().substring(1))
                                        .collect(joining(", ")),
                                node.path("union_all").asBoolean() ? "ALL" : "",
                                later.sql()),
                first.columns());
    }

    private Select select(JsonNode node, Scope outer) {
        Nodes.requireOnly(
                node,
                "cte_map modifiers select_list from_table where_clause group_expressions group_sets aggregate_handling having");
        if (!node.path("aggregate_handling").asText().equals("STANDARD_HANDLING")) {
            throw Refusals.unsupported("GROUP BY ALL");
        }
        FromClause from = FromClause.of(node.path("from_table"), outer, translator);
        Scope scope = outer.inner(from.tables(), from.columns());
        Expressions expressions = new Expressions(translator, scope);
        Optional<String> where = Optional.of(node.path("where_clause"))
                .filter(JsonNode::isObject)
                .map(condition -> " WHERE " + expressions.condition(condition).sql());
        List<Scope.Column> columns = Nodes.list(node, "select_list").stream()
                .flatMap(item -> selected(item, scope, expressions))
                .toList();
        if (columns.isEmpty()) {
            throw new UserError(SqlState.SYNTAX_ERROR, "A star needs a table with columns.");
        }
        Function<JsonNode, String> key = item -> sortKey(item, columns)
                .map(position -> String.valueOf(position + 1))
                .orElseGet(() -> expressions.sortable(item).sql());
        String distinct = modifier(node, "DISTINCT_MODIFIER")
                .map(found -> Nodes.list(found, "distinct_on_targets"))
                .map(on -> distinct(on, node, columns, key))
                .orElse("");
        String having = node.has("having")
                ? " HAVING " + expressions.condition(node.path("having")).sql()
                : "";
        return new Select(
                "SELECT " + distinct
                        + Select.list(columns.stream().map(Scope.Column::value).toList())
                        + (from.sql().isEmpty() ? "" : " FROM " + from.sql()) + where.orElse("")
                        + groups(node, scope, columns, expressions) + having + orderAndLimit(node, key, expressions),
                columns);
    }

    private static Stream<Scope.Column> selected(JsonNode item, Scope scope, Expressions expressions) {
        if (Nodes.type(item).equals("STAR")) {
            Nodes.requireOnly(item, "relation_name");
            String table = item.path("relation_name").asText();
            return (table.isEmpty()
                            ? scope.columns()
                            : scope.table(List.of(table)).columns())
                    .stream();
        }
        Expression value = expressions.of(item);
        return Stream.of(new Scope.Column(
                item.path("alias").asText().isEmpty()
                        ? OutputNames.of(item, expressions)
                        : item.path("alias").asText(),
                value));
    }

    /** DuckDB would sort by any one of the rows that DISTINCT has made one. */
    private static String distinct(
            List<JsonNode> on, JsonNode node, List<Scope.Column> columns, Function<JsonNode, String> key) {
        UnaryOperator<String> spelled = sql -> sql.matches("\\d+")
                ? columns.get(Integer.parseInt(sql) - 1).value().sql()
                : sql;
        List<String> keys = on.isEmpty()
                ? columns.stream().map(column -> column.value().sql()).toList()
                : on.stream().map(key).map(spelled).toList();
        List<String> order = modifier(node, "ORDER_MODIFIER").stream()
                .flatMap(found -> found.path("orders").valueStream())
                .map(term -> spelled.apply(key.apply(term.path("expression"))))
                .limit(on.isEmpty() ? Long.MAX_VALUE : on.size())
                .toList();
        if (!keys.containsAll(order)) {
            throw new UserError(
                    SqlState.SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION,
                    "With DISTINCT, the ORDER BY must begin with what is distinct.");
        }
        return on.isEmpty() ? "DISTINCT " : on.stream().map(key).collect(joining(", ", "DISTINCT ON (", ") "));
    }

    /** A bare name means a column of the tables before it means a selected one. In an ORDER BY, it is the other way round. */
    private static String groups(JsonNode node, Scope scope, List<Scope.Column> columns, Expressions expressions) {
        List<String> keys = Nodes.list(node, "group_expressions").stream()
                .map(item -> {
                    boolean isInput = Nodes.bareName(item)
                            .flatMap(name -> Scope.among(scope.columns(), name::equals))
                            .isPresent();
                    return (isInput ? Optional.<Integer>empty() : sortKey(item, columns))
                            .map(position -> columns.get(position).value())
                            .orElseGet(() -> expressions.sortable(item))
                            .sql();
                })
                .toList();
        List<String> sets = Nodes.list(node, "group_sets").stream()
                .map(set ->
                        set.valueStream().map(index -> keys.get(index.asInt())).collect(joining(", ", "(", ")")))
                .toList();
        return sets.isEmpty() ? "" : " GROUP BY GROUPING SETS (" + String.join(", ", sets) + ")";
    }

    /** Returns the selected column that a number or a bare name stands for. */
    private static Optional<Integer> sortKey(JsonNode item, List<Scope.Column> columns) {
        return Nodes.position(item, columns.size())
                .or(() -> Nodes.bareName(item)
                        .flatMap(name -> Scope.among(columns, name::equals))
                        .map(columns::indexOf));
    }

    private static Optional<JsonNode> modifier(JsonNode node, String type) {
        return node.path("modifiers")
                .valueStream()
                .filter(modifier -> Nodes.type(modifier).equals(type))
                .findFirst();
    }

    private static String orderAndLimit(JsonNode node, Function<JsonNode, String> key, Expressions expressions) {
        List<String> types =
                node.path("modifiers").valueStream().map(Nodes::type).toList();
        if (!String.join("", types).matches("(DISTINCT_MODIFIER)?(ORDER_MODIFIER)?(LIMIT_MODIFIER)?")) {
            throw Refusals.unsupported("these clauses after a query");
        }
        String limit = modifier(node, "LIMIT_MODIFIER").stream()
                .flatMap(found -> Stream.of("limit", "offset")
                        .filter(found::has)
                        .map(word -> {
                            Expression count = expressions.of(found.path(word));
                            Nodes.requireOnly(found, "limit offset");
                            return " " + word + " "
                                    + (count.type().isNumber()
                                                    ? Casts.explicit(count, PgType.INT8)
                                                    : Casts.implicit(count, PgType.INT8))
                                            .sql();
                        }))
                .collect(joining());
        return modifier(node, "ORDER_MODIFIER")
                        .map(found -> Expressions.orderBy(Nodes.list(found, "orders"), key))
                        .orElse("")
                + limit;
    }

    private Select combined(JsonNode node, Scope scope) {
        Nodes.requireOnly(node, "cte_map modifiers setop_type setop_all children");
        String operation = node.path("setop_type").asText();
        if (!operation.matches("UNION|EXCEPT|INTERSECT")) {
            throw Refusals.unsupported(operation.replace('_', ' '));
        }
        List<Select> parts = Nodes.list(node, "children").stream()
                .map(child -> of(child, scope))
                .toList();
        List<List<Expression>> rows = FromClause.alike(
                parts.stream().map(part -> part.valuesUnder("q")).toList());
        List<Scope.Column> columns = IntStream.range(0, rows.get(0).size())
                .mapToObj(i -> new Scope.Column(
                        parts.get(0).columns().get(i).name(),
                        Expression.raw(rows.get(0).get(i).type(), "c" + (i + 1))))
                .toList();
        String all = IntStream.range(0, parts.size())
                .mapToObj(i -> "(SELECT %s FROM (%s) q)"
                        .formatted(Select.list(rows.get(i)), parts.get(i).sql()))
                .collect(joining(" " + operation + (node.path("setop_all").asBoolean(true) ? " ALL " : " ")));
        Function<JsonNode, String> key = item -> String.valueOf(1
                + sortKey(item, columns)
                        .orElseThrow(() -> new UserError(
                                SqlState.UNDEFINED_COLUMN,
                                "The ORDER BY of a " + operation + " takes only its columns' names and positions.")));
        return new Select(all + orderAndLimit(node, key, new Expressions(translator, scope)), columns);
    }
}
