package dev.varve.sqlport.dialect;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.sqlport.dialect.function.Comparisons;
import dev.varve.sqlport.dialect.function.Functions;
import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Literals;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Translates the expressions of one scope. */
record Expressions(Translator translator, Scope scope) {
    private static final Map<String, String> COMPARISONS = Map.of(
            "COMPARE_EQUAL",
            "=",
            "COMPARE_NOTEQUAL",
            "<>",
            "COMPARE_LESSTHAN",
            "<",
            "COMPARE_GREATERTHAN",
            ">",
            "COMPARE_LESSTHANOREQUALTO",
            "<=",
            "COMPARE_GREATERTHANOREQUALTO",
            ">=",
            "COMPARE_DISTINCT_FROM",
            "IS DISTINCT FROM",
            "COMPARE_NOT_DISTINCT_FROM",
            "IS NOT DISTINCT FROM");

    Expression of(JsonNode node) {
        if (Nodes.type(node).matches("COMPARE_(NOT_)?IN") && isRow(node.at("/children/0"))) {
            return rowIn(node);
        }
        return switch (node.path("class").asText()) {
            case "CONSTANT" ->
                constant(
                        node.at("/literal/kind").asText(),
                        node.at("/literal/text").asText());
            case "PARAMETER" -> translator.parameter(node.path("identifier").asText());
            case "COLUMN_REF" -> scope.column(Nodes.names(node, "column_names"));
            case "CAST" -> cast(node);
            case "COMPARISON" ->
                Comparisons.compare(operator(Nodes.type(node)), of(node.path("left")), of(node.path("right")));
            case "BETWEEN" ->
                Expression.of(
                        PgType.BOOL,
                        "#1 AND #2",
                        Comparisons.compare(">=", of(node.path("input")), of(node.path("lower"))),
                        Comparisons.compare("<=", of(node.path("input")), of(node.path("upper"))));
            case "CONJUNCTION" ->
                Expression.raw(
                        PgType.BOOL,
                        node.path("children")
                                .valueStream()
                                .map(child -> condition(child).sql())
                                .collect(joining(
                                        Nodes.type(node).equals("CONJUNCTION_AND") ? " AND " : " OR ", "(", ")")));
            case "OPERATOR" ->
                operator(node, node.path("children").valueStream().map(this::of).toList());
            case "CASE" -> choice(node);
            case "SUBQUERY" -> subquery(node);
            case "FUNCTION", "WINDOW" -> new Calls(this).of(node);
            case "COLLATE" -> collated(node);
            case "LAMBDA" -> Functions.call("->", List.of(of(node.path("lhs")), of(node.path("expr"))));
            default ->
                throw Refusals.unsupported(
                        Nodes.type(node).equals("STAR") ? "a star within an expression" : "this kind of expression");
        };
    }

    private static boolean isRow(JsonNode node) {
        return node.path("function_name").asText().equals("row");
    }

    /** Two rows are equal if all their values are, so a null among them may leave that open. */
    private Expression rowIn(JsonNode node) {
        List<List<Expression>> rows = node.path("children")
                .valueStream()
                .map(row -> row.path("arguments")
                        .valueStream()
                        .filter(any -> isRow(row))
                        .map(value -> of(value.path("expression")))
                        .toList())
                .toList();
        List<Expression> own = rows.get(0);
        if (own.isEmpty() || rows.stream().anyMatch(row -> row.size() != own.size())) {
            throw new UserError(SqlState.SYNTAX_ERROR, "All rows of an IN must have the same number of values.");
        }
        String any = rows.stream()
                .skip(1)
                .map(row -> IntStream.range(0, own.size())
                        .mapToObj(i ->
                                Comparisons.compare("=", own.get(i), row.get(i)).sql())
                        .collect(joining(" AND ", "(", ")")))
                .collect(joining(" OR ", "(", ")"));
        return Expression.raw(PgType.BOOL, Nodes.type(node).equals("COMPARE_IN") ? any : "(NOT " + any + ")");
    }

    Expression condition(JsonNode node) {
        return Casts.implicit(of(node), PgType.BOOL);
    }

    /** Returns an expression to sort or to group by. DuckDB would take a bare constant for a position. */
    Expression sortable(JsonNode node) {
        Expression value = Casts.known(of(node));
        return value.constant().isPresent() || value.sql().matches("[-+(). \\deE]+")
                ? Expression.of(value.type(), "CAST(#1 AS " + value.type().engineType() + ")", value)
                : value;
    }

    /** Nulls sort as the greatest value. */
    static String orderBy(List<JsonNode> terms, Function<JsonNode, String> key) {
        return terms.isEmpty()
                ? ""
                : terms.stream()
                        .map(term -> {
                            boolean descends = Nodes.type(term).equals("DESCENDING");
                            String nulls = term.path("null_order").asText();
                            return key.apply(term.path("expression"))
                                    + (descends ? " DESC " : " ASC ")
                                    + (nulls.contains("FIRST") || (descends && !nulls.contains("LAST"))
                                            ? "NULLS FIRST"
                                            : "NULLS LAST");
                        })
                        .collect(joining(", ", " ORDER BY ", ""));
    }

    private static String operator(String comparison) {
        return Optional.ofNullable(COMPARISONS.get(comparison))
                .orElseThrow(() -> Refusals.unsupported("this comparison"));
    }

    private static Expression constant(String kind, String text) {
        return switch (kind) {
            case "INTEGER", "NUMERIC" -> Literals.number(text);
            case "STRING" -> Expression.untyped(text);
            case "BOOLEAN" -> Literals.of(Optional.of(text), PgType.BOOL);
            case "NULL_LITERAL" -> Expression.nullOf(PgType.UNKNOWN);
            default -> throw Refusals.unsupported("a string of bits");
        };
    }

    private Expression collated(JsonNode node) {
        if (!node.path("collation").asText().matches("C|POSIX|default|ucs_basic")) {
            throw Refusals.unsupported("any collation but \"C\"");
        }
        return Casts.implicit(of(node.path("child")), PgType.TEXT);
    }

    private Expression cast(JsonNode node) {
        Nodes.requireOnly(node, "child type_expr");
        TypeName type = TypeName.of(node.path("type_expr"));
        JsonNode child = node.path("child");
        if (Nodes.type(child).equals("ARRAY_CONSTRUCTOR") && type.type().isArray()) {
            List<Expression> items = child.path("children")
                    .valueStream()
                    .map(item -> Casts.explicit(of(item), type.type().element()))
                    .toList();
            return items.isEmpty() ? Casts.explicit(Expression.untyped("{}"), type.type()) : Casts.array(items);
        }
        Expression value = Casts.explicit(of(child), type.type());
        return type.length()
                .map(length -> Expression.of(value.type(), "left(#1, " + length + ")", value))
                .orElse(value);
    }

    private Expression operator(JsonNode node, List<Expression> operands) {
        return switch (operands.isEmpty() ? "" : Nodes.type(node)) {
            case "OPERATOR_NOT" -> Expression.of(PgType.BOOL, "NOT #1", Casts.implicit(operands.get(0), PgType.BOOL));
            case "OPERATOR_IS_NULL" -> Expression.of(PgType.BOOL, "#1 IS NULL", Casts.known(operands.get(0)));
            case "OPERATOR_IS_NOT_NULL" -> Expression.of(PgType.BOOL, "#1 IS NOT NULL", Casts.known(operands.get(0)));
            case "COMPARE_IN" -> Comparisons.in(operands.get(0), operands.subList(1, operands.size()));
            case "COMPARE_NOT_IN" ->
                Expression.of(
                        PgType.BOOL, "NOT #1", Comparisons.in(operands.get(0), operands.subList(1, operands.size())));
            case "OPERATOR_COALESCE" -> Functions.call("coalesce", operands);
            case "ARRAY_CONSTRUCTOR" -> Casts.array(operands);
            case "GROUPING_FUNCTION" -> Casts.explicit(Expression.call(PgType.INT8, "grouping", operands), PgType.INT4);
            case "ARRAY_EXTRACT" -> {
                if (!operands.get(0).type().isArray()) {
                    throw Refusals.unsupported("a subscript of a value of the type "
                            + operands.get(0).type());
                }
                yield Expression.of(
                        operands.get(0).type().element(),
                        "CASE WHEN #2 > 0 THEN list_extract(#1, #2) END",
                        operands.get(0),
                        Casts.implicit(operands.get(1), PgType.INT8));
            }
            default -> throw Refusals.unsupported("this operator");
        };
    }

    private Expression choice(JsonNode node) {
        List<JsonNode> branches = Nodes.list(node, "case_checks");
        List<Expression> conditions = branches.stream()
                .map(branch -> condition(branch.path("when_expr")))
                .toList();
        List<Expression> values = Casts.common(Stream.concat(
                        branches.stream().map(branch -> branch.path("then_expr")), Stream.of(node.path("else_expr")))
                .map(this::of)
                .toList());
        return Expression.raw(
                values.get(0).type(),
                IntStream.range(0, branches.size())
                        .mapToObj(i -> "WHEN %s THEN %s "
                                .formatted(
                                        conditions.get(i).sql(), values.get(i).sql()))
                        .collect(joining(
                                "",
                                "(CASE ",
                                "ELSE " + values.get(branches.size()).sql() + " END)")));
    }

    private Expression subquery(JsonNode node) {
        JsonNode inner = node.at("/subquery/node");
        String kind = node.path("subquery_type").asText();
        // DuckDB's parser writes ANY (array) as a subquery of this shape.
        if (kind.equals("ANY")
                && Nodes.type(inner.path("from_table")).equals("EMPTY")
                && !inner.has("where_clause")
                && inner.at("/select_list/0/function_name").asText().equals("unnest")) {
            return Comparisons.any(
                    operator(node.path("comparison_type").asText()),
                    of(node.path("child")),
                    of(inner.at("/select_list/0/arguments/0/expression")));
        }
        Select query = translator.subquery(inner, scope);
        if (kind.equals("EXISTS")) {
            return Expression.raw(PgType.BOOL, "(EXISTS (" + query.sql() + "))");
        }
        if (query.columns().size() != 1) {
            throw new UserError(SqlState.SYNTAX_ERROR, "A subquery here must give one column.");
        }
        Expression column = query.under("q").get(0).value();
        if (kind.equals("SCALAR")) {
            return Expression.raw(column.type().unbounded(), "(" + query.sql() + ")");
        }
        String operator = operator(node.path("comparison_type").asText());
        List<Expression> comparable = Comparisons.comparable(operator, of(node.path("child")), column);
        // Here, DuckDB would round a decimal to the other's scale.
        List<Expression> both = Casts.common(comparable);
        return Expression.raw(
                PgType.BOOL,
                "(%s %s ANY (SELECT %s FROM (%s) q))"
                        .formatted(both.get(0).sql(), operator, both.get(1).sql(), query.sql()));
    }
}
