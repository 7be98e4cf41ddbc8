package dev.varve.spark;

import dev.varve.lake.engine.duckdb.DuckDbTypes;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlText;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spells Varve's own SQL for Spark: its quotes, its types and a few functions' names. What a user wrote for Spark is not touched. */
final class SqlTranslator {
    private static final Pattern GIVEN = Pattern.compile("/\\*given (\\d+)\\*/");
    private static final Map<String, String> FUNCTIONS = Map.of(
            "arbitrary",
            "first",
            "error",
            "raise_error",
            "row",
            "struct",
            "list_value",
            "array",
            "regexp_matches",
            "regexp_like",
            "epoch",
            "unix_seconds",
            "md5_number_lower",
            "xxhash64",
            "cast_to_type",
            CastByName.NAME);

    private final StringBuilder spelled = new StringBuilder();
    /** For each open bracket, the word before it. */
    private final Deque<String> brackets = new ArrayDeque<>();

    private SqlTranslator() {}

    static String of(String sql) {
        SqlTranslator translator = new SqlTranslator();
        for (String rest = sql; !rest.isEmpty(); ) {
            rest = translator.takeThroughGiven(rest);
        }
        return translator.spelled.toString();
    }

    static String name(String identifier) {
        return SqlDialect.SPARK.name(identifier);
    }

    /** Translates up to the end of the first user fragment, and returns the rest. A mark counts only between tokens, so a string cannot imitate one. */
    private String takeThroughGiven(String sql) {
        List<SqlText.Token> tokens = new SqlText(sql).tokens();
        int at = 0;
        for (int i = 0; i <= tokens.size(); i++) {
            int next = i < tokens.size() ? tokens.get(i).start() : sql.length();
            Matcher given = GIVEN.matcher(sql).region(at, next);
            if (given.lookingAt()) {
                int end = given.end() + Integer.parseInt(given.group(1));
                spelled.append(sql, given.end(), end);
                return sql.substring(end);
            }
            spelled.append(sql, at, next);
            if (i < tokens.size()) {
                i = take(sql, tokens, i);
                at = tokens.get(i).end();
            }
        }
        return "";
    }

    /** Translates one token, or a cast's type, and returns the position of the last token that it used. */
    private int take(String sql, List<SqlText.Token> tokens, int i) {
        SqlText.Token token = tokens.get(i);
        if (token.is("(")) {
            brackets.push(i > 0 ? tokens.get(i - 1).text().toLowerCase(Locale.ROOT) : "");
        } else if (token.is(")")) {
            brackets.poll();
        } else if (token.is("as") && ("cast".equals(brackets.peek()) || "try_cast".equals(brackets.peek()))) {
            int last = endOfType(tokens, i);
            spelled.append("AS ")
                    .append(type(
                            sql.substring(token.end(), tokens.get(last).end()).strip()));
            return last;
        } else if ("regexp_replace".equals(brackets.peek()) && token.text().matches("'g'|'0*\\\\1'")) {
            // Spark replaces every match from a position on, and names a group with a dollar.
            spelled.append(token.text().equals("'g'") ? "1" : token.text().replace('\\', '$'));
            return i;
        }
        boolean called = i + 1 < tokens.size() && tokens.get(i + 1).is("(");
        spelled.append(
                switch (token.type()) {
                    case QUOTED_NAME -> name(unquoted(token.text()));
                    case STRING ->
                        "'" + unquoted(token.text()).replace("\\", "\\\\").replace("'", "\\'") + "'";
                    case WORD -> called ? FUNCTIONS.getOrDefault(token.name(), token.text()) : token.text();
                    case PARAMETER, SYMBOL -> token.text();
                });
        return i;
    }

    private static int endOfType(List<SqlText.Token> tokens, int start) {
        int last = start;
        for (int depth = 0;
                last + 1 < tokens.size() && (depth > 0 || !tokens.get(last + 1).is(")"));
                last++) {
            depth += tokens.get(last + 1).is("(") ? 1 : tokens.get(last + 1).is(")") ? -1 : 0;
        }
        return last;
    }

    /** A type that Varve would not spell so, as in a source's {@code delete_when}, is left for Spark to judge. */
    private static String type(String text) {
        if (text.matches("(?i)decimal[^\\[]*")) {
            return text;
        }
        ColumnType type = DuckDbTypes.exact(text);
        return Sql.type(type).equalsIgnoreCase(text) ? SparkTypes.of(type).sql() : text;
    }

    private static String unquoted(String text) {
        String quote = text.substring(0, 1);
        return text.substring(1, Math.max(1, text.length() - 1)).replace(quote + quote, quote);
    }
}
