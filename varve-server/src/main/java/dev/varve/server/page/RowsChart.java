package dev.varve.server.page;

import static java.util.stream.Collectors.joining;

import dev.varve.time.Slice;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Rows per slice, as one path of bars in a box of one unit for each slice and a height of 100.
 *
 * @param most the rows of the highest bar
 */
public record RowsChart(Slice first, Slice last, long width, long most, String bars) {
    private static final int FEWEST_PLACES = 30;
    private static final int MOST_APART = 200;

    static Optional<RowsChart> of(TableView table) {
        List<Slice> slices = table.storedSlices();
        if (slices.isEmpty()) {
            return Optional.empty();
        }
        Slice first = slices.get(0);
        Slice last = slices.get(slices.size() - 1);
        long places = first.until(last) + 1;
        long most = slices.stream()
                .mapToLong(slice -> table.rows(slice).orElse(0L))
                .max()
                .orElse(0);
        String bars = slices.stream()
                .map(slice -> String.format(
                        Locale.ROOT,
                        "M%s 100v-%.1fh%sV100z",
                        first.until(slice),
                        100.0 * table.rows(slice).orElse(0L) / Math.max(1, most),
                        places > MOST_APART ? "1" : ".8"))
                .collect(joining());
        return Optional.of(new RowsChart(first, last, Math.max(places, FEWEST_PLACES), most, bars));
    }

    public boolean fills() {
        return first.until(last) + 1 >= width;
    }
}
