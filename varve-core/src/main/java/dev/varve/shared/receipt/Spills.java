package dev.varve.shared.receipt;

import dev.varve.shared.time.Slice;
import java.util.List;

/**
 * Where the rows lie that a slice's own events give, and that {@code time_column} leaves out of it.
 *
 * @param held the slices that read those events too, and so hold the rows. The model must have them
 * @param unheld those that do not: the nearest and the furthest on either side
 * @param untimed whether some row has no time at all
 */
public record Spills(List<Slice> held, List<Slice> unheld, boolean untimed) {
    public static final Spills NONE = new Spills(List.of(), List.of(), false);
}
