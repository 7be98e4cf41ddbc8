package dev.varve.command.upkeep;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.sql.Sql;
import java.util.List;
import java.util.stream.IntStream;

/** A space-filling curve. It orders the cells of a grid so that neighbours stay close, which gives each file a narrow range in every column. */
public enum SpaceFillingCurve {
    Z_ORDER {
        @Override
        int[] transform(int[] cell, int bits) {
            return cell;
        }
    },
    /** The Hilbert curve never jumps, so its ranges are narrower. This is Skilling's method: "Programming the Hilbert curve", 2004. */
    HILBERT {
        @Override
        int[] transform(int[] cell, int bits) {
            for (int bit = 1 << (bits - 1); bit > 1; bit >>= 1) {
                for (int axis = 0; axis < cell.length; axis++) {
                    boolean reflects = (cell[axis] & bit) != 0;
                    int exchanged = reflects ? 0 : (cell[0] ^ cell[axis]) & (bit - 1);
                    cell[axis] ^= exchanged;
                    cell[0] ^= reflects ? bit - 1 : exchanged;
                }
            }
            IntStream.range(1, cell.length).forEach(axis -> cell[axis] ^= cell[axis - 1]);
            int carry = 0;
            for (int bit = 1 << (bits - 1); bit > 1; bit >>= 1) {
                carry ^= (cell[cell.length - 1] & bit) != 0 ? bit - 1 : 0;
            }
            for (int axis = 0; axis < cell.length; axis++) {
                cell[axis] ^= carry;
            }
            return cell;
        }
    };

    /** The grid has 2 to this power cells: many for each file, and few enough to list. */
    private static final int GRID_BITS = 16;

    /** Coordinates whose interleaved bits are the cell's place on the curve. */
    abstract int[] transform(int[] cell, int bits);

    /** For each cell, numbered with the first axis highest, its place on the curve. */
    IntStream places(int axes, int bits) {
        return IntStream.range(0, 1 << (axes * bits)).map(number -> {
            int[] point = transform(
                    IntStream.range(0, axes)
                            .map(axis -> (number >> ((axes - 1 - axis) * bits)) & ((1 << bits) - 1))
                            .toArray(),
                    bits);
            return IntStream.range(0, axes * bits)
                    .reduce(0, (place, i) -> (place << 1) | ((point[i % axes] >> (bits - 1 - i / axes)) & 1));
        });
    }

    /** An expression for a row's place. Each column counts by its rank, so that skew and type do not matter. */
    String place(List<String> columns) {
        int bits = Math.max(1, GRID_BITS / columns.size());
        String cell = IntStream.range(0, columns.size())
                .mapToObj(axis -> "((rank() OVER (ORDER BY %s) - 1) * %s // count(*) OVER ()) * %s"
                        .formatted(Sql.name(columns.get(axis)), 1 << bits, 1 << ((columns.size() - 1 - axis) * bits)))
                .collect(joining(" + "));
        return columns.size() == 1
                ? "0"
                : "CAST(string_split('%s', ' ') AS INTEGER[])[1 + %s]"
                        .formatted(
                                places(columns.size(), bits)
                                        .mapToObj(String::valueOf)
                                        .collect(joining(" ")),
                                cell);
    }
}
