package dev.varve.ingest.format;

import static java.util.stream.Collectors.joining;

import dev.varve.project.TablePosition;
import dev.varve.text.Json;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table in the rows of a CSV file or a sheet: its header or its layouts, and which rows are skipped. */
final class CellGrid {
    private static final int SAMPLE_ROWS = 200;
    private static final int SAMPLE_CHARACTERS = 1 << 20;

    /** How many rows at the end are searched for a total. */
    static final int LAST_ROWS = 3;

    /** Gives the rows anew at each call. */
    interface Rows {
        Cursor<GridRow> open() throws IOException;
    }

    private final Rows source;
    private final TablePosition position;
    private final FileNotes notes;
    private final HeaderlessLayouts layouts;
    private final GridHeader header;
    private final List<GridRow> firstRows;
    private final Totals totals;
    private final List<Pattern> skipped;

    /** Whether the source has said how to deal with totals: by an expectation that drops rows, or by an empty {@code skip_rows}. */
    private final boolean knowsItsTotals;

    private boolean hasAddedUp;

    CellGrid(Rows source, Formats.Request request) throws IOException {
        this(source, sample(source), request);
    }

    CellGrid(Rows source, List<GridRow> sample, Formats.Request request) throws IOException {
        GridHeader found = request.intake().layouts().isEmpty() ? GridHeader.find(sample, request) : GridHeader.NONE;
        this.source = source;
        this.position = request.intake().position();
        this.notes = request.notes();
        this.layouts = new HeaderlessLayouts(request, sample);
        this.header = found;
        this.skipped = position.skipRows().orElse(List.of()).stream()
                .map(regex -> Pattern.compile(regex, Pattern.DOTALL))
                .toList();
        List<GridRow> below = sample.stream()
                .filter(row -> row.line() > found.line() && !found.isRepeatedBy(row))
                .skip(position.skipAfterHeader())
                .toList();
        this.firstRows = below.subList(0, Math.max(0, below.size() - position.skipTrailingRows())).stream()
                .filter(row -> !isSkipped(row))
                .toList();
        this.totals = new Totals(firstRows);
        this.knowsItsTotals = request.source().rules().dropsRows()
                || position.skipRows().filter(List::isEmpty).isPresent();
        if (!knowsItsTotals && firstRows.stream().anyMatch(Totals::mentionsOne)) {
            RunningSums sums = new RunningSums();
            firstRows.forEach(sums::add);
            if (sums.isOpen() || !sums.totals(false).isEmpty()) {
                refuseTotals();
            }
        }
        totals.within().ifPresent(row -> warnOfTotal(row, skipRows(List.of(row))));
    }

    private boolean isSkipped(GridRow row) {
        return !skipped.isEmpty()
                && skipped.stream().anyMatch(regex -> regex.matcher(row.label()).matches());
    }

    /** Reads the whole table, once something in it is called a total. */
    private void refuseTotals() throws IOException {
        if (hasAddedUp) {
            return;
        }
        hasAddedUp = true;
        RunningSums sums = new RunningSums();
        try (Body rows = new Body(source.open(), false)) {
            for (GridRow row = rows.nextOfTable(); row != null; row = rows.nextOfTable()) {
                if (!isSkipped(row)) {
                    sums.add(row);
                } else if (Totals.mentionsOne(row)) {
                    sums.closeGroup(row);
                }
            }
        }
        List<GridRow> found = sums.totals(true);
        if (!found.isEmpty()) {
            notes.suggest("skip_rows", regexes(found), "These rows add up others.");
            hasAddedUp = notes.onlyWarns();
            notes.doubt(
                    "has %s in line %s, which is the sum of other rows, and would double their amounts"
                            .formatted(found.get(0).quoted(), found.get(0).line()),
                    "To leave it out, %s. If it is to be loaded, set skip_rows: []".formatted(skipRows(found)));
        }
    }

    private String skipRows(List<GridRow> rows) {
        return "set skip_rows: " + regexes(rows);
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

    static List<GridRow> sample(Rows source) throws IOException {
        List<GridRow> sample = new ArrayList<>();
        long characters = 0;
        try (Cursor<GridRow> rows = source.open()) {
            for (GridRow row = rows.next();
                    row != null && sample.size() < SAMPLE_ROWS && characters < SAMPLE_CHARACTERS;
                    row = rows.next()) {
                characters += row.raw().get().length();
                if (!row.isBlank()) {
                    sample.add(row);
                }
            }
        }
        return sample;
    }

    Optional<List<String>> header() {
        return layouts.areGiven() ? Optional.empty() : Optional.of(header.names());
    }

    GridHeader headerRow() {
        return header;
    }

    HeaderlessLayouts layouts() {
        return layouts;
    }

    /** A sample of the table's rows. */
    List<GridRow> firstRows() {
        return firstRows;
    }

    /** The table's rows, under their names. */
    Cursor<FileRow> rows() throws IOException {
        Cursor<GridRow> rows = body();
        AtomicLong count = new AtomicLong();
        return Cursor.of(rows, () -> {
            GridRow row = rows.next();
            return row == null ? null : place(row, count.incrementAndGet());
        });
    }

    /** The table's rows, as the file has them. */
    Cursor<GridRow> body() throws IOException {
        return new Body(source.open(), true);
    }

    FileRow place(GridRow row, long number) {
        if (row.problem() != null) {
            return FileRow.bad(number, row.line(), row.problem(), row.raw());
        }
        return layouts.areGiven() ? layouts.place(row, number) : header.place(row, number);
    }

    boolean mayBeTotal(GridRow row) {
        return !knowsItsTotals && (Totals.mentionsOne(row) || (totals.isClosing(row) && !totals.isCategory(row)));
    }

    /** Refuses a total among the table's last rows, or warns of what only looks like one. */
    private void checkLast(List<GridRow> last) throws IOException {
        if (!knowsItsTotals && last.stream().anyMatch(Totals::mentionsOne)) {
            refuseTotals();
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
                    warnOfTotal(
                            last.get(i),
                            endsTable ? "set skip_trailing_rows: " + rows : skipRows(List.of(last.get(i))));
                });
    }

    private void warnOfTotal(GridRow row, String advice) {
        if (!knowsItsTotals && !(hasAddedUp && notes.hasSuggested("skip_rows"))) {
            notes.warn(
                    "total",
                    "has %s, which looks like a total, and is loaded as a row. To leave it out, %s."
                            .formatted(row.quoted(), advice));
        }
    }

    /** Warns where a file lacks the row that its settings skip, so that a row of data goes in its place. */
    private void checkSkipped(GridRow row, String setting, boolean isLast) {
        if (totals.isClosing(row)) {
            return;
        }
        IntPredicate isValue = i -> row.shape(i).isValue()
                && (firstRows.isEmpty()
                        || ValueShape.of(firstRows, i).with(row.shape(i)).isValue());
        boolean isFull = !firstRows.isEmpty()
                && row.fits(firstRows)
                && row.filled()
                        >= firstRows.stream().mapToInt(GridRow::filled).min().orElseThrow();
        boolean likeData = isFull
                || (isLast
                        ? isValue.test(0) && row.filled() > 1
                        : IntStream.range(0, row.cells().size()).anyMatch(isValue));
        if (likeData) {
            notes.warn(
                    setting,
                    "has %s in line %s, which looks like data, but %s leaves it out. Check that the file is whole."
                            .formatted(row.quoted(), row.line(), setting));
        }
        if (likeData
                || firstRows.isEmpty()
                || (isLast
                        ? row.filled() > 1
                        : IntStream.range(0, row.cells().size())
                                .anyMatch(i -> row.shape(i).isValue()))) {
            notes.noteDoubtfulSkip();
        }
    }

    /** Passes over all that is not a row of the table. It reads ahead as far as the source skips rows at the end. */
    private final class Body implements Cursor<GridRow> {
        private final Cursor<GridRow> rows;
        private final Deque<GridRow> ahead = new ArrayDeque<>();
        private int skippedAfterHeader;
        private final Deque<GridRow> last = new ArrayDeque<>();

        private final boolean checksItsEnd;
        private boolean hasOtherTotal;

        Body(Cursor<GridRow> rows, boolean checksItsEnd) {
            this.checksItsEnd = checksItsEnd;
            this.rows = rows;
        }

        @Override
        public @Nullable GridRow next() throws IOException {
            GridRow row = nextOfTable();
            while (row != null && isSkipped(row)) {
                row = nextOfTable();
            }
            if (row != null) {
                if (last.size() == LAST_ROWS) {
                    last.remove();
                }
                last.add(row);
                hasOtherTotal = hasOtherTotal || (!skipped.isEmpty() && Totals.mentionsOne(row));
            } else if (checksItsEnd) {
                if (hasOtherTotal && !knowsItsTotals) {
                    refuseTotals();
                }
                checkLast(List.copyOf(last));
            }
            return row;
        }

        private @Nullable GridRow nextOfTable() throws IOException {
            while (ahead.size() <= position.skipTrailingRows()) {
                GridRow row = rows.next();
                if (row == null) {
                    ahead.forEach(footer -> checkSkipped(footer, "skip_trailing_rows", true));
                    return null;
                }
                if (row.line() > header.line() && !row.isBlank()) {
                    take(row);
                }
            }
            return ahead.remove();
        }

        private void take(GridRow row) throws IOException {
            if (skippedAfterHeader < position.skipAfterHeader()) {
                skippedAfterHeader++;
                checkSkipped(row, "skip_after_header", false);
            } else if (!header.isRepeatedBy(row)) {
                header.refuseReordered(row);
                ahead.add(row);
            } else {
                skippedAfterHeader = 0;
                if (!position.headerIsSure()) {
                    notes.warn(
                            "repeat",
                            "repeats its header in line %s, which is skipped. If that is right, set header: true. If the row is data, set header: false."
                                    .formatted(row.line()));
                }
            }
        }

        @Override
        public void close() throws IOException {
            rows.close();
        }
    }
}
