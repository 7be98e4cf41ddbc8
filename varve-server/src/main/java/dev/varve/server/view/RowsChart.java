package dev.varve.server.view;

import static java.util.stream.Collectors.joining;

import dev.varve.SliceInfo;
import dev.varve.shared.time.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;

/**
 * Rows per slice, as one path of bars in a box of one unit for each slice and a height of 100.
 *
 * @param most the rows of the highest bar
 */
public record RowsChart(Slice first, Slice last, long width, long most, String bars) {
    private static final int FEWEST_PLACES = 30;
    private static final int MOST_APART = 200;

    public static Optional<RowsChart> of(NavigableMap<Slice, SliceInfo> receipts) {
        Map<Slice, Long> rows = new HashMap<>();
        receipts.forEach((slice, receipt) -> rows.put(slice, receipt.rows()));
        List<Slice> slices =
                receipts.keySet().stream().filter(slice -> !slice.isWhole()).toList();
        if (slices.isEmpty()) {
            return Optional.empty();
        }
        Slice first = slices.get(0);
        Slice last = slices.get(slices.size() - 1);
        long places = first.until(last) + 1;
        long most = slices.stream()
                .mapToLong(slice -> rows.getOrDefault(slice, 0L))
                .max()
                .orElse(0);
        String bars = slices.stream()
                .map(slice -> "M" + first.until(slice) + " 100v-"
                        + Math.round(1000.0 * rows.getOrDefault(slice, 0L) / Math.max(1, most)) / 10.0
                        + (places > MOST_APART ? "h1" : "h.8") + "V100z")
                .collect(joining());
        return Optional.of(new RowsChart(first, last, Math.max(places, FEWEST_PLACES), most, bars));
    }

    public boolean fills() {
        return first.until(last) + 1 >= width;
    }
}
