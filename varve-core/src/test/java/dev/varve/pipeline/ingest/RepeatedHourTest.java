package dev.varve.pipeline.ingest;

import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepeatedHourTest {
    @RegisterExtension
    final Story story = new Story();

    private void send(String day, String times) {
        story.deliver(
                "t",
                day,
                Stream.concat(
                                Stream.of("id,ts,n"),
                                IntStream.range(0, times.split(" ", -1).length)
                                        .mapToObj(i -> "1,2023-10-29 %s,%s".formatted(times.split(" ", -1)[i], i)))
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        key: [id, ts]         | 01:00 02:00 02:00 03:00 | 23:00 00:00 01:00 02:00
        key: [id, ts]         | 03:00 02:00 02:00 01:00 | 02:00 01:00 00:00 23:00
        key: [id, ts]         | 02:00 02:30 02:00 02:30 | 00:00 00:30 01:00 01:30
        key: [id, ts]         | 01:00 02:00 03:00       | 23:00 01:00 02:00
        key: [id, ts]         | 02:00 02:00             |
        key: id, order_by: ts | 01:50 02:40 02:10       | 23:50 00:40 01:10
        key: id, order_by: ts | 02:10 02:40             | 01:10 01:40
        key: id, order_by: ts | 02:40 02:10             |
        """)
    void theFilesOrderTellsTheTwoApart(String settings, String local, String utc) {
        story.source("t", "delivery: delta, timezone: Europe/Berlin, " + settings);
        send("2023-10-29", local);

        if (utc == null) {
            assertThat(story.failure()).contains("timezone", "timestamp_ntz");
        } else {
            story.run();
            assertThat(story.rows("select strftime(ts, '%H:%M') from bronze.t order by _row"))
                    .containsExactly(utc.split(" ", -1));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"key: [id, ts]|01:00 02:00|02:00 03:00", "key: id, order_by: ts|02:40|02:10"})
    void twoFilesShowNoStep(String settings, String first, String second) {
        story.source("t", "delivery: delta, timezone: Europe/Berlin, " + settings);
        send("2023-10-29", first);
        story.run();
        send("2023-10-30", second);

        assertThat(story.failure()).contains("2023-10-30", "clocks repeat");
    }

    @Test
    void anExportThatRepeatsItsOneReadingIsNoDoubt() {
        story.source("t", "delivery: delta, timezone: Europe/Berlin, key: [id, ts]");
        send("2023-10-29", "01:00 02:00 03:00");
        send("2023-10-30", "01:00 02:00 03:00 04:00");
        story.run();

        assertThat(story.latest("select count(*) from bronze.t")).containsExactly("4");
    }
}
