package dev.varve.pipeline.ingest.format;

import dev.varve.lake.storage.Scratch;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Delimited text. */
record CsvFile(
        Formats.Request request,
        TextFile text,
        CsvDialect dialect,
        CellGrid grid,
        RowWidths widths,
        boolean endsWithinLine)
        implements RowFile {
    static CsvFile open(Formats.Request request) throws IOException {
        TextFile text = TextFile.open(request);
        CsvDialect dialect = CsvDialect.find(text, request);
        List<GridRow> sample = CellGrid.sample(() -> dialect.parser(text));
        UnsplitLines.check(sample, request);
        CellGrid grid = new CellGrid(() -> dialect.parser(text), sample, request);
        return new CsvFile(request, text, dialect, grid, new RowWidths(grid, request.notes()), text.endsWithinLine());
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        Cursor<GridRow> rows = grid.body();
        AtomicLong count = new AtomicLong();
        return Cursor.of(rows, () -> {
            GridRow row = rows.next();
            if (row == null) {
                return null;
            }
            checkLines(row);
            return widths.place(row, count.incrementAndGet());
        });
    }

    /** The engine has found no row to skip but empty lines, so those before a wanted row need only be counted. */
    @Override
    public Cursor<FileRow> rows(List<Long> numbers) throws IOException {
        if (!isStandard()) {
            return RowFile.super.rows(numbers);
        }
        CsvParser parser = belowHeader();
        return Cursor.picking(parser, numbers, (skipped, number) -> {
            parser.skipRecords(skipped);
            GridRow row = parser.next();
            if (row == null) {
                return null;
            }
            checkLines(row);
            return widths.place(row, number);
        });
    }

    /** Returns whether the engine can split it as it is. */
    boolean isStandard() {
        return dialect.isStandard() && !request.intake().position().skipsRows();
    }

    CsvParser belowHeader() throws IOException {
        long headerLine = grid.headerRow().line();
        CsvParser parser = dialect.parser(text);
        try {
            GridRow row = headerLine == 0 ? null : parser.next();
            while (row != null && row.line() < headerLine) {
                row = parser.next();
            }
            return parser;
        } catch (IOException e) {
            parser.close();
            throw e;
        }
    }

    /** Two stray quotes, such as ditto marks, make one valid record of all the rows between them. */
    private void checkLines(GridRow row) {
        String raw = row.raw().get();
        int delimiters = row.cells().size() - 1;
        if (delimiters > 0
                && row.problem() == null
                && (raw.indexOf('\n') >= 0 || raw.indexOf('\r') >= 0)
                && raw.lines()
                        .allMatch(line -> line.chars()
                                        .filter(c -> c == dialect.delimiter())
                                        .count()
                                == delimiters)) {
            request.notes()
                    .warn(
                            "lines",
                            "has a quoted field that begins in line %s and takes in lines which look like rows of their own. If its quotes are just text, set quote: none."
                                    .formatted(row.line()));
        }
    }

    @Override
    public Optional<List<String>> header() {
        return grid.header();
    }

    @Override
    public boolean mayGroupWithPoints() {
        return dialect.delimiter() != ',';
    }

    @Override
    public Optional<Bulk> bulk(Scratch scratch, boolean padded) throws IOException {
        Optional<List<String>> names = header().or(() -> grid.layouts().uniform());
        return names.isEmpty() ? Optional.empty() : new CsvQuery(this, names.get(), scratch, padded).bulk();
    }
}
