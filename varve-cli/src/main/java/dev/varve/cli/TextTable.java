package dev.varve.cli;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Rows with their columns aligned. */
final class TextTable {
    private static final Pattern COLOUR = Pattern.compile("\u001b\\[\\d+m");
    private static final Pattern WIDE = Pattern.compile(
            "[\\p{IsHan}\\p{IsHiragana}\\p{IsHangul}\\u30A0-\\u30FF\\u3000-\\u303F\\uFF01-\\uFF60\\x{1F300}-\\x{1FAFF}]");
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Mn}\\p{Cf}]");

    private final List<List<String>> rows = new ArrayList<>();
    private final Set<Integer> numeric;
    private int[] widths = new int[0];

    /** @param numeric the positions of the columns that are aligned to the right */
    TextTable(Integer... numeric) {
        this.numeric = Set.of(numeric);
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    static String count(long value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    TextTable heading(Terminal terminal, List<String> titles) {
        return add(titles.stream()
                .map(title -> terminal.paint(Terminal.Colour.BOLD, title))
                .toList());
    }

    TextTable add(String... cells) {
        return add(List.of(cells));
    }

    TextTable add(List<String> cells) {
        rows.add(cells);
        widths = Arrays.copyOf(widths, Math.max(widths.length, cells.size()));
        IntStream.range(0, cells.size()).forEach(i -> widths[i] = Math.max(widths[i], width(cells.get(i))));
        return this;
    }

    int size() {
        return rows.size();
    }

    /** Prints the rows so far, and forgets them. A column that has been empty throughout takes no room. */
    void print(PrintWriter out) {
        for (List<String> cells : rows) {
            out.println(IntStream.range(0, cells.size())
                    .filter(i -> widths[i] > 0)
                    .mapToObj(i -> {
                        String padding = " ".repeat(widths[i] - width(cells.get(i)));
                        return numeric.contains(i) ? padding + cells.get(i) : cells.get(i) + padding;
                    })
                    .collect(joining("  "))
                    .stripTrailing());
        }
        rows.clear();
    }

    /** The cells that a text takes on a terminal. */
    private static int width(String text) {
        if (text.chars().allMatch(c -> c >= ' ' && c < 127)) {
            return text.length();
        }
        String shown = INVISIBLE.matcher(COLOUR.matcher(text).replaceAll("")).replaceAll("");
        return shown.codePointCount(0, shown.length())
                + (int) WIDE.matcher(shown).results().count();
    }
}
