package dev.varve.pipeline.plan;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReusedFileNamesTest {
    @RegisterExtension
    final Story story = new Story();

    private static final String EVENTS = "files: landing/batch.csv, delivery: events, event_time: ts";

    /** Each digit is an event at that hour, with that value. */
    private void send(String hours) {
        story.land(
                "batch.csv",
                Stream.concat(Stream.of("ts,v"), hours.chars().mapToObj(hour -> "%s 0%c:00,%2$c".formatted(D23, hour)))
                        .toArray(String[]::new));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        12 | true  |           | 12  | 12
        12 | true  |           | 34  | 1234
        12 | true  |           | 123 | 123
        12 | false |           | 13  | 13
        '' | false |           | 34  | 34
        12 | false |           | 34  | fails
        12 | true  |           | 23  | fails
        12 | false | new       | 13  | 1123
        12 | true  | corrected | 34  | 34
        """)
    void aFileUnderItsOldNameIsTheNextBatchOrACorrection(
            String first, boolean seenGone, String sameName, String second, String stored) {
        story.source("t", EVENTS + (sameName == null ? "" : ", same_name: " + sameName));
        send(first);
        story.runOn(D23);
        if (seenGone) {
            story.delete("landing/batch.csv");
            story.runOn(D23);
        }
        send(second);

        if (stored.equals("fails")) {
            assertThat(story.failure()).contains("same_name: new or same_name: corrected");
        } else {
            story.runOn(D24);
            assertThat(story.runOn(D24).isIdle()).isTrue();
        }
        assertThat(String.join("", story.rows("select v from bronze.t order by v")))
                .isEqualTo(stored.equals("fails") ? first : stored);
    }

    @Test
    void aChangeMaySetAValueBackToThatOfAnEarlierBatch() {
        story.source("t", "files: landing/batch.csv, delivery: delta, key: id");
        for (String state : List.of("open", "closed", "open")) {
            story.land("batch.csv", "id,state", "1," + state).runOn(D23);
            story.delete("landing/batch.csv");
            story.runOn(D23);
        }

        assertThat(story.latest("select state from bronze.t")).containsExactly("open");
    }
}
