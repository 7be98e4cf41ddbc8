package dev.varve.text;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** The phrases that messages are made of, so that they read alike. */
public final class Words {
    public static final String SPACES = " \t\u00A0";

    private static final int LONGEST_VALUE = 80;
    private static final int LONGEST_LIST = 8;

    private Words() {}

    /** {@code " Did you mean x?"} for the nearest of the names, or nothing if there are none. */
    public static String suggest(Object typed, Collection<?> names) {
        return nearest(typed, names).map(name -> " Did you mean " + name + "?").orElse("");
    }

    public static Optional<String> nearest(Object typed, Collection<?> names) {
        String wanted = typed.toString().toLowerCase(Locale.ROOT);
        LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
        return names.stream()
                .map(Object::toString)
                .sorted()
                .min(Comparator.comparingInt(name -> name.endsWith("." + wanted) ? 0 : distance.apply(wanted, name)));
    }

    /** Without the spaces around it, which do not count in numbers, dates and headers. */
    public static String trim(String text) {
        int from = 0;
        int to = text.length();
        while (from < to && SPACES.indexOf(text.charAt(from)) >= 0) {
            from++;
        }
        while (from < to && SPACES.indexOf(text.charAt(to - 1)) >= 0) {
            to--;
        }
        return text.substring(from, to);
    }

    /** The fewest digits that give this double back. Java's own are not always the fewest before version 19. */
    public static String shortest(double number) {
        return NumberOutput.toString(number, true);
    }

    /** {@code 1 row}, {@code 1,200 rows}. */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** The items with commas between them; a long list is cut short. */
    public static String list(Collection<?> items) {
        String first = items.stream().limit(LONGEST_LIST).map(String::valueOf).collect(joining(", "));
        return items.size() > LONGEST_LIST ? first + " and " + (items.size() - LONGEST_LIST) + " more" : first;
    }

    /** A row, or another long text, cut to a length that a message can bear. */
    public static String shorten(String text) {
        return text.length() > 3 * LONGEST_VALUE ? text.substring(0, 3 * LONGEST_VALUE) + "…" : text;
    }

    /** A user's value in quotes, on one line and of modest length. */
    public static String quote(String value) {
        String shown = value.length() > LONGEST_VALUE ? value.substring(0, LONGEST_VALUE) + "…" : value;
        return '"' + shown.replace("\n", "\\n").replace("\r", "\\r").replaceAll("\\p{Cntrl}", "\uFFFD") + '"';
    }

    /** How a constant is spelled in settings and receipts. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
