package dev.varve.project;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads the conditions among a table's settings.
 *
 * @param column turns what the user wrote into a column's name
 */
record ExpectationReader(QueryReader queries, SqlDialect dialect, UnaryOperator<String> column) {
    private static final List<String> KINDS = List.of("check", "references", "max_drop");

    /** The engine knows many more, and tells them apart when it binds the check. */
    private static final Set<String> USUAL_AGGREGATES = Set.of("count", "sum", "avg", "min", "max");

    Expectation read(YamlValue item) {
        item.allow(List.of("name", "check", "references", "max_drop", "else"));
        Expectation.Action action = item.get("else").choice(Expectation.Action.FAIL);
        if (KINDS.stream().filter(kind -> item.get(kind).isGiven()).count() != 1) {
            throw item.error("an expectation takes exactly one of check, references and max_drop.");
        }
        Optional<String> name = item.get("name").optional();
        if (item.get("max_drop").isGiven()) {
            RowLimit limit = item.get("max_drop").as(RowLimit::parseShare);
            requireSliceAction(item, action);
            return new Expectation.MaxDrop(name.orElse("max_drop: " + limit), limit, action);
        }
        if (item.get("references").isGiven()) {
            return references(item.get("references"), name, action);
        }
        String text = item.get("check").as(this::enclosed);
        SqlText sql = new SqlText(text, dialect);
        if (!sql.hasAny("select", "over")
                && sql.calls().stream().anyMatch(call -> USUAL_AGGREGATES.contains(call.name()))) {
            requireSliceAction(item, action);
        }
        return new Expectation.Check(
                name.orElse(text),
                queries.condition(item.get("check").place(), sql.hasAny("select") ? SqlText.query(text, dialect) : sql),
                text,
                action);
    }

    private static void requireSliceAction(YamlValue item, Expectation.Action action) {
        if (action.removesRows()) {
            throw item.get("else")
                    .error(
                            "this expectation is about a whole slice, as an aggregate or max_drop is, so else must be fail or warn.");
        }
    }

    /** The columns that name one table are one key. As in SQL, a key with a null in it passes. */
    private Expectation references(YamlValue setting, Optional<String> name, Expectation.Action action) {
        Map<TableName, Map<String, String>> keys = new LinkedHashMap<>();
        List<String> texts = new ArrayList<>();
        for (YamlValue entry : setting.isMapping() ? setting.entries() : List.<YamlValue>of()) {
            String target = entry.text();
            int dot = target.lastIndexOf('.');
            TableName table = TableName.tryParse(target.substring(0, Math.max(0, dot)))
                    .orElseThrow(() -> entry.error(
                            Words.quote(target) + " is not a table's column, such as silver.customers.id."));
            keys.computeIfAbsent(table, any -> new LinkedHashMap<>())
                    .put(entry.as(any -> column.apply(entry.name())), target.substring(dot + 1));
            texts.add(entry.name() + " references " + target);
        }
        if (keys.isEmpty()) {
            throw setting.error(
                    "write references as {COLUMN: TABLE.COLUMN}, such as {customer_id: silver.customers.id}.");
        }
        String condition = keys.entrySet().stream()
                .map(key -> exists(key.getKey(), key.getValue()))
                .collect(joining(" AND "));
        String text = String.join(", ", texts);
        return new Expectation.Check(
                name.orElse(text), queries.condition(setting.place(), new SqlText(condition, dialect)), text, action);
    }

    /** The other table's columns get names that no row has, so that the row's own need no qualifier. */
    private String exists(TableName table, Map<String, String> targets) {
        List<String> own = List.copyOf(targets.keySet());
        IntFunction<String> alias = i -> dialect.name("key$" + i);
        return "(%s OR EXISTS (SELECT 1 FROM (SELECT %s FROM %s) AS %s WHERE %s))"
                .formatted(
                        own.stream()
                                .map(each -> dialect.name(each) + " IS NULL")
                                .collect(joining(" OR ")),
                        IntStream.range(0, own.size())
                                .mapToObj(i ->
                                        dialect.name(requireNonNull(targets.get(own.get(i)))) + " AS " + alias.apply(i))
                                .collect(joining(", ")),
                        Stream.of(table.toString().split("\\.", -1))
                                .map(dialect::name)
                                .collect(joining(".")),
                        dialect.name("referenced$"),
                        IntStream.range(0, own.size())
                                .mapToObj(i -> alias.apply(i) + " = " + dialect.name(own.get(i)))
                                .collect(joining(" AND ")));
    }

    /** Reads a {@code delete_when}, which every reader of the table applies, on either engine. */
    String rowCondition(String text) {
        SqlText sql = new SqlText(enclosed(text), dialect);
        if (sql.hasAny("select")) {
            throw new UserError("a condition sees one row at a time, and takes no subquery. Join in a model instead.");
        }
        if (!queries.globals().usedBy(List.of(sql)).isEmpty() || sql.hasAny("$" + Globals.TODAY)) {
            throw new UserError(
                    "it takes no macro and no variable. Write the condition out, or compute a column for it in a model.");
        }
        return text;
    }

    /** A condition goes into a query between brackets, so it must not be able to leave them. */
    private String enclosed(String text) {
        int depth = 0;
        List<SqlText.Token> tokens = new SqlText(Sql.group(text), dialect).tokens();
        for (int i = 0; i < tokens.size(); i++) {
            SqlText.Token token = tokens.get(i);
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if (token.is(";") || (depth == 0) != (i == tokens.size() - 1) || tokens.size() < 3) {
                throw new UserError(Words.quote(text) + " is not one SQL condition. Check its brackets and quotes.");
            }
        }
        return text;
    }
}
