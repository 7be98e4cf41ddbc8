package dev.varve.project;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.QueryShape;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlParser;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;

/** Finds what a query or a condition reads, by itself and through its macros. */
record QueryReader(SqlParser parser, Globals globals) {
    /** Without one of these, a condition has no subquery, and the parser need not start for it. */
    private static final String[] OPEN_A_SUBQUERY = {
        "select", "from", "table", "pivot", "unpivot", "pivot_wider", "pivot_longer", "summarize", "describe", "show"
    };

    /** @param words those of its settings, which may name columns too */
    ModelQuery query(FileLine place, SqlText sql, Collection<String> words) {
        if (sql.tokens().isEmpty()) {
            throw place.error("there is no query. A model is one SELECT.");
        }
        String advice = "A model is one plain SELECT, without templates."
                + (sql.normalized().matches("(?s).*\\{ \\{ (ref|source) \\(.*")
                        ? " Name an input as schema.table."
                        : "");
        if (sql.normalized().matches("(?is).*\\binterval \\$.*")) {
            advice = "After interval, a variable needs brackets, as in interval ($days) day.";
        }
        refuseMacrosOnSpark(sql, place::atLine);
        return withMacros(place, sql, parse(sql, place::atLine, advice), words, place::atLine);
    }

    /** @param place the setting's, which stands for all lines of its text */
    ModelQuery condition(FileLine place, SqlText sql) {
        refuseMacrosOnSpark(sql, line -> place);
        QueryOutline.Select outline =
                sql.hasAny(OPEN_A_SUBQUERY) || !globals.calledBy(sql).isEmpty()
                        ? parse(
                                new SqlText("SELECT " + Sql.group(sql.text()), sql.dialect()),
                                line -> place,
                                "A check is one SQL condition.")
                        : QueryOutline.Select.NOTHING;
        return withMacros(place, sql, outline, Set.of(), line -> place);
    }

    private void refuseMacrosOnSpark(SqlText sql, IntFunction<FileLine> lines) {
        for (SqlText.Token call : sql.dialect() == SqlDialect.SPARK ? sql.calls() : List.<SqlText.Token>of()) {
            Macro macro = globals.macros().get(call.name());
            if (macro != null) {
                throw lines.apply(sql.line(call.start()))
                        .error(
                                "a model on Spark cannot call the macro %s (%s), since macros are DuckDB's. Write the expression out, or use engine: duckdb."
                                        .formatted(macro.name(), macro.place()));
            }
        }
    }

    QueryOutline.Select parse(SqlText sql, IntFunction<FileLine> lines, String advice) {
        QueryOutline outline = parser.outline(sql);
        if (outline instanceof QueryOutline.Invalid invalid) {
            throw lines.apply(invalid.line()).error(invalid.message() + ". " + advice);
        }
        QueryOutline.Select select = (QueryOutline.Select) outline;
        for (QueryOutline.Reference read : select.outsideReads()) {
            if (!globals.macros().containsKey(read.name())) {
                throw lines.apply(read.line())
                        .error(read.name()
                                + " reads data that no receipt can follow. Make it a source in varve.yaml, and select from that."
                                + Words.suggest(read.name(), globals.macros().keySet()));
            }
        }
        return select;
    }

    private void refuseListsInBrackets(SqlText sql, IntFunction<FileLine> lines) {
        for (SqlText.Token variable : sql.parameters()) {
            if (Variables.isList(globals.variables().getOrDefault(variable.name(), ""))
                    && sql.normalized().toLowerCase(Locale.ROOT).contains(" in ( $" + variable.name() + " )")) {
                throw lines.apply(sql.line(variable.start()))
                        .error(
                                "%s is a list already. Leave out the brackets, as in: x in %1$s. On Spark, write array_contains(%1$s, x)."
                                        .formatted(variable.text()));
            }
        }
    }

    private ModelQuery withMacros(
            FileLine place,
            SqlText sql,
            QueryOutline.Select outline,
            Collection<String> words,
            IntFunction<FileLine> lines) {
        refuseListsInBrackets(sql, lines);
        Map<TableName, Integer> references = references(outline, lines);
        Set<String> names = new HashSet<>(sql.names());
        names.addAll(words);
        List<Macro> macros = globals.calledBy(sql);
        List<QueryShape> relations = new ArrayList<>(List.of(outline.shape()));
        for (Macro macro : macros) {
            names.addAll(macro.definition().names());
            int line = lines.apply(sql.line(sql.calls().stream()
                            .filter(call -> globals.macros().containsKey(call.name()))
                            .findFirst()
                            .orElseThrow()
                            .start()))
                    .line();
            for (TableName table : macro.tables()) {
                references.putIfAbsent(table, line);
                relations.add(new QueryShape.Table(table.toString()));
            }
        }
        // An expression uses its arguments, as any function does. Any other macro may use every column that it can
        // reach.
        return new ModelQuery(
                place,
                sql,
                references,
                macros.stream().allMatch(Macro::isExpression) ? outline : outline.usingAllOf(relations),
                names);
    }

    static Map<TableName, Integer> references(QueryOutline.Select outline, IntFunction<FileLine> lines) {
        Map<TableName, Integer> references = new TreeMap<>();
        for (QueryOutline.Reference table : outline.tables()) {
            FileLine place = lines.apply(table.line());
            references.putIfAbsent(
                    TableName.tryParse(table.name())
                            .orElseThrow(() -> place.error(
                                    Words.quote(table.name()) + " is not a table name. Write table or schema.table.")),
                    place.line());
        }
        return references;
    }
}
