package dev.varve.command.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpaceFillingCurveTest {
    @ParameterizedTest
    @CsvSource({"2,4", "3,3", "4,2"})
    void theHilbertCurveVisitsEachCellOnceAndNeverJumps(int axes, int bits) {
        int[] places = SpaceFillingCurve.HILBERT.places(axes, bits).toArray();
        assertThat(IntStream.of(places).sorted().toArray())
                .isEqualTo(IntStream.range(0, places.length).toArray());
        int[] cells = new int[places.length];
        IntStream.range(0, places.length).forEach(cell -> cells[places[cell]] = cell);
        for (int i = 1; i < cells.length; i++) {
            int from = cells[i - 1];
            int to = cells[i];
            assertThat(IntStream.range(0, axes)
                            .map(axis -> Math.abs(
                                    (from >> (axis * bits)) % (1 << bits) - (to >> (axis * bits)) % (1 << bits)))
                            .sum())
                    .isEqualTo(1);
        }
    }
}
