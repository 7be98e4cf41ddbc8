package dev.varve.pipeline.ingest.format;

import dev.varve.project.TablePosition;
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
import org.jspecify.annotations.Nullable;

/** The table in the rows of a CSV file or a sheet: its header or its layouts, and which rows are skipped. */
final class CellGrid {
    private static final int SAMPLE_ROWS = 200;
    private static final int SAMPLE_CHARACTERS = 1 << 20;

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

    private final TotalsCheck totalsCheck;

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
        this.totalsCheck = new TotalsCheck(this::withSkipped, this::isSkipped, totals, request);
        totalsCheck.checkFirst(firstRows);
    }

    private Cursor<GridRow> withSkipped() throws IOException {
        Body body = new Body(source.open());
        return Cursor.of(body, body::nextOfTable);
    }

    private boolean isSkipped(GridRow row) {
        return !skipped.isEmpty()
                && skipped.stream().anyMatch(regex -> regex.matcher(row.label()).matches());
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
        return new Body(source.open());
    }

    FileRow place(GridRow row, long number) {
        if (row.problem() != null) {
            return FileRow.bad(number, row.line(), row.problem(), row.raw());
        }
        return layouts.areGiven() ? layouts.place(row, number) : header.place(row, number);
    }

    boolean mayBeTotal(GridRow row) {
        return totalsCheck.mayBeTotal(row);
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

        private boolean hasOtherTotal;

        Body(Cursor<GridRow> rows) {
            this.rows = rows;
        }

        @Override
        public @Nullable GridRow next() throws IOException {
            GridRow row = nextOfTable();
            while (row != null && isSkipped(row)) {
                row = nextOfTable();
            }
            if (row != null) {
                if (last.size() == TotalsCheck.LAST_ROWS) {
                    last.remove();
                }
                last.add(row);
                hasOtherTotal = hasOtherTotal || (!skipped.isEmpty() && Totals.mentionsOne(row));
            } else {
                if (hasOtherTotal) {
                    totalsCheck.checkAll();
                }
                totalsCheck.checkLast(List.copyOf(last));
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
