package dev.varve.ingest.format;

import dev.varve.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** The table in the rows of a CSV file or a sheet: titles, the header or the layouts, and the rows that are skipped. */
final class CellGrid {
    private static final int SAMPLE_ROWS = 200;
    private static final int SAMPLE_CHARACTERS = 1 << 20;

    /** Gives the rows anew at each call. */
    interface Rows {
        Cursor<GridRow> open() throws IOException;
    }

    private final Rows source;
    private final HeaderlessLayouts layouts;
    private final List<String> header;
    private final long headerLine;
    private final List<String> warnings = new ArrayList<>();

    CellGrid(Rows source, Formats.Request request) throws IOException {
        this.source = source;
        List<GridRow> sample = sample(source);
        this.layouts = new HeaderlessLayouts(request, sample);
        if (layouts.areGiven()) {
            this.header = List.of();
            this.headerLine = 0;
            return;
        }
        if (sample.isEmpty()) {
            throw new IOException("it has no header, and no rows. Deliver it again, or add it to exclude");
        }
        int titles = request.intake().dialect().skipLeadingRows().isPresent()
                ? 0
                : TitleLines.count(sample, request.known());
        GridRow first = sample.get(titles);
        if (first.problem() != null) {
            throw new IOException("in its header, " + first.problem().replaceFirst("\\.$", ""));
        }
        this.header = first.texts().subList(0, first.extent());
        this.headerLine = first.line();
        if (titles > 0) {
            warnings.add(
                    "has %s above its header, beginning %s, which is skipped. To say where the header is, set skip_leading_rows: %s."
                            .formatted(
                                    Words.count(titles, "title line"),
                                    Words.quote(String.join(" ", sample.get(0).texts())
                                            .strip()),
                                    headerLine - 1));
        }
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
        return layouts.areGiven() ? Optional.empty() : Optional.of(header);
    }

    /** The line on which the header begins; 0 if there is none. */
    long headerLine() {
        return headerLine;
    }

    HeaderlessLayouts layouts() {
        return layouts;
    }

    List<String> warnings() {
        return warnings;
    }

    Cursor<FileRow> rows() throws IOException {
        Cursor<GridRow> rows = source.open();
        AtomicLong count = new AtomicLong();
        return Cursor.of(rows, () -> {
            GridRow row = rows.next();
            while (row != null && (row.line() <= headerLine || row.isBlank() || repeatsHeader(row))) {
                row = rows.next();
            }
            return row == null ? null : place(row, count.incrementAndGet());
        });
    }

    private boolean repeatsHeader(GridRow row) {
        return !header.isEmpty()
                && row.extent() == header.size()
                && Cell.textOf(row.cells().get(header.size() - 1)).contains(header.get(header.size() - 1))
                && row.texts().subList(0, header.size()).equals(header);
    }

    private FileRow place(GridRow row, long number) {
        if (row.problem() != null) {
            return FileRow.bad(number, row.line(), row.problem(), row.raw());
        }
        if (layouts.areGiven()) {
            return layouts.place(row, number);
        }
        int width = row.cells().size() > header.size()
                ? Math.max(header.size(), row.extent())
                : row.cells().size();
        return new FileRow(number, row.line(), header, row.cells().subList(0, width), null, null, row.raw());
    }
}
