package dev.varve.dbt;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.EngineSession;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Turns the SQL that dbt has compiled into Varve's: with short names, and without the copies of ephemeral models. Its comments and its layout stay. */
final class Queries {
    private static final String EPHEMERAL = "__dbt__cte__";

    private final Tables tables;
    private final Translations translations;
    private final Set<String> keywords;
    private final Map<String, Table> ephemeral = new HashMap<>();

    /** @param reads the tables that the SQL names */
    record Query(String sql, Set<Table> reads) {}

    Queries(Tables tables, Translations translations, EngineSession session) {
        this.tables = tables;
        this.translations = translations;
        this.keywords = session
                .query(
                        "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')")
                .stream()
                .map(row -> row.text(0))
                .collect(toSet());
        tables.all().stream()
                .filter(table -> table.node.materialized().equals("ephemeral"))
                .forEach(table -> cteNames(table.node).forEach(name -> ephemeral.putIfAbsent(name, table)));
    }

    /** dbt 1.7 names the CTE after the model, and later ones after its alias. */
    private static Stream<String> cteNames(Node node) {
        return Stream.of(node.alias(), node.text("name")).map(name -> (EPHEMERAL + name).toLowerCase(Locale.ROOT));
    }

    /** Quotes a name only where it has to be. */
    String name(String identifier) {
        return identifier.matches("[A-Za-z_][A-Za-z0-9_]*") && !keywords.contains(identifier.toLowerCase(Locale.ROOT))
                ? identifier
                : Sql.name(identifier);
    }

    String name(Table table) {
        return name(table.name.schema()) + "." + name(table.name.table());
    }

    /** @param compiled a query of the node's, or an expression */
    Query of(Node node, String compiled) {
        Set<Table> reads = new LinkedHashSet<>();
        Map<String, Table> own = new HashMap<>();
        String text = translations.of(node, compiled);
        for (Table input : node.dependencies().stream()
                .flatMap(id -> tables.withId(id).stream())
                .toList()) {
            if (input.node.materialized().equals("ephemeral")) {
                cteNames(input.node).forEach(name -> own.put(name, input));
            }
            // Such a name is in backticks, or is a file that dbt-duckdb reads in place.
            String relation = input.node.text("relation_name");
            if (relation.matches("(?s).*[`'(].*") && text.contains(relation)) {
                text = text.replace(relation, name(input));
                reads.add(input);
            }
        }
        SqlText sql = withoutCopies(new SqlText(text));
        StringBuilder result = new StringBuilder();
        int done = 0;
        for (int at = 0; at < sql.tokens().size(); at++) {
            SqlText.Token token = sql.tokens().get(at);
            List<String> parts = relationAt(sql, at);
            Optional<Table> table = parts.isEmpty()
                    ? Optional.ofNullable(own.getOrDefault(token.name(), ephemeral.get(token.name())))
                            .filter(any -> token.type() != SqlText.TokenType.STRING)
                    : tables.at(parts);
            table.ifPresent(reads::add);
            result.append(tidy(sql.text().substring(done, token.start())));
            at += Math.max(0, 2 * parts.size() - 2);
            boolean qualifies = sql.has(at + 1, ".");
            result.append(table.map(found -> qualifies ? name(found.name.table()) : name(found))
                    .orElse(token.text()));
            done = sql.tokens().get(at).end();
        }
        return new Query(
                result.append(tidy(sql.text().substring(done))).toString().strip(), reads);
    }

    /** Templates leave empty lines, and spaces at the ends of lines. */
    private static String tidy(String between) {
        return between.indexOf('\n') < 0
                ? between
                : between.replaceAll("[ \\t]+\\n", "\n").replaceAll("\\n{3,}", "\n\n");
    }

    /** Returns the parts of a table's name that begins here. Two parts could be a column's name too, so they count only where a table must stand. */
    private List<String> relationAt(SqlText sql, int at) {
        List<String> parts = new ArrayList<>();
        for (int next = at; !sql.has(at - 1, ".") && parts.size() < 3 && isName(sql, next); next += 2) {
            parts.add(sql.tokens().get(next).name());
            if (!sql.has(next + 1, ".")) {
                break;
            }
        }
        boolean mustBeTable = sql.has(at - 1, "from") || sql.has(at - 1, "join");
        return (parts.size() == 3 || (parts.size() == 2 && mustBeTable))
                        && tables.at(parts).isPresent()
                ? parts
                : List.of();
    }

    private static boolean isName(SqlText sql, int at) {
        return at < sql.tokens().size()
                && Set.of(SqlText.TokenType.WORD, SqlText.TokenType.QUOTED_NAME)
                        .contains(sql.tokens().get(at).type());
    }

    /** dbt puts the copies first in the query's WITH, which it adds if there is none. */
    private static SqlText withoutCopies(SqlText sql) {
        List<SqlText.Token> tokens = sql.tokens();
        int first = sql.has(1, "recursive") ? 2 : 1;
        int at = first;
        int end = 0;
        while (sql.has(0, "with")
                && sql.has(at + 1, "as", "(")
                && tokens.get(at).name().startsWith(EPHEMERAL)) {
            at += 3;
            for (int depth = 1; depth > 0 && at < tokens.size(); at++) {
                depth += sql.has(at, "(") ? 1 : sql.has(at, ")") ? -1 : 0;
            }
            at += sql.has(at, ",") ? 1 : 0;
            end = tokens.get(at - 1).end();
        }
        if (end == 0) {
            return sql;
        }
        int start = tokens.get(sql.has(at - 1, ",") ? first : 0).start();
        String before = sql.text().substring(0, start).replaceFirst(" +$", " ");
        return new SqlText(before + sql.text().substring(end).stripLeading());
    }
}
