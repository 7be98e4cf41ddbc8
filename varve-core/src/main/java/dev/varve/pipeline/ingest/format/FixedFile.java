package dev.varve.pipeline.ingest.format;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.varve.lake.storage.Scratch;
import dev.varve.project.IntakeSettings;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lines whose fields lie at fixed places. A line takes the layout that has its length. */
final class FixedFile implements RowFile {
    private final Formats.Request request;
    private final TextFile text;
    private final NavigableMap<Integer, List<IntakeSettings.Layout>> byLength = new TreeMap<>();
    private final CellGrid grid;
    private final boolean endsWithinLine;

    /** Whether its lines have lost the spaces at their ends. */
    private final boolean isTrimmed;

    private long unendedLine;

    FixedFile(Formats.Request request) throws IOException {
        this.request = request;
        this.text = TextFile.open(request);
        this.endsWithinLine = text.endsWithinLine();
        request.intake().layouts().stream()
                .collect(groupingBy(IntakeSettings.Layout::length))
                .forEach((length, layouts) -> byLength.put(length, HeaderlessLayouts.inForce(layouts, request.date())));
        this.grid = new CellGrid(this::lines, request);
        this.isTrimmed =
                grid.firstRows().stream().noneMatch(row -> row.raw().get().endsWith(" "));
    }

    private Cursor<GridRow> lines() throws IOException {
        LineReader lines = new LineReader(text.reader());
        int skipped = request.intake().position().skipLeadingRows().orElse(0);
        Optional<String> comment = request.intake().dialect().comment();
        return Cursor.of(lines, () -> {
            for (String line = lines.next(); line != null; line = lines.next()) {
                String raw = line;
                if (lines.number() > skipped && comment.filter(raw::startsWith).isEmpty() && !raw.equals("\u001A")) {
                    unendedLine = lines.endedWithinLine() ? lines.number() : unendedLine;
                    List<IntakeSettings.Layout> fitting = fitting(raw);
                    return new GridRow(
                            lines.number(),
                            fields(raw, fitting.size() == 1 ? fitting.get(0).widths() : List.of(raw.length())),
                            null,
                            () -> raw);
                }
            }
            return null;
        });
    }

    private static int length(String line) {
        return line.codePointCount(0, line.length());
    }

    /** Where there is only one length, a line of another has that layout too, and is judged later. */
    private List<IntakeSettings.Layout> fitting(String line) {
        return byLength.size() == 1 ? byLength.firstEntry().getValue() : byLength.getOrDefault(length(line), List.of());
    }

    private static List<@Nullable Cell> fields(String line, List<Integer> widths) {
        int[] characters = line.codePoints().toArray();
        List<@Nullable Cell> cells = new ArrayList<>();
        int at = 0;
        for (int width : widths) {
            int start = Math.min(at, characters.length);
            String field = Words.trim(new String(characters, start, Math.min(width, characters.length - start)));
            cells.add(field.isEmpty() ? null : new Cell.Text(field, Cell.Origin.FIELD));
            at += width;
        }
        return cells;
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        Cursor<GridRow> rows = grid.body();
        AtomicLong count = new AtomicLong();
        return Cursor.of(rows, () -> {
            GridRow row = rows.next();
            return row == null ? null : place(row, count.incrementAndGet());
        });
    }

    private FileRow place(GridRow row, long number) throws IOException {
        String line = row.raw().get();
        List<IntakeSettings.Layout> fitting = fitting(line);
        if (fitting.size() == 1 && isWhole(row, fitting.get(0))) {
            return new FileRow(number, row.line(), fitting.get(0).columns(), row.cells(), null, null, row.raw());
        }
        if (length(line) < byLength.lastKey() && row.line() == unendedLine) {
            throw new IOException("it ends within line %s, so it is cut off. Deliver it again".formatted(row.line()));
        }
        return FileRow.bad(
                number,
                row.line(),
                fitting.size() > 1
                        ? "more than one layout has its length. Tell them apart with from."
                        : "it has %s, and the widths add up to %s. Check the widths. If it is no row of the table, set skip_rows."
                                .formatted(
                                        Words.count(length(line), "character"),
                                        byLength.keySet().stream()
                                                .map(String::valueOf)
                                                .collect(joining(" or "))),
                row.raw());
    }

    /** A line that ends early, and in a number, may have lost another, and its fields would then have shifted. */
    private boolean isWhole(GridRow row, IntakeSettings.Layout layout) {
        String line = row.raw().get();
        int length = length(line);
        if (length >= layout.length()) {
            return length(line.stripTrailing()) <= layout.length();
        }
        boolean endsAtAField = IntStream.range(1, layout.widths().size())
                .anyMatch(count -> layout.widths().stream()
                                .limit(count)
                                .mapToInt(width -> width)
                                .sum()
                        == length);
        boolean othersAreShort = grid.firstRows().stream()
                .anyMatch(other ->
                        other.line() != row.line() && length(other.raw().get()) < layout.length());
        return request.intake().drift().allowsRaggedRows()
                || (isTrimmed
                        && (othersAreShort || row.line() != unendedLine)
                        && (row.shape(row.extent() - 1) == ValueShape.TEXT || (endsAtAField && othersAreShort)));
    }

    @Override
    public boolean endsWithinLine() {
        return endsWithinLine;
    }

    @Override
    public boolean mayGroupWithPoints() {
        return true;
    }

    @Override
    public Optional<Bulk> bulk(Scratch scratch, boolean padded) throws IOException {
        return FlatRecords.bulk(this, Cell.Origin.FIELD, scratch);
    }
}
