package dev.varve.pipeline.quality;

import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.RunRequest;
import dev.varve.Story;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RejectChecksTest {
    @RegisterExtension
    final Story story = new Story();

    @ParameterizedTest
    @ValueSource(strings = {"full", "static"})
    void aDeliveryWhoseRowsAreAllRejectedFailsAndEmptiesNothing(String delivery) {
        story.source(
                        "t",
                        "files: landing/t.csv, key: id, on_bad_row: quarantine, columns: {n: long}, delivery: "
                                + delivery)
                .model("history", "", "from bronze.t");
        story.land("t.csv", "id,n", "1,1").runOn(day(0));

        assertThat(story.land("t.csv", "id,n", "1,one", "2,two").failure())
                .contains("All of its rows are rejected", "row 1 of landing/t.csv", "one");
        assertThat(story.count("history")).isEqualTo(1);
    }

    @Test
    void anExpectationThatQuarantinesEveryRowCountsToo() {
        story.source("t", "expect: [{check: v > 5, else: quarantine}]").deliverDays("t", 0, 1);

        assertThat(story.failure()).contains("All of its rows are rejected");
    }

    @Test
    void rejectsInAFullDeliveryGetAWarningAndThoseAmongChangesNone() {
        story.source("t", "on_bad_row: quarantine").deliver("t", day(0), "id,v", "1,1", "2");
        story.source("log", "delivery: delta, key: id, on_bad_row: quarantine").deliver("log", day(0), "id,v", "2");

        assertThat(story.run().warnings()).singleElement().asString().contains("bronze.t", "readers see as deleted");
        assertThat(story.warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"0,false", "1,true", "24.9%,false", "25%,true"})
    void maxRejectsFailsAnyDeliveryAboveIt(String limit, boolean loads) {
        story.source("t", "delivery: delta, key: id, on_bad_row: quarantine, max_rejects: " + limit)
                .deliver("t", day(0), "id,v", "1,1", "2,2", "3,3", "4");

        assertThat(story.varve().run(RunRequest.all()).succeeded()).isEqualTo(loads);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.01", "101%", "-1", "few"})
    void aLimitThatIsNeitherACountNorAShareIsAMistake(String limit) {
        assertThatThrownBy(() -> story.source("t", "max_rejects: " + limit).run())
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("max_rejects");
    }
}
