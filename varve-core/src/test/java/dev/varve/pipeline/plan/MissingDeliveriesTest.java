package dev.varve.pipeline.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Slices;
import dev.varve.Story;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MissingDeliveriesTest {
    @RegisterExtension
    final Story story = new Story().model("m", "kind: snapshot", "from bronze.t");

    /** The 1st of March 2024 is a Friday. */
    private Story deliver(String days) {
        Stream.of(days.split(" ", -1)).forEach(day -> story.deliver("t", "2024-03-" + day, "id", "1"));
        return story;
    }

    private String missing() {
        return Slices.fold(story.varve().status().tables().get(0).missing());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        every: day                              | 01 02 05       | 2024-03-03..2024-03-04 | false
        every: weekday                          | 01 05          | 2024-03-04             | false
        every: weekday, except: [2024-03-04]    | 01 05          | ''                     | true
        every: day, exclude: [t_2024-03-02.csv] | 01 02 03       | ''                     | true
        every: week                             | 01 04 22       | 2024-W11               | false
        every: sometimes                        | 01 02 03 04 05 06 07 09 | ''            | true
        key: id                                 | 01 02 03 04 05 06 07 09 | 2024-03-08    | true
        key: id                                 | 01 02 03 04 05 06 08    | ''            | true
        """)
    void aGapIsMissingIfADeliveryWasDue(String settings, String days, String missing, boolean healthy) {
        story.source("t", settings);

        assertThat(deliver(days).warnings().contains("is missing its delivery")).isEqualTo(!missing.isEmpty());
        assertThat(story.warnings()).isEmpty();
        assertThat(missing()).isEqualTo(missing);
        assertThat(story.varve().status().healthy()).isEqualTo(healthy);
    }

    @Test
    void aCloseAlsoWaitsForWhatWasDueAfterTheNewestDelivery() {
        story.source("t", "every: weekday");
        deliver("27 28").run();

        assertThat(missing()).isEmpty();
        assertThatThrownBy(() -> story.varve().periods().close("2024-03", List.of()))
                .hasMessageContaining("missing its delivery for 2024-03-29.");
        assertThat(story.varve()
                        .periods()
                        .allowingMissing()
                        .close("2024-03", List.of())
                        .missing())
                .containsEntry("bronze.t", List.of("2024-03-29"));
    }

    @ParameterizedTest
    @CsvSource({"every: sometimes, false", "every: weekday, false", "key: id, true"})
    void aFallbackIsToldOnlyIfANewerDeliveryWasDue(String settings, boolean isTold) {
        story.source("t", settings);

        assertThat(deliver("01 04").warnings().contains("an earlier one is used"))
                .isEqualTo(isTold);
    }
}
