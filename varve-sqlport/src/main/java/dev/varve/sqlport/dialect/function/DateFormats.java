package dev.varve.sqlport.dialect.function;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Literals;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** {@code to_char}, {@code to_date} and {@code to_timestamp}, by PostgreSQL's template patterns. */
final class DateFormats {
    /** A pattern that is followed by a suffix such as TH does not match, and is refused with all other letters. */
    private static final Pattern PIECE = Pattern.compile(
            "\\G(?:(?<fill>FM|fm)?(?<pattern>(?i:IYYY|YYYY|YY(?!Y)|HH24|HH12|HH|MI|SS(?!SS)|MS|US|MM|DDD|DD|IW|ID(?!DD)|WW|AM|PM)|MONTH|Month|month|MON|Mon|mon|DAY|Day|day|DY|Dy|dy|(?i:D|W|Q))(?!(?i:th|sp))|\"(?<quoted>[^\"\\\\]*)\"|(?<plain>[^\\p{L}\"\\\\]))");

    /** The expression and the width of each number. */
    private static final Map<String, Map.Entry<String, Integer>> NUMBERS = Map.ofEntries(
            number("IYYY", "isoyear(#1)", 4),
            number("YYYY", "year(#1)", 4),
            number("YY", "year(#1) % 100", 2),
            number("HH24", "hour(#1)", 2),
            number("HH12", "(hour(#1) + 11) % 12 + 1", 2),
            number("HH", "(hour(#1) + 11) % 12 + 1", 2),
            number("MI", "minute(#1)", 2),
            number("SS", "second(#1)", 2),
            number("MS", "millisecond(#1) % 1000", 3),
            number("US", "microsecond(#1) % 1000000", 6),
            number("MM", "month(#1)", 2),
            number("DDD", "dayofyear(#1)", 3),
            number("DD", "day(#1)", 2),
            number("IW", "week(#1)", 2),
            number("ID", "isodow(#1)", 1),
            number("WW", "(dayofyear(#1) + 6) // 7", 2),
            number("D", "dayofweek(#1) + 1", 1),
            number("W", "(day(#1) + 6) // 7", 1),
            number("Q", "quarter(#1)", 1));

    /** What DuckDB's strftime and strptime call each. */
    private static final Map<String, String> SPECIFIERS = Map.ofEntries(
            Map.entry("YYYY", "%Y"),
            Map.entry("MM", "%m"),
            Map.entry("DD", "%d"),
            Map.entry("HH24", "%H"),
            Map.entry("HH12", "%I"),
            Map.entry("HH", "%I"),
            Map.entry("MI", "%M"),
            Map.entry("SS", "%S"),
            Map.entry("US", "%f"),
            Map.entry("MS", "%g"),
            Map.entry("AM", "%p"),
            Map.entry("PM", "%p"),
            Map.entry("MONTH", "%B"),
            Map.entry("MON", "%b"),
            Map.entry("DAY", "%A"),
            Map.entry("DY", "%a"));

    /** @param pattern empty for text that stands for itself */
    private record Piece(String pattern, boolean fills, String text) {
        String upper() {
            return pattern.toUpperCase(Locale.ROOT);
        }
    }

    private DateFormats() {}

    private static Map.Entry<String, Map.Entry<String, Integer>> number(String pattern, String value, int width) {
        return Map.entry(pattern, Map.entry(value, width));
    }

    private static List<Piece> pieces(String format) {
        List<Piece> pieces = new ArrayList<>();
        Matcher piece = PIECE.matcher(format);
        int end = 0;
        for (;
                piece.find() && piece.group().matches("(?s)\".*|(FM|fm)?([^a-z]+|[^A-Z]+|Mon.*|Da?y)");
                end = piece.end()) {
            pieces.add(new Piece(
                    requireNonNullElse(piece.group("pattern"), ""),
                    piece.group("fill") == null,
                    requireNonNullElse(piece.group("quoted"), piece.group())));
        }
        if (end < format.length()) {
            throw Refusals.unsupported("the format of a time that goes on with " + Words.quote(format.substring(end)));
        }
        return pieces;
    }

    static Expression format(Expression given, String format) {
        Expression time = Casts.explicit(given, PgType.TIMESTAMP)
                .unless("isinf(#1) OR year(#1) < 1", "Such a time cannot be formatted here.");
        // A user's text is an operand, so that nothing in it is taken for a part of the template.
        List<Piece> pieces = pieces(format);
        String template = IntStream.range(0, pieces.size())
                .mapToObj(i -> pieces.get(i).pattern.isEmpty() ? "#2[" + (i + 1) + "]" : formatted(pieces.get(i)))
                .collect(joining(" || "));
        return pieces.isEmpty()
                ? Expression.nullOf(PgType.TEXT)
                : Expression.of(
                        PgType.TEXT,
                        "CASE WHEN #1 IS NOT NULL THEN " + template + " END",
                        time,
                        Expression.raw(
                                PgType.TEXT.array(),
                                "[" + Sql.texts(pieces.stream().map(Piece::text).toList()) + "]"));
    }

    private static String formatted(Piece piece) {
        Map.Entry<String, Integer> number = NUMBERS.get(piece.upper());
        if (number != null) {
            return "printf('%%0%sd', %s)"
                    .formatted(piece.fills || piece.upper().matches("[MU]S") ? number.getValue() : 1, number.getKey());
        }
        String word = "strftime(#1, '%s')".formatted(SPECIFIERS.get(piece.upper()));
        String padded = piece.fills && piece.upper().matches("MONTH|DAY") ? "rpad(%s, 9, ' ')".formatted(word) : word;
        return (piece.pattern.equals(piece.upper())
                        ? "upper(%s)"
                        : Character.isLowerCase(piece.pattern.charAt(0)) ? "lower(%s)" : "%s")
                .formatted(padded);
    }

    /** PostgreSQL reads a text that fits its format only loosely. That is an error here. */
    static Expression parse(Expression text, String format, PgType type) {
        Optional<String> constant = text.constant().flatMap(any -> text.requireConstant(""));
        // As a literal, a tool's time filter lets the query skip files.
        if (constant.filter(iso -> format.matches("YYYY-MM-DD( HH24:MI(:SS(\\.US)?)?)?")
                        && iso.matches(
                                format.replace("US", "\\d{6}").replace("24", "").replaceAll("[A-Z]", "\\\\d")))
                .isPresent()) {
            return Literals.of(constant, type);
        }
        List<Piece> pieces = pieces(format);
        List<String> patterns = pieces.stream()
                .map(Piece::upper)
                .filter(pattern -> !pattern.isEmpty())
                .toList();
        boolean isHalfDay = patterns.contains("AM") || patterns.contains("PM");
        if (!patterns.contains("YYYY")
                || !SPECIFIERS.keySet().containsAll(patterns)
                || isHalfDay != (patterns.contains("HH") || patterns.contains("HH12"))) {
            throw Refusals.unsupported("reading a time by the format " + Words.quote(format));
        }
        String specifiers = pieces.stream()
                .map(piece -> SPECIFIERS.getOrDefault(piece.upper(), piece.text.replace("%", "%%")))
                .collect(joining());
        return Casts.explicit(
                Expression.of(PgType.TIMESTAMP, "strptime(#1, #2)", text, Expression.text(specifiers))
                        .unless("isinf(#1) OR year(#1) < 1", "A text is no time in its format."),
                type);
    }
}
