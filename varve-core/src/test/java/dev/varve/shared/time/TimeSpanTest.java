package dev.varve.shared.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeSpanTest {
    @ParameterizedTest
    @CsvSource({
        "1d,2020-03-28T11:00:00Z",
        "24h,2020-03-28T10:00:00Z",
        "1mo,2020-02-29T11:00:00Z",
        "90 m,2020-03-29T08:30:00Z"
    })
    void daysAndMonthsFollowTheCalendarAndHoursDoNot(String span, Instant expected) {
        assertThat(TimeSpan.parse(span).before(Instant.parse("2020-03-29T10:00:00Z"), ZoneId.of("Europe/Berlin")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3", "d", "-1d", "1.5h", "3 days"})
    void aSpanNeedsAWholeNumberAndAUnit(String text) {
        assertThatThrownBy(() -> TimeSpan.parse(text)).hasMessageContaining("is not a length of time");
    }
}
