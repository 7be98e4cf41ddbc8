package dev.varve.lake.table.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IntervalsTest {
    @ParameterizedTest
    @CsvSource({
        "interval 4 weeks 2 days, P30D",
        "1 WEEK -1 day, P6D",
        "INTERVAL  36 hours 30 minutes, PT36H30M",
        "interval 1.5 seconds 500 milliseconds, PT2S",
        "interval 0 days, PT0S"
    })
    void itReadsWhatSparkDoes(String text, Duration length) {
        assertThat(Intervals.parse(text)).contains(length);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "30",
                "interval",
                "interval 1 month",
                "interval 1 year 1 day",
                "interval -1 day",
                "30d",
                "interval 99999999999 weeks"
            })
    void andNothingElse(String text) {
        assertThat(Intervals.parse(text)).isEmpty();
    }
}
