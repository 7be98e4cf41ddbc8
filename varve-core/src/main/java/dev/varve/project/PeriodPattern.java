package dev.varve.project;

import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A {@code {date}} of a file pattern that names a week or a quarter, and perhaps its year. Java's own formatters would count those by a locale, and not by the
 * project's calendar.
 */
record PeriodPattern(String text, Grain.Unit unit) {
    private static final Pattern PIECE = Pattern.compile("([a-zA-Z])\\1*|'([^']*)'|.");
    private static final int CENTURY = 2000;

    /** Returns empty for a pattern that names neither. */
    static Optional<PeriodPattern> of(String text) {
        String letters = text.replaceAll("'[^']*'|[^a-zA-Z]", "");
        if (!letters.matches(".*[wQq].*")) {
            return Optional.empty();
        }
        if (!letters.matches("[yYu]*(w{1,2}|[Qq]{1,3})[yYu]*")) {
            throw new IllegalArgumentException(
                    "a week is written with yyyy and ww, and a quarter with yyyy and Q. Put a letter that stands for itself in quotes, as in yyyy'Q'Q, and a month or a day in a {date} of its own");
        }
        return Optional.of(new PeriodPattern(text, letters.contains("w") ? Grain.Unit.WEEK : Grain.Unit.QUARTER));
    }

    boolean hasYear() {
        return fields().anyMatch(PeriodPattern::isYear);
    }

    private Stream<String> fields() {
        return PIECE.matcher(text)
                .results()
                .filter(piece -> piece.group(1) != null)
                .map(MatchResult::group);
    }

    private static boolean isYear(String field) {
        return field.matches("[yYu]+");
    }

    private String spell(UnaryOperator<String> field, UnaryOperator<String> literal) {
        return PIECE.matcher(text)
                .results()
                .map(piece -> piece.group(1) == null
                        ? literal.apply(Objects.requireNonNullElse(piece.group(2), piece.group()))
                        : field.apply(piece.group()))
                .collect(Collectors.joining());
    }

    String regex() {
        return regex("(?:%s)");
    }

    private String regex(String group) {
        return spell(
                field -> prefix(field) + group.formatted("\\d{" + (field.equals("w") ? "1,2" : digits(field)) + "}"),
                Pattern::quote);
    }

    private static String prefix(String field) {
        return field.matches("(?i)QQQ") ? "Q" : "";
    }

    private static int digits(String field) {
        return field.length() == 2 ? 2 : isYear(field) ? 4 : 1;
    }

    /** Returns the year, or else the number, in a text that matches. */
    Optional<Integer> read(String matching, boolean year) {
        Matcher match = Pattern.compile(regex("(%s)")).matcher(matching);
        List<String> fields = fields().toList();
        return IntStream.range(0, match.matches() ? fields.size() : 0)
                .filter(i -> isYear(fields.get(i)) == year)
                .mapToObj(
                        i -> Integer.parseInt(match.group(i + 1)) + (year && digits(fields.get(i)) == 2 ? CENTURY : 0))
                .findFirst();
    }

    String format(Slice period) {
        return spell(
                field -> {
                    int value = isYear(field) ? BusinessCalendar.yearOf(period) : BusinessCalendar.numberOf(period);
                    return prefix(field)
                            + String.format(
                                    Locale.ROOT, "%0" + digits(field) + "d", field.length() == 2 ? value % 100 : value);
                },
                literal -> literal);
    }
}
