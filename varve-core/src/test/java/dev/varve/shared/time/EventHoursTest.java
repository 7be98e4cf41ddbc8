package dev.varve.shared.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EventHoursTest {
    @Test
    void neighbouringHoursAreStoredAsOneRun() {
        EventHours hours = new EventHours(Stream.of(7200L, 0L, 3600L, 36_000L, 0L)
                .map(Instant::ofEpochSecond)
                .toList());
        assertThat(hours).hasToString("0*3,36000*1");
        assertThat(EventHours.parse(hours.toString())).isEqualTo(hours);
    }

    @Test
    void anHourBeginsByTheProjectsClock() {
        assertThat(EventHours.ofQuarters(List.of(1L, 2L), ZoneId.of("Asia/Kolkata"))
                        .starts())
                .containsExactly(Instant.ofEpochSecond(-1800), Instant.ofEpochSecond(1800));
    }
}
