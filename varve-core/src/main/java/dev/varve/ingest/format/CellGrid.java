package dev.varve.ingest.format;

import dev.varve.project.TablePosition;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The table in the rows of a CSV file or a sheet: its header or its layouts, and which rows are skipped. */
final class CellGrid {
    private static final int SAMPLE_ROWS = 200;
    private static final int SAMPLE_CHARACTERS = 1 << 20;
    private static final Pattern TOTAL = Pattern.compile(
            "(?iu)((grand |sub-?)?totals?|total général|totale|totaal|sum|(gesamt)?summe|gesamt|saldo|合計|итого):?");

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

    CellGrid(Rows source, Formats.Request request) throws IOException {
        List<GridRow> sample = sample(source);
        GridHeader found = request.intake().layouts().isEmpty() ? GridHeader.find(sample, request) : GridHeader.NONE;
        this.source = source;
        this.position = request.intake().position();
        this.notes = request.notes();
        this.layouts = new HeaderlessLayouts(request, sample);
        this.header = found;
        List<GridRow> below = sample.stream()
                .filter(row -> row.line() > found.line() && !found.isRepeatedBy(row))
                .skip(position.skipAfterHeader())
                .toList();
        this.firstRows = below.subList(0, Math.max(0, below.size() - position.skipTrailingRows()));
    }

    private static List<GridRow> sample(Rows source) throws IOException {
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

    /** Warns of a total at the end, which would double every sum. Where other rows have such a label too, it is a category. */
    void checkLast(GridRow last) {
        if (isTotal(last)
                && firstRows.stream()
                        .filter(CellGrid::isTotal)
                        .allMatch(row -> row.texts().equals(last.texts()))) {
            int rows = position.skipTrailingRows() + 1;
            notes.suggest("skip_trailing_rows", rows, "The last row is a total.");
            notes.warn(
                    "footer",
                    "ends with %s, which looks like a total, and is loaded as a row. To leave it out, set skip_trailing_rows: %s."
                            .formatted(last.quoted(), rows));
        }
    }

    private static boolean isTotal(GridRow row) {
        return row.texts().stream().filter(text -> !text.isEmpty()).limit(1).anyMatch(TOTAL.asMatchPredicate())
                && IntStream.range(0, row.cells().size())
                        .anyMatch(i -> row.shape(i).isNumber());
    }

    /** Warns where a file lacks the row that its settings skip, so that a row of data goes in its place. */
    private void checkSkipped(GridRow row, String setting) {
        boolean likeData = !firstRows.isEmpty()
                && !isTotal(row)
                && row.fits(firstRows)
                && IntStream.range(0, row.cells().size())
                        .anyMatch(i -> row.shape(i).isValue())
                && row.filled()
                        >= firstRows.stream().mapToInt(GridRow::filled).min().orElseThrow();
        if (likeData) {
            notes.warn(
                    setting,
                    "has %s in line %s, which looks like data, but %s leaves it out. Check that the file is whole."
                            .formatted(row.quoted(), row.line(), setting));
        }
    }

    /** Passes over all that is not a row of the table. It reads ahead as far as the source skips rows at the end. */
    private final class Body implements Cursor<GridRow> {
        private final Cursor<GridRow> rows;
        private final Deque<GridRow> ahead = new ArrayDeque<>();
        private int skippedAfterHeader;
        private @Nullable GridRow last;

        Body(Cursor<GridRow> rows) {
            this.rows = rows;
        }

        @Override
        public @Nullable GridRow next() throws IOException {
            while (ahead.size() <= position.skipTrailingRows()) {
                GridRow row = rows.next();
                if (row == null) {
                    ahead.forEach(skipped -> checkSkipped(skipped, "skip_trailing_rows"));
                    Optional.ofNullable(last).ifPresent(CellGrid.this::checkLast);
                    return null;
                }
                if (row.line() > header.line() && !row.isBlank()) {
                    take(row);
                }
            }
            last = ahead.remove();
            return last;
        }

        private void take(GridRow row) {
            if (skippedAfterHeader < position.skipAfterHeader()) {
                skippedAfterHeader++;
                checkSkipped(row, "skip_after_header");
            } else if (!header.isRepeatedBy(row)) {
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
