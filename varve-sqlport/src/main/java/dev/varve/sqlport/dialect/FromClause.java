package dev.varve.sqlport.dialect;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.Sql;
import dev.varve.spi.Dialect;
import dev.varve.sqlport.dialect.function.Comparisons;
import dev.varve.sqlport.dialect.function.Functions;
import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A translated FROM clause, or a part of one, with the names that it brings. */
record FromClause(String sql, List<Scope.Table> tables, List<Scope.Column> columns) {
    private static final FromClause NOTHING = new FromClause("", List.of(), List.of());

    static FromClause of(JsonNode node, Scope outer, Translator translator) {
        return new Reader(outer, translator).item(node, NOTHING);
    }

    /** Returns rows in which each column has one type, as those of VALUES and of a UNION must. */
    static List<List<Expression>> alike(List<List<Expression>> rows) {
        if (rows.stream().map(List::size).distinct().count() > 1) {
            throw new UserError(SqlState.SYNTAX_ERROR, "All parts must have the same number of columns.");
        }
        List<List<Expression>> columns = IntStream.range(0, rows.get(0).size())
                .mapToObj(i -> Casts.common(rows.stream().map(row -> row.get(i)).toList()))
                .toList();
        return IntStream.range(0, rows.size())
                .mapToObj(i -> columns.stream().map(column -> column.get(i)).toList())
                .toList();
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private record Reader(Scope outer, Translator translator) {
        /** @param before what stands to its left, which a lateral item may name */
        FromClause item(JsonNode node, FromClause before) {
            Scope lateral = outer.inner(before.tables, before.columns);
            return switch (Nodes.type(node)) {
                case "EMPTY" -> NOTHING;
                case "BASE_TABLE" -> table(node);
                case "JOIN" -> join(node, before);
                case "SUBQUERY" -> subquery(node, translator.hasLateral() ? lateral : outer);
                case "EXPRESSION_LIST" -> values(node);
                case "TABLE_FUNCTION" -> function(node, lateral);
                default -> throw Refusals.unsupported("this kind of FROM");
            };
        }

        private static FromClause named(JsonNode node, List<String> name, String sql, List<Scope.Column> own) {
            List<Scope.Column> columns = Select.renamed(own, Nodes.names(node, "column_name_alias"));
            return new FromClause(
                    sql,
                    List.of(new Scope.Table(
                            node.path("alias").asText().isEmpty()
                                    ? name
                                    : List.of(node.path("alias").asText()),
                            columns)),
                    columns);
        }

        private FromClause table(JsonNode node) {
            Nodes.requireOnly(node, "catalog_name schema_name table_name column_name_alias qualified_name");
            List<String> written = Nodes.names(node.path("qualified_name"), "path");
            String alias = translator.newAlias();
            Select defined = written.size() == 1 ? outer.withQueries().get(written.get(0)) : null;
            if (defined != null) {
                return named(node, written, defined.sql() + " " + alias, defined.under(alias));
            }
            List<String> name =
                    written.stream().map(part -> part.toLowerCase(Locale.ROOT)).toList();
            Dialect.Table table = translator
                    .lake()
                    .find(name)
                    .orElseThrow(() -> translator.lake().noTable(name));
            return named(
                    node,
                    written,
                    name.stream().map(Sql::name).collect(joining(".")) + " " + alias,
                    table.columns().columns().stream()
                            .map(column -> {
                                PgType type = PgType.of(column.type());
                                String value = alias + "." + Sql.name(column.name());
                                boolean differs =
                                        (table.isView() && !column.type().isNested()) || column.type() == Scalar.BYTE;
                                return new Scope.Column(
                                        column.name(),
                                        Expression.raw(
                                                type,
                                                differs
                                                        ? "CAST(%s AS %s)".formatted(value, type.engineType())
                                                        : value));
                            })
                            .toList());
        }

        private FromClause subquery(JsonNode node, Scope scope) {
            Nodes.requireOnly(node, "subquery column_name_alias");
            Select query = new Selects(translator).of(node.at("/subquery/node"), scope);
            String alias = translator.newAlias();
            return named(node, List.of(alias), "(" + query.sql() + ") " + alias, query.under(alias));
        }

        private FromClause values(JsonNode node) {
            Expressions expressions = new Expressions(translator, outer);
            List<List<Expression>> rows = alike(Nodes.list(node, "values").stream()
                    .map(row -> row.valueStream().map(expressions::of).toList())
                    .toList());
            String alias = translator.newAlias();
            List<String> names = IntStream.rangeClosed(1, rows.get(0).size())
                    .mapToObj(i -> "column" + i)
                    .toList();
            return named(
                    node,
                    List.of(alias),
                    "(VALUES %s) %s(%s)"
                            .formatted(
                                    rows.stream()
                                            .map(row -> "(" + Expression.list(row) + ")")
                                            .collect(joining(", ")),
                                    alias,
                                    String.join(", ", names)),
                    IntStream.range(0, names.size())
                            .mapToObj(i -> new Scope.Column(
                                    names.get(i),
                                    Expression.raw(rows.get(0).get(i).type(), alias + "." + names.get(i))))
                            .toList());
        }

        /** A function's only column goes by the function's alias. */
        private FromClause function(JsonNode node, Scope scope) {
            Nodes.requireOnly(node, "function column_name_alias");
            String name = node.at("/function/function_name").asText();
            if (!name.matches("generate_series|unnest")) {
                throw Refusals.unsupported("the function " + name + " in a FROM clause");
            }
            Expression value = new Expressions(translator, scope).of(node.path("function"));
            String alias = translator.newAlias();
            return named(
                    node,
                    List.of(name),
                    "(SELECT %s AS c1) %s".formatted(value.sql(), alias),
                    List.of(new Scope.Column(
                            node.path("alias").asText().isEmpty()
                                    ? name
                                    : node.path("alias").asText(),
                            Expression.raw(value.type(), alias + ".c1"))));
        }

        private FromClause join(JsonNode node, FromClause before) {
            Nodes.requireOnly(node, "left right condition join_type ref_type using_columns is_implicit");
            String type = node.path("join_type").asText().replace("OUTER", "FULL");
            String kind = node.path("ref_type").asText();
            if (!type.matches("INNER|LEFT|RIGHT|FULL")
                    || !kind.matches("REGULAR|NATURAL|CROSS")
                    || !node.path("alias").asText().isEmpty()) {
                throw Refusals.unsupported("this kind of join");
            }
            FromClause left = item(node.path("left"), before);
            FromClause right = item(
                    node.path("right"),
                    new FromClause("", both(before.tables, left.tables), both(before.columns, left.columns)));
            List<Scope.Table> tables = both(left.tables, right.tables);
            List<String> shared = kind.equals("NATURAL")
                    ? left.columns.stream()
                            .map(Scope.Column::name)
                            .filter(name ->
                                    Scope.among(right.columns, name::equals).isPresent())
                            .toList()
                    : Nodes.names(node, "using_columns");
            List<String> conditions = new ArrayList<>();
            List<Scope.Column> merged = new ArrayList<>();
            List<Scope.Column> others = new ArrayList<>(both(left.columns, right.columns));
            if (node.has("condition")) {
                conditions.add(new Expressions(translator, outer.inner(tables, List.copyOf(others)))
                        .condition(node.path("condition"))
                        .sql());
            }
            for (String name : shared) {
                List<Scope.Column> pair = Stream.of(left, right)
                        .map(side -> Scope.inAnyCase(side.columns, name)
                                .orElseThrow(() -> new UserError(
                                        SqlState.UNDEFINED_COLUMN, "One side of a join has no column " + name + ".")))
                        .toList();
                List<Expression> values =
                        Casts.common(pair.stream().map(Scope.Column::value).toList());
                conditions.add(Comparisons.compare(
                                "=", pair.get(0).value(), pair.get(1).value())
                        .sql());
                merged.add(new Scope.Column(
                        name,
                        type.equals("FULL")
                                ? Functions.call("coalesce", values)
                                : values.get(type.equals("RIGHT") ? 1 : 0)));
                others.removeAll(pair);
            }
            return new FromClause(
                    "(%s %s JOIN %s ON %s)"
                            .formatted(
                                    left.sql,
                                    type,
                                    right.sql,
                                    conditions.isEmpty() ? "true" : String.join(" AND ", conditions)),
                    tables,
                    both(merged, others));
        }
    }
}
