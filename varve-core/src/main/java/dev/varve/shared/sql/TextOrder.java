package dev.varve.shared.sql;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The order that a text stands for: {@code 9} before {@code 10}, and a log's positions as the log has them. Each run of letters and digits is
 * padded to one length, and then compared by the alphabet. That is right for values that are written in one way, which {@link #spellingsOf} tells.
 */
public final class TextOrder {
    private static final int WIDTH = 40;
    private static final int WIDTH_IN_FILES = 20;

    /** A name with an id such as a ULID in it is in the order of its alphabet. */
    private static final Pattern LONG_ID = Pattern.compile("[0-9A-Za-z]{24}");

    private static final Pattern DIGITS = Pattern.compile("[0-9]+");
    private static final Pattern PIECE = Pattern.compile("(?s)[0-9A-Za-z]+|.");
    private static final Pattern COUNTED_WORD = Pattern.compile("([A-Za-z]+)(0|[1-9]\\d*)");
    private static final Pattern FRACTION = Pattern.compile("[^.]*\\d\\.(\\d+)");
    private static final String POSTGRES_LSN = "[0-9A-F]{1,8}/[0-9A-F]{1,8}";

    private static final Pattern ISO_TIME =
            Pattern.compile("\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?Z?)?");
    private static final Pattern DATE = Pattern.compile(
            "(?is)(\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}|\\d\\d?/\\d\\d?/\\d\\d|\\d\\d[-.]\\d\\d[-.]\\d\\d|\\d\\d?[-/.](19|20)\\d\\d|\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?)([T ,].*)?"
                    + "|.*\\d ?[ap]\\.?m\\.?|(.*\\PL)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\\pL*\\.?[-, /]+\\d\\d.*|\\d\\d\\pL{3}\\d{4}.*"
                    + "|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t?ember|ober)?|(\\pL{0,3} ?\\d{1,3}|\\d\\pL)[-/._ ](fy)?(19|20)\\d\\d");

    /** Paths, with their digits as numbers, as {@link #ofFiles} has them. */
    public static final Comparator<String> FILES = Comparator.comparing(path -> LONG_ID.matcher(path)
                    .find()
            ? path
            : DIGITS.matcher(path).replaceAll(number -> StringUtils.leftPad(number.group(), WIDTH_IN_FILES, '0')));

    private TextOrder() {}

    /** Returns an expression by which a column sorts. Only text gets another than its name, unless it is meant alphabetically. */
    public static String of(String column, Schema schema, Set<String> alphabetical) {
        if (column.equalsIgnoreCase(SystemColumns.FILE.name())) {
            return ofFiles();
        }
        return applies(column, schema, alphabetical) ? of(Sql.name(column)) : Sql.name(column);
    }

    public static String of(String text) {
        return padded(text, "[0-9A-Za-z]", WIDTH);
    }

    public static boolean applies(String column, Schema schema, Set<String> alphabetical) {
        return !SystemColumns.includes(column)
                && !alphabetical.contains(column)
                && schema.type(column).equals(Optional.of(Scalar.STRING));
    }

    /** Returns an expression by which {@code _file} sorts, so that part9 comes before part10. */
    public static String ofFiles() {
        return "CASE WHEN regexp_matches(_file, %s) THEN _file ELSE %s END"
                .formatted(Sql.text(LONG_ID.pattern()), padded("_file", "[0-9]", WIDTH_IN_FILES));
    }

    private static String padded(String text, String characters, int width) {
        return "regexp_replace(regexp_replace(%s, '(%s+)', '%s\\1', 'g'), '0*(%2$s{%s})', '\\1', 'g')"
                .formatted(text, characters, "0".repeat(width), width);
    }

    /** Returns a regular expression for each way of writing that a value has. All values that match one of them sort as they are meant. */
    public static List<String> spellingsOf(String value) {
        boolean isDate = DATE.matcher(value).matches();
        if (value.isEmpty()
                || value.startsWith("-")
                || (isDate && !ISO_TIME.matcher(value).matches())) {
            return List.of();
        }
        List<String> pieces =
                PIECE.matcher(value).results().map(MatchResult::group).toList();
        String oneLength = pieces.stream()
                .map(piece -> isWord(piece) ? "[0-9A-Za-z]{" + piece.length() + "}" : literal(piece))
                .collect(joining());
        return Stream.of(
                        Optional.of(POSTGRES_LSN).filter(value::matches),
                        numbered(value, pieces).filter(any -> !isDate),
                        Optional.of(oneLength))
                .flatMap(Optional::stream)
                .toList();
    }

    /** The same words and marks, with any numbers between them. A fraction must keep its length, since 1.10 may be more than 1.9, or less. */
    private static Optional<String> numbered(String value, List<String> pieces) {
        StringBuilder spelling = new StringBuilder();
        for (String piece : pieces) {
            Matcher counted = COUNTED_WORD.matcher(piece);
            if (DIGITS.matcher(piece).matches()) {
                spelling.append("\\d+");
            } else if (counted.matches()) {
                spelling.append(counted.group(1)).append("(0|[1-9]\\d*)");
            } else if (DIGITS.matcher(piece).find()) {
                return Optional.empty();
            } else {
                spelling.append(isWord(piece) ? piece : literal(piece));
            }
        }
        Matcher fraction = FRACTION.matcher(value);
        if (fraction.matches()) {
            return Optional.of(spelling.substring(0, spelling.length() - 1) + "{"
                    + fraction.group(1).length() + "}");
        }
        // A time may lack its seconds, and a version its last number.
        return Optional.of(spelling.toString()
                .replaceFirst("(\\Q\\:\\d+\\E)+$", Matcher.quoteReplacement("(:\\d+)+"))
                .replaceFirst("(\\Q\\.\\d+\\E){2,}$", Matcher.quoteReplacement("(\\.\\d+){2,}")));
    }

    private static boolean isWord(String piece) {
        return piece.charAt(0) < 128 && Character.isLetterOrDigit(piece.charAt(0));
    }

    private static String literal(String mark) {
        return mark.replaceAll("\\p{Punct}", "\\\\$0");
    }

    /**
     * Says why a column cannot order rows.
     *
     * @param examples one value that reads as a date, or two that are not written in one way
     */
    public static String refusal(String column, List<String> examples) {
        boolean dates = examples.stream().anyMatch(DATE.asMatchPredicate());
        return "order_by names %s, which is text such as %s, and %s. With columns: {%1$s: {type: string}}, it sorts by the alphabet."
                .formatted(
                        column,
                        examples.stream().distinct().map(Words::quote).collect(joining(" and ")),
                        dates
                                ? "dates do not sort as text. Declare it with type: timestamp, and with a format such as \"MM/yyyy\" if it is written in an unusual way, or order by another column"
                                : "its order cannot be told. Have it written in one way, or declare it with type: double if it holds numbers");
    }
}
