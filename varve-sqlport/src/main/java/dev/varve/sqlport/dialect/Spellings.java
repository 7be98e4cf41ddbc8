package dev.varve.sqlport.dialect;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlText;
import dev.varve.sqlport.dialect.value.Refusals;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Respells a query before DuckDB parses it, where its tree would lose a difference that matters to PostgreSQL. */
final class Spellings {
    /** Begins the name of a function that stands for a keyword, or that is not to be taken for the syntax which DuckDB turns into its name. */
    static final String WRITTEN = "written:";

    private static final Set<String> KEYWORDS = Set.of(
            "current_date",
            "current_timestamp",
            "localtimestamp",
            "localtime",
            "current_time",
            "current_user",
            "session_user",
            "current_role",
            "user",
            "current_catalog",
            "current_schema");
    private static final Set<String> OF_SYNTAX = Set.of(
            "date",
            "date_part",
            "regexp_matches",
            "regexp_full_match",
            "like_escape",
            "ilike_escape",
            "count_star",
            "quantile_cont",
            "quantile_disc");
    private static final Set<String> UNITS = Set.of("year", "month", "day", "hour", "minute", "second");

    private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\(?:u(\\p{XDigit}{4})|U00(\\p{XDigit}{6})|.)");

    private Spellings() {}

    static String forParser(SqlText query) {
        return query.replacing(at -> respelled(query, at)).text();
    }

    private static Optional<String> respelled(SqlText query, int at) {
        SqlText.Token token = query.tokens().get(at);
        if (hasUnit(query, at)) {
            return Optional.of(
                    "'" + token.name() + " " + query.tokens().get(at + 1).name() + "'");
        }
        if (hasUnit(query, at - 1)
                || query.isSchema(at, "pg_catalog")
                || (at > 0 && query.isSchema(at - 1, "pg_catalog"))) {
            return Optional.of(" ");
        }
        if (token.type() != SqlText.TokenType.WORD) {
            return token.type() == SqlText.TokenType.STRING
                            && at > 0
                            && query.tokens().get(at - 1).end() == token.start()
                    ? prefixed(query.tokens().get(at - 1), token.text())
                    : Optional.empty();
        }
        // PostgreSQL folds only the letters of ASCII.
        String word = token.text()
                .chars()
                .collect(
                        StringBuilder::new,
                        (text, letter) -> text.append((char) (letter < 128 ? Character.toLowerCase(letter) : letter)),
                        StringBuilder::append)
                .toString();
        boolean isCalled = query.has(at + 1, "(");
        boolean isName = query.has(at - 1, "as")
                || query.has(at + 1, ".")
                || (query.has(at - 1, ".") && !query.has(at - 2, "pg_catalog"));
        if ((OF_SYNTAX.contains(word) && isCalled) || (KEYWORDS.contains(word) && !isName)) {
            return Optional.of(Sql.name(WRITTEN + word) + (isCalled ? "" : "()"));
        }
        return Optional.of(isType(query, at) ? type(query, at, word) : word);
    }

    /** DuckDB knows no escapes for Unicode, and keeps the spaces at the end of a national text, which PostgreSQL takes as padding. */
    private static Optional<String> prefixed(SqlText.Token prefix, String text) {
        if (prefix.is("&") || (prefix.is("n") && text.endsWith(" '"))) {
            throw Refusals.unsupported("a text that is written as U&'…', or as N'…' with spaces at its end");
        }
        return Optional.of(text)
                .filter(any -> prefix.is("e"))
                .map(any -> ESCAPE.matcher(text).replaceAll(escape -> {
                    String digits = requireNonNullElse(escape.group(1), requireNonNullElse(escape.group(2), ""));
                    if (digits.isEmpty()
                            ? escape.group().matches("\\\\[uU]")
                            : Integer.parseInt(digits, 16) > Character.MAX_CODE_POINT) {
                        throw new UserError(SqlState.SYNTAX_ERROR, "An escape names no character of Unicode.");
                    }
                    return Matcher.quoteReplacement(
                            digits.isEmpty()
                                    ? escape.group()
                                    : Character.toString(Integer.parseInt(digits, 16))
                                            .replace("\\", "\\\\")
                                            .replace("'", "''"));
                }));
    }

    /** Returns whether a text is that of {@code INTERVAL '3' DAY}. */
    private static boolean hasUnit(SqlText query, int at) {
        return query.has(at - 1, "interval")
                && at + 1 < query.tokens().size()
                && query.tokens().get(at).text().matches("'[+-]?\\d+'")
                && UNITS.stream().anyMatch(unit -> query.has(at + 1, unit))
                && !query.has(at + 2, "to");
    }

    private static boolean isType(SqlText query, int at) {
        return query.has(at - 2, ":", ":")
                || (query.has(at - 1, "as") && Stream.of(")", "(", "[").anyMatch(next -> query.has(at + 1, next)))
                || (at + 1 < query.tokens().size() && query.tokens().get(at + 1).type() == SqlText.TokenType.STRING);
    }

    /** To DuckDB, a float is a real, and a character is not padded. */
    private static String type(SqlText query, int at, String word) {
        if ((word.matches("n?char|character|bpchar") && !query.has(at + 1, "varying"))
                || (word.equals("interval") && UNITS.stream().anyMatch(unit -> query.has(at + 1, unit)))) {
            throw Refusals.unsupported(
                    word.equals("interval")
                            ? "an interval that is limited to some fields"
                            : "the padded type " + word + ". Cast to text");
        }
        return word.equals("float") && !query.has(at + 1, "(") ? "float8" : word;
    }
}
