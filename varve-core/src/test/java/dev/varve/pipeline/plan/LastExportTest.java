package dev.varve.pipeline.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LastExportTest {
    @ParameterizedTest
    @CsvSource({
        "x_v9.csv, x_v10.csv",
        "x_11-30AM.csv, x_2-15PM.csv",
        "x_093015.csv, x_1415.csv",
        "x_1415.csv, x_141501.csv",
        "x_930am.csv, x_101500.csv",
        "x_2359.csv, x_2360.csv",
        "x_2024-03-01.csv, x_2024-03-01_0930.csv"
    })
    void theLaterNameIsPicked(String earlier, String later) {
        assertThat(LastExport.of(List.of(earlier, later))).isEqualTo(later);
        assertThat(LastExport.of(List.of(later, earlier))).isEqualTo(later);
    }
}
