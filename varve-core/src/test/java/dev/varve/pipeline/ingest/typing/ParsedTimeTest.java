package dev.varve.pipeline.ingest.typing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.shared.schema.SettledType.DateOrder;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParsedTimeTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "03/04/2020|DAY_FIRST|2020-04-02T22:00:00Z",
                "03/04/2020|MONTH_FIRST|2020-03-03T23:00:00Z",
                "Thu, 25 Jun 2020 12:05 AM|DAY_FIRST|2020-06-24T22:05:00Z",
                "2020-06-25T10:00:00.5+09|DAY_FIRST|2020-06-25T01:00:00.5Z",
                "2020-10-25 02:30|DAY_FIRST|2020-10-25T01:30:00Z"
            })
    void aTimeWithoutAnOffsetIsInTheProjectsZone(String text, DateOrder order, Instant expected) {
        assertThat(ParsedTime.parse(text, order).instant(ZoneId.of("Europe/Berlin")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.2.10", "10-11-12", "2021-02-29", "2020-06-25 13:00 pm", "2020-06-25T10:00:00.1234567"})
    void aVersionACodeOrAValueThatWouldChangeIsNoTime(String text) {
        assertThat(ParsedTime.parse(text, DateOrder.DAY_FIRST)).isNull();
    }
}
