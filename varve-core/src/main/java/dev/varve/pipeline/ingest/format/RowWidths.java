package dev.varve.pipeline.ingest.format;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.shared.text.Words;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Judges the empty fields that a CSV row has beyond its columns. Some programs end every row with a delimiter, and that is harmless. But where a
 * row's last column is empty, a stray delimiter shifts its values and leaves just such a field.
 */
final class RowWidths {
    /**
     * What the whole file shows. It is counted only once a row differs from the first ones.
     *
     * @param rows how many have each surplus
     * @param endsEmpty whether a usual row has nothing in its last column
     */
    private record Census(Map<Integer, Long> rows, boolean endsEmpty) {}

    private final CellGrid grid;
    private final FileNotes notes;
    private final int usualSurplus;
    private @Nullable Census census;

    RowWidths(CellGrid grid, FileNotes notes) {
        this.grid = grid;
        this.notes = notes;
        this.usualSurplus = grid.firstRows().stream()
                .map(row -> surplus(row, grid.place(row, 0)))
                .filter(surplus -> surplus >= 0)
                .collect(groupingBy(surplus -> surplus, TreeMap::new, counting()))
                .entrySet()
                .stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    /** How many empty fields most rows have beyond their columns. */
    int usualSurplus() {
        return usualSurplus;
    }

    /** Returns -1 for a row that does not fit its columns anyway. */
    private static int surplus(GridRow row, FileRow placed) {
        return placed.problem() == null
                        && placed.cells().size() == placed.names().size()
                ? row.cells().size() - placed.names().size()
                : -1;
    }

    private static boolean endsEmpty(GridRow row, FileRow placed) {
        return row.extent() < placed.names().size();
    }

    /** Returns the row under its names. If its values may have shifted, it keeps all its fields, and so does not fit. */
    FileRow place(GridRow row, long number) throws IOException {
        FileRow placed = grid.place(row, number);
        int surplus = surplus(row, placed);
        if (surplus < 0 || surplus == usualSurplus || (surplus < usualSurplus && !endsEmpty(row, placed))) {
            return placed;
        }
        if (surplus > usualSurplus && isSuspect(surplus)) {
            return new FileRow(number, row.line(), placed.names(), row.cells(), null, null, row.raw());
        }
        notes.warn(
                "width",
                "has %s in %s, where other rows have %s. It is loaded, since what %s is empty. Check it for a %s delimiter."
                        .formatted(
                                Words.count(row.cells().size(), "field"),
                                placed.place(),
                                placed.names().size() + usualSurplus,
                                surplus > usualSurplus ? "is too much" : "they have more",
                                surplus > usualSurplus ? "stray" : "lost"));
        return placed;
    }

    private boolean isSuspect(int surplus) throws IOException {
        census = census == null ? count() : census;
        return census.endsEmpty && census.rows.getOrDefault(surplus, 0L) <= census.rows.getOrDefault(usualSurplus, 0L);
    }

    private Census count() throws IOException {
        Map<Integer, Long> counts = new HashMap<>();
        boolean endsEmpty = false;
        try (Cursor<GridRow> rows = grid.body()) {
            for (GridRow row = rows.next(); row != null; row = rows.next()) {
                FileRow placed = grid.place(row, 0);
                counts.merge(surplus(row, placed), 1L, Long::sum);
                endsEmpty |= surplus(row, placed) == usualSurplus && endsEmpty(row, placed);
            }
        }
        return new Census(counts, endsEmpty);
    }
}
