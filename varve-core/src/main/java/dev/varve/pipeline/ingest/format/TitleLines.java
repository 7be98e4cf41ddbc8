package dev.varve.pipeline.ingest.format;

import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Finds the title lines that people put above a table's header. */
final class TitleLines {
    static final int MOST = 20;
    private static final Pattern VALUE = Pattern.compile("[-+]?\\d[\\d.,:/\\- TZ+]*");

    private TitleLines() {}

    /** How many of the rows, none of which is blank, come before the header. */
    static int count(List<GridRow> rows, Predicate<String> known) {
        List<Long> matches = rows.stream()
                .limit(MOST)
                .map(row -> row.texts().stream().filter(known).distinct().count())
                .toList();
        int best = matches.indexOf(Collections.max(matches));
        if (matches.get(best) > 0
                && rows.subList(0, best).stream()
                        .allMatch(row -> row.filled() < rows.get(best).filled()
                                || rows.get(best).filled() == 1)) {
            return best;
        }
        int remarks = remarks(rows);
        if (remarks > 0) {
            return remarks;
        }
        int widest = rows.stream().mapToInt(GridRow::extent).max().orElse(0);
        for (int header = 1; header < Math.min(MOST, rows.size()); header++) {
            if (isHeaderUnderTitles(rows, header, widest)) {
                return header;
            }
        }
        return 0;
    }

    /** Counts the leading lines that begin with {@code #}, if a header follows them, and the last of them is not the header itself. */
    private static int remarks(List<GridRow> rows) {
        int count = (int) rows.stream()
                .takeWhile(row -> row.texts().get(0).startsWith("#"))
                .count();
        if (count == 0 || count == rows.size()) {
            return 0;
        }
        GridRow last = rows.get(count - 1);
        GridRow next = rows.get(count);
        boolean asWide = last.filled() == next.extent();
        boolean prose = last.raw().get().matches("(?s).*(: |\\d{4}|\\pL \\pL+[,;] ).*");
        if (asWide
                && (last.texts().get(0).equals("#") || !(prose || next.heads(rows.subList(count + 1, rows.size()))))) {
            return count - 1;
        }
        return next.isAllText() || (!asWide && next.shape(0) == ValueShape.TEXT) ? count : 0;
    }

    private static boolean isHeaderUnderTitles(List<GridRow> rows, int position, int widest) {
        GridRow header = rows.get(position);
        List<GridRow> above = rows.subList(0, position);
        List<GridRow> below = rows.subList(position + 1, rows.size());
        List<String> names =
                header.texts().stream().filter(name -> !name.isEmpty()).toList();
        long values = names.stream().filter(VALUE.asMatchPredicate()).count();
        // Years may head columns, but not the first.
        boolean named = values == 0
                || (names.size() > 2
                        && !VALUE.matcher(names.get(0)).matches()
                        && names.stream()
                                .skip(1)
                                .allMatch(name ->
                                        !VALUE.matcher(name).matches() || name.matches("(19|20)\\d\\d(\\D.*)?")));
        boolean spansTable = header.extent() == widest
                || below.stream().filter(row -> row.extent() > header.extent()).count() * 2 < below.size();
        boolean heads = below.isEmpty()
                || below.stream()
                                        .filter(row -> row.cells().size() * 2 > header.extent())
                                        .count()
                                * 2
                        > below.size();
        boolean apart = header.line() > above.get(position - 1).line() + 1;
        // In a file of one column, the rows above a value with a comma in it are no titles.
        boolean outweighs =
                apart || below.size() >= position || above.get(0).texts().get(0).contains(" ");
        return names.size() > 1
                && outweighs
                && named
                && spansTable
                && heads
                && above.stream().allMatch(row -> isTitle(row, names.size()) || (apart && row.filled() < names.size()));
    }

    private static boolean isTitle(GridRow row, int width) {
        if (row.filled() == 1) {
            return row.isFilled(0) || width > 2;
        }
        return row.filled() < width
                && row.texts().stream()
                        .anyMatch(text -> text.contains(":")
                                || text.startsWith("#")
                                || VALUE.matcher(text).matches());
    }
}
