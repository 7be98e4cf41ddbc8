package dev.varve.pipeline.ingest.format;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the rows that add up other rows, and would double every sum. */
final class Totals {
    private static final String WORDS =
            "(sub-?)?totals?|totale|totaal|sum|\\pL*summe|gesamt|\\pL*ergebnis|saldo|合計|итого";
    private static final Pattern LABEL =
            Pattern.compile("(?iu)(grand )?(%s)(général)?(:.*)?|\\*{1,9}".formatted(WORDS));
    private static final Pattern MENTION =
            Pattern.compile("(?iu)(.*\\PL)?(%s)(\\PL.*)?|\\*{1,9}(\\h.*)?".formatted(WORDS));

    /** Fewer rows than this do not show that a column is always filled. */
    private static final int ENOUGH_ROWS = 5;

    private final List<GridRow> sample;
    private final List<GridRow> others;

    /** @param sample the table's first rows */
    Totals(List<GridRow> sample) {
        this.sample = sample;
        this.others = sample.stream()
                .filter(row -> !MENTION.matcher(row.label()).matches())
                .toList();
    }

    /** Returns whether a row's label has a word for a total, or is the stars with which SAP marks one. */
    static boolean mentionsOne(GridRow row) {
        return MENTION.matcher(row.label()).matches() && hasNumber(row);
    }

    /** Returns whether the label is such a word, and nothing more. */
    static boolean namesOne(GridRow row) {
        return LABEL.matcher(row.label()).matches();
    }

    private static boolean hasNumber(GridRow row) {
        return row.cells().stream().anyMatch(RunningSums::isAmount);
    }

    /** A label that only mentions a total may be a name, so such a row must also be emptier than all others. */
    boolean isLabelled(GridRow row) {
        String label = row.label();
        return (LABEL.matcher(label).matches()
                        || (MENTION.matcher(label).matches()
                                && others.stream().allMatch(other -> other.filled() > row.filled())))
                && hasNumber(row);
    }

    /** Returns whether a row at the table's end is one. It may then also have nothing but numbers, and lack the first column. */
    boolean isClosing(GridRow row) {
        return isLabelled(row)
                || hasLaterLabel(row)
                || (hasNumber(row)
                        && !row.isFilled(0)
                        && IntStream.range(0, row.cells().size())
                                .allMatch(i -> !row.isFilled(i) || row.shape(i).isNumber())
                        && (sample.size() >= ENOUGH_ROWS || RunningSums.addsUp(row, sample))
                        && sample.stream()
                                .allMatch(other ->
                                        other.isFilled(0) || other.texts().equals(row.texts())));
    }

    /** A count of the rows may stand before the label. */
    private boolean hasLaterLabel(GridRow row) {
        List<String> texts = row.texts();
        return hasNumber(row)
                && IntStream.range(1, texts.size())
                        .anyMatch(i -> LABEL.matcher(texts.get(i)).matches()
                                && sample.stream()
                                        .map(GridRow::texts)
                                        .noneMatch(other -> !other.equals(texts) && other.contains(texts.get(i))));
    }

    /** Returns whether other rows have the same label, which is then one of the column's values, as in official statistics. */
    boolean isCategory(GridRow row) {
        return !hasLaterLabel(row)
                && sample.stream()
                        .anyMatch(other -> other.label().equals(row.label())
                                && !other.texts().equals(row.texts()));
    }

    /** The first total among the sample that is not at its end. */
    Optional<GridRow> within() {
        return sample.stream()
                .limit(Math.max(0, sample.size() - TotalsCheck.LAST_ROWS))
                .filter(row -> isLabelled(row) && !isCategory(row))
                .findFirst();
    }
}
