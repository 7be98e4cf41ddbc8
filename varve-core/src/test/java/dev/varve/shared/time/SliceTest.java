package dev.varve.shared.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.shared.error.UserError;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SliceTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @ParameterizedTest
    @CsvSource({"2020-06,MONTH,2020-07", "2020-02-28,DAY,2020-02-29", "2020-06-25T23,HOUR,2020-06-26T00"})
    void aSliceIsWrittenAsItIsReadAndKnowsTheNext(String text, Grain grain, String next) {
        Slice slice = Slice.parse(text);
        assertThat(slice.grain()).isEqualTo(grain);
        assertThat(slice).hasToString(text);
        assertThat(slice.plus(1)).hasToString(next);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2021-02-29", "2020-6-5", "2020-06-25T24", "20200625", "all", ""})
    void whatIsNoSliceIsRefused(String text) {
        assertThatThrownBy(() -> Slice.parse(text))
                .isInstanceOf(UserError.class)
                .hasMessageContaining("is not a slice");
    }

    @Test
    void aDayFollowsTheProjectsClockAndAnHourIsUtc() {
        Slice springForward = Slice.parse("2020-03-29");
        assertThat(Duration.between(springForward.start(BERLIN), springForward.end(BERLIN)))
                .hasHours(23);
        Instant lateEvening = Instant.parse("2020-06-24T22:30:00Z");
        assertThat(Grain.DAY.at(lateEvening, BERLIN)).hasToString("2020-06-25");
        assertThat(Grain.HOUR.at(lateEvening, BERLIN)).hasToString("2020-06-24T22");
    }

    @Test
    void neighboursAreListedAsRanges() {
        assertThat(Slice.fold(Stream.of("2020-07-01", "2020-06-25", "2020-06-30", "2020-06-29", "2020-06-25")
                        .map(Slice::parse)
                        .toList()))
                .isEqualTo("2020-06-25, 2020-06-29..2020-07-01");
    }
}
