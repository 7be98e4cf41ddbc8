package dev.varve.sqlport.dialect;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.sqlport.dialect.function.Aggregates;
import dev.varve.sqlport.dialect.function.Functions;
import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Literals;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Translates the calls of functions, aggregates and window functions. */
record Calls(Expressions expressions) {
    /** The functions that DuckDB's parser writes for PostgreSQL's syntax. */
    private static final Map<String, String> OF_SYNTAX = Map.of(
            "count_star",
            "count",
            "date_part",
            "extract",
            "trim",
            "btrim",
            "quantile_cont",
            "percentile_cont",
            "quantile_disc",
            "percentile_disc");

    private static final List<String> INTERVAL_PARTS =
            List.of("years", "months", "weeks", "days", "hours", "mins", "secs");

    /** Returns the name that PostgreSQL knows a call by. */
    static String nameOf(JsonNode call) {
        String name = call.path("function_name").asText();
        return name.startsWith(Spellings.WRITTEN)
                ? name.substring(Spellings.WRITTEN.length())
                : OF_SYNTAX.getOrDefault(name, name);
    }

    Expression of(JsonNode node) {
        String name = nameOf(node);
        if (node.path("function_name").asText().matches(Spellings.WRITTEN + "(regexp|i?like|count|quantile)_.*")
                || name.isEmpty()) {
            throw Refusals.unsupported("the function " + name);
        }
        if (name.matches("row|mode")) {
            throw Refusals.unsupported(name.equals("row") ? "a row of several values here" : "the aggregate mode");
        }
        if (node.path("class").asText().equals("WINDOW") || Aggregates.includes(name)) {
            return aggregate(name, node);
        }
        Nodes.requireOnly(node.path("order_bys"), "");
        Nodes.requireOnly(node, "function_name is_operator arguments qualified_name order_bys");
        if (name.equals("make_interval")) {
            return Functions.call(name, intervalParts(Nodes.list(node, "arguments")));
        }
        List<Expression> arguments = arguments(node);
        return expressions
                .translator()
                .ofSession(name)
                .filter(any -> arguments.isEmpty())
                .orElseGet(() -> Functions.call(name, arguments));
    }

    private List<Expression> arguments(JsonNode node) {
        return node.path("arguments")
                .valueStream()
                .map(argument -> {
                    Nodes.requireOnly(argument, "expression");
                    return expressions.of(argument.path("expression"));
                })
                .toList();
    }

    /** These may be given by name, as psqlODBC does for {@code timestampadd}. */
    private List<Expression> intervalParts(List<JsonNode> given) {
        List<Expression> parts = new ArrayList<>(Collections.nCopies(INTERVAL_PARTS.size(), Literals.number("0")));
        for (int i = 0; i < given.size(); i++) {
            String name = given.get(i).path("name").asText();
            int position = name.isEmpty() ? i : INTERVAL_PARTS.indexOf(name);
            if (position < 0 || position >= parts.size()) {
                throw Refusals.unsupported("make_interval with these arguments");
            }
            parts.set(position, expressions.of(given.get(i).path("expression")));
        }
        return parts;
    }

    private Expression aggregate(String name, JsonNode node) {
        Nodes.requireOnly(
                node,
                "function_name arguments qualified_name order_bys distinct filter filter_expr partitions orders start end start_expr end_expr exclude_clause");
        List<JsonNode> order = Nodes.list(node.path("order_bys"), "orders");
        boolean isPercentile = name.startsWith("percentile");
        if (isPercentile && (order.size() != 1 || Nodes.type(order.get(0)).equals("DESCENDING"))) {
            throw Refusals.unsupported("a percentile, unless it is within a group of one ascending order");
        }
        List<Expression> arguments = Stream.concat(
                        (name.equals("count") ? counted(node) : arguments(node)).stream(),
                        order.stream()
                                .filter(any -> isPercentile)
                                .map(term -> expressions.sortable(term.path("expression"))))
                .toList();
        // PostgreSQL finds the distinct values by sorting them, and reports rely on that order.
        boolean sortsItself = order.isEmpty() && node.path("distinct").asBoolean() && name.endsWith("_agg");
        String sorted = isPercentile ? "" : orderBy(order);
        String filter = Stream.of("filter", "filter_expr")
                .filter(node::has)
                .map(field -> " FILTER (WHERE "
                        + expressions.condition(node.path(field)).sql() + ")")
                .collect(joining());
        String over = node.path("class").asText().equals("WINDOW") ? window(node) : "";
        return Aggregates.of(
                name,
                arguments,
                (type, function, given) -> Expression.raw(
                        type,
                        "(%s(%s%s%s)%s%s)"
                                .formatted(
                                        function,
                                        node.path("distinct").asBoolean() ? "DISTINCT " : "",
                                        Expression.list(given),
                                        sortsItself && given.get(0).constant().isEmpty()
                                                ? " ORDER BY " + given.get(0).sql()
                                                : sorted,
                                        filter,
                                        over)));
    }

    /** A row of several values can be counted, and no more. */
    private List<Expression> counted(JsonNode node) {
        JsonNode only = node.at("/arguments/0/expression");
        return only.path("function_name").asText().equals("row")
                        && node.path("arguments").size() == 1
                ? List.of(Expression.call(
                        PgType.JSON,
                        "row",
                        arguments(only).stream().map(Casts::known).toList()))
                : arguments(node);
    }

    private String orderBy(List<JsonNode> terms) {
        return Expressions.orderBy(terms, key -> expressions.sortable(key).sql());
    }

    private String window(JsonNode node) {
        List<Expression> partitions =
                node.path("partitions").valueStream().map(expressions::sortable).toList();
        String units = Stream.of("start", "end")
                .map(side -> node.path(side).asText().replaceFirst(".*_", ""))
                .filter(unit -> unit.matches("ROWS|RANGE|GROUPS"))
                .findFirst()
                .orElse("ROWS");
        String excluded = node.path("exclude_clause").asText("NO_OTHER");
        return " OVER (%s%s %s BETWEEN %s AND %s%s)"
                .formatted(
                        partitions.isEmpty() ? "" : "PARTITION BY " + Expression.list(partitions),
                        orderBy(Nodes.list(node, "orders")),
                        units,
                        bound(node, "start"),
                        bound(node, "end"),
                        excluded.equals("NO_OTHER") ? "" : " EXCLUDE " + excluded.replace('_', ' '));
    }

    private String bound(JsonNode node, String side) {
        String bound = node.path(side).asText();
        String words = bound.replaceAll("^EXPR_|_(ROWS|RANGE|GROUPS)$", "").replace('_', ' ');
        if (!bound.startsWith("EXPR_")) {
            return words;
        }
        PgType order = bound.endsWith("RANGE")
                ? expressions.sortable(node.at("/orders/0/expression")).type()
                : PgType.INT8;
        PgType offset = order.isWhole()
                ? PgType.INT8
                : order.isFloat() ? PgType.FLOAT8 : order.isNumber() ? order : PgType.INTERVAL;
        Expression given = Casts.implicit(expressions.of(node.path(side + "_expr")), offset);
        if (given.type().scale() > order.scale() || order.isHeldAsDouble() || order.is(WireType.FLOAT4)) {
            throw Refusals.unsupported("this range of a window");
        }
        return given.unless("#1 IS NULL OR #1 < #1 - #1", "The offset of a frame cannot be null or negative.")
                        .sql() + " " + words;
    }
}
