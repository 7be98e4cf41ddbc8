package dev.varve.pipeline.ingest.format;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Adds up a table's columns row by row, to find the rows that are called a total, and are one. */
final class RunningSums {
    private static final Pattern AMOUNT = Pattern.compile(
            "[-+−(]?\\h?([A-Z]{0,3}\\p{Sc}|[A-Z]{3} )?\\h?[-(]?[\\d.,'’\\h]*\\d\\)?\\h?(\\p{Sc}|[A-Z]{3})?[-)]?");
    private static final int MOST_FOUND = 100;

    /** A total of rounded fractions may be off by a cent. */
    private static final double ROUNDING = 0.0101;

    private static final double PRECISION = 1e-11;

    /** For each column twice: with a point before the fraction, and with a comma. */
    private static final class Sums {
        private double[] values = new double[0];
        private long rows;

        void add(double[] row) {
            values = values.length < row.length ? Arrays.copyOf(values, row.length) : values;
            for (int i = 0; i < row.length; i++) {
                values[i] += row[i];
            }
            rows++;
        }
    }

    /** @param since the rows that have come between it and the next such row */
    private record Candidate(GridRow row, Sums since) {}

    private final Sums all = new Sums();
    private final List<GridRow> found = new ArrayList<>();
    private final List<Candidate> open = new ArrayList<>();

    /** The rows since the last total of each level. A total of the highest covers all of them. */
    private final Map<String, Sums> sinceLevel = new HashMap<>();

    private Sums sinceLast = new Sums();
    private boolean hasGroups;

    static boolean isAmount(@Nullable Cell cell) {
        return cell instanceof Cell.Numeric
                || (cell instanceof Cell.Text text
                        && text.text().length() < 40
                        && AMOUNT.matcher(text.text().strip()).matches());
    }

    private static double[] amounts(GridRow row) {
        double[] amounts = new double[2 * row.cells().size()];
        for (int i = 0; i < row.cells().size(); i++) {
            Cell cell = row.cells().get(i);
            if (isAmount(cell)) {
                String text = Cell.textOf(cell);
                int sign = StringUtils.containsAny(text, "-−(") ? -1 : 1;
                amounts[2 * i] = cell instanceof Cell.Numeric
                        ? Double.parseDouble(text)
                        : sign * NumberUtils.toDouble(text.replaceAll("[^\\d.]", ""));
                amounts[2 * i + 1] = cell instanceof Cell.Numeric
                        ? amounts[2 * i]
                        : sign
                                * NumberUtils.toDouble(
                                        text.replaceAll("[^\\d,]", "").replace(',', '.'));
            }
        }
        return amounts;
    }

    void add(GridRow row) {
        double[] amounts = amounts(row);
        boolean mentions = Totals.mentionsOne(row);
        if (mentions
                && Stream.concat(Stream.of(sinceLast, all), sinceLevel.values().stream())
                        .anyMatch(sums -> isSum(row, amounts, sums))) {
            keep(found, row);
            closeGroup(row);
        } else if (mentions && (all.rows == 0 || Totals.namesOne(row)) && open.size() < MOST_FOUND) {
            // It may stand above the rows that it adds up.
            open.add(new Candidate(row, new Sums()));
            sinceLast = new Sums();
        } else {
            all.add(amounts);
            sinceLast.add(amounts);
            sinceLevel.values().forEach(sums -> sums.add(amounts));
            if (!open.isEmpty()) {
                open.get(open.size() - 1).since.add(amounts);
            }
        }
    }

    /** Takes a total, also one that the source leaves out. The next group begins after it. */
    void closeGroup(GridRow total) {
        hasGroups = true;
        sinceLast = new Sums();
        sinceLevel.computeIfPresent(level(total), (level, any) -> new Sums());
        if (sinceLevel.size() < MOST_FOUND) {
            sinceLevel.putIfAbsent(level(total), new Sums());
        }
    }

    /** Returns whether one of some rows holds the sum of the others. */
    static boolean addsUp(GridRow total, List<GridRow> rows) {
        RunningSums sums = new RunningSums();
        rows.stream().filter(row -> !row.texts().equals(total.texts())).forEach(row -> sums.all.add(amounts(row)));
        return sums.isSum(total, amounts(total), sums.all);
    }

    private static String level(GridRow row) {
        return row.label().replaceFirst("(?s)\\h.*", "");
    }

    private static void keep(List<GridRow> totals, GridRow row) {
        if (totals.size() < MOST_FOUND
                && totals.stream().noneMatch(other -> other.label().equals(row.label()))) {
            totals.add(row);
        }
    }

    /** One row that has the same amount as the next proves little, unless that is called a total outright, or others have been. */
    private boolean isSum(GridRow row, double[] amounts, Sums sums) {
        return sums.rows > (hasGroups || Totals.namesOne(row) ? 0 : 1)
                && IntStream.range(0, Math.min(amounts.length, sums.values.length))
                        .anyMatch(i -> amounts[i] != 0
                                && Math.abs(amounts[i] - sums.values[i])
                                        <= Math.abs(amounts[i]) * PRECISION
                                                + (Math.abs(amounts[i]) > 1 && amounts[i] % 1 != 0 ? ROUNDING : 0));
    }

    /**
     * Returns the first total of each label.
     *
     * @param isWhole whether the last row has been added
     */
    List<GridRow> totals(boolean isWhole) {
        List<GridRow> totals = new ArrayList<>(found);
        for (int i = 0; i < open.size() - (isWhole ? 0 : 1); i++) {
            Candidate above = open.get(i);
            double[] amounts = amounts(above.row);
            if (isSum(above.row, amounts, above.since) || (isWhole && isSum(above.row, amounts, all))) {
                keep(totals, above.row);
            }
        }
        return totals;
    }

    /** Returns whether a row is called a total, and only the rest of the table can tell whether it is one. */
    boolean isOpen() {
        return !open.isEmpty();
    }
}
