package dev.varve.shared.text;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** The phrases that messages are made of, so that they read alike. */
public final class Words {
    public static final String SPACES = " \t\u00A0";

    private static final int LONGEST_VALUE = 80;
    private static final int LONGEST_LIST = 8;
    private static final int LONGEST_MENU = 60;

    private Words() {}

    /** Returns {@code " Did you mean x?"} if one of the names is close to what was typed, and otherwise nothing. */
    public static String suggest(Object typed, Collection<?> names) {
        return closest(typed, names).map(name -> " Did you mean " + name + "?").orElse("");
    }

    /** Suggests a name that is close to what was typed. If none is, it lists them, sorted. */
    public static String suggestOrList(Object typed, Collection<?> names) {
        String suggestion = suggest(typed, names);
        if (!suggestion.isEmpty() || names.isEmpty()) {
            return suggestion;
        }
        return " Choose from "
                + list(names.stream().map(String::valueOf).sorted().toList(), LONGEST_MENU) + ".";
    }

    /** A name is close if at most a third of the typed letters are wrong. A schema or a region before it may be wrong or missing. */
    private static Optional<String> closest(Object typed, Collection<?> names) {
        String wanted = typed.toString();
        int allowed = Math.max(1, lastPart(wanted).length() / 3);
        return names.stream()
                .map(Object::toString)
                .sorted()
                .filter(name -> distance(lastPart(wanted), lastPart(name), allowed) <= allowed)
                .min(Comparator.comparingInt(name -> distance(wanted, name, LONGEST_VALUE)));
    }

    private static String lastPart(String name) {
        return name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('/')) + 1);
    }

    /** Counts the letters that are added, lost, changed or swapped. Past the limit, it gives the limit plus one. */
    private static int distance(String one, String other, int limit) {
        int distance = new DamerauLevenshteinDistance(limit)
                .apply(one.toLowerCase(Locale.ROOT), other.toLowerCase(Locale.ROOT));
        return distance < 0 ? limit + 1 : distance;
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
        return list(items, LONGEST_LIST);
    }

    private static String list(Collection<?> items, int most) {
        String first = items.stream().limit(most).map(String::valueOf).collect(joining(", "));
        return items.size() > most ? first + " and " + (items.size() - most) + " more" : first;
    }

    /** A row, or another long text, cut to a length that a message can bear. */
    public static String shorten(String text) {
        return text.length() > 3 * LONGEST_VALUE ? text.substring(0, 3 * LONGEST_VALUE) + "…" : text;
    }

    /** Returns a text with no more than this many characters, of which the last marks a cut. */
    public static String cut(String text, int most) {
        if (text.length() <= most) {
            return text;
        }
        return text.substring(0, Character.isLowSurrogate(text.charAt(most - 1)) ? most - 2 : most - 1) + "…";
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
