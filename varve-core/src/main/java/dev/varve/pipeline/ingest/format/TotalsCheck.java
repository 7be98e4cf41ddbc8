package dev.varve.pipeline.ingest.format;

import static java.util.stream.Collectors.joining;

import dev.varve.project.TablePosition;
import dev.varve.shared.text.Json;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Refuses the rows of one table that are the sum of others, and warns of those that only look like one. */
final class TotalsCheck {
    /** How many rows at the end are searched for a total. */
    static final int LAST_ROWS = 3;

    private final CellGrid.Rows table;
    private final TablePosition position;
    private final Predicate<GridRow> isSkipped;
    private final FileNotes notes;
    private final Totals totals;

    /** Whether the source has said how to deal with totals: by an expectation that drops rows, or by an empty {@code skip_rows}. */
    private final boolean knowsItsTotals;

    /** The totals that adding up the whole table has found. It is null until something calls for that. */
    private @Nullable List<GridRow> proven;

    /** @param table its rows, with those that {@code skip_rows} leaves out */
    TotalsCheck(CellGrid.Rows table, Predicate<GridRow> isSkipped, Totals totals, Formats.Request request) {
        this.table = table;
        this.position = request.intake().position();
        this.isSkipped = isSkipped;
        this.notes = request.notes();
        this.totals = totals;
        this.knowsItsTotals = request.source().rules().dropsRows()
                || position.skipRows().filter(List::isEmpty).isPresent();
    }

    boolean mayBeTotal(GridRow row) {
        return !knowsItsTotals && (Totals.mentionsOne(row) || (totals.isClosing(row) && !totals.isCategory(row)));
    }

    void checkFirst(List<GridRow> first) throws IOException {
        if (!knowsItsTotals && first.stream().anyMatch(Totals::mentionsOne)) {
            RunningSums sums = new RunningSums();
            first.forEach(sums::add);
            if (sums.isOpen() || !sums.totals(false).isEmpty()) {
                checkAll();
            }
        }
        totals.within().ifPresent(row -> warn(row, "set skip_rows: " + regexes(List.of(row))));
    }

    void checkLast(List<GridRow> last) throws IOException {
        if (last.stream().anyMatch(Totals::mentionsOne)) {
            checkAll();
        }
        IntStream.range(0, last.size())
                .filter(i -> (i == last.size() - 1 ? totals.isClosing(last.get(i)) : totals.isLabelled(last.get(i)))
                        && !totals.isCategory(last.get(i)))
                .findFirst()
                .ifPresent(i -> {
                    int rows = position.skipTrailingRows() + last.size() - i;
                    boolean endsTable =
                            last.stream().skip(i + 1L).allMatch(row -> totals.isClosing(row) || row.filled() == 1);
                    if (endsTable) {
                        notes.suggest("skip_trailing_rows", rows, "The file ends with a total.");
                    }
                    warn(
                            last.get(i),
                            endsTable
                                    ? "set skip_trailing_rows: " + rows
                                    : "set skip_rows: " + regexes(List.of(last.get(i))));
                });
    }

    /** Adds up the whole table, once something in it is called a total. */
    void checkAll() throws IOException {
        if (knowsItsTotals) {
            return;
        }
        List<GridRow> found = proven == null ? addUp() : proven;
        proven = found;
        if (!found.isEmpty()) {
            notes.suggest("skip_rows", regexes(found), "These rows add up others.");
            notes.doubt(
                    "has %s in line %s, which is the sum of other rows, and would double their amounts"
                            .formatted(found.get(0).quoted(), found.get(0).line()),
                    "To leave it out, set skip_rows: %s. If it is to be loaded, set skip_rows: []"
                            .formatted(regexes(found)));
        }
    }

    private List<GridRow> addUp() throws IOException {
        RunningSums sums = new RunningSums();
        try (Cursor<GridRow> rows = table.open()) {
            for (GridRow row = rows.next(); row != null; row = rows.next()) {
                if (!isSkipped.test(row)) {
                    sums.add(row);
                } else if (Totals.mentionsOne(row)) {
                    sums.closeGroup(row);
                }
            }
        }
        return sums.totals(true);
    }

    /** Returns the source's {@code skip_rows} as YAML, with the labels of these rows. A number in one may be another tomorrow, and so may the group that Excel names. */
    private String regexes(List<GridRow> rows) {
        return Stream.concat(
                        position.skipRows().orElse(List.of()).stream(),
                        rows.stream()
                                .map(row -> row.label()
                                        .replaceAll("[\\\\^\\[\\]]", "\\\\$0")
                                        .replaceAll("[.*+?$|(){}]", "[$0]")
                                        .replaceAll("\\d+", "[0-9]+")
                                        .replaceFirst("(?s).+ (Total|Ergebnis)$", ".* $1")))
                .distinct()
                .map(Json::quote)
                .collect(joining(", ", "[", "]"));
    }

    private void warn(GridRow row, String advice) {
        if (!knowsItsTotals && (proven == null || proven.isEmpty())) {
            notes.warn(
                    "total",
                    "has %s, which looks like a total, and is loaded as a row. To leave it out, %s."
                            .formatted(row.quoted(), advice));
        }
    }
}
