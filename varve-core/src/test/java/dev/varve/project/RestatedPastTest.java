package dev.varve.project;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestatedPastTest {
    @RegisterExtension
    final Story story = new Story();

    private static final String REPORT = "select amount * (select rate from rates) as amount from bronze.sales";

    @BeforeEach
    void march() {
        story.source("rates", "")
                .source("sales", "")
                .deliver("rates", D23, "rate", "1")
                .deliver("sales", D23, "amount", "100");
    }

    private List<String> afterTheNextRate() {
        story.run();
        story.deliver("rates", D24, "rate", "2").run();
        return story.rows("select amount from report order by _slice");
    }

    @ParameterizedTest
    @ValueSource(strings = {"kind: table", "kind: merge; key: rate"})
    void aTableBetweenSlicesFailsItsReader(String between) {
        story.model("rates", between, "from bronze.rates").model("report", "kind: snapshot", REPORT);

        assertThat(story.varve().check(List.of()).problems())
                .singleElement()
                .asString()
                .contains("report", "read: {rates: latest}");
        assertThat(story.failure()).startsWith("report").contains("kind: view", "kind: snapshot");
    }

    @Test
    void aViewDoesNotHideIt() {
        story.model("stored", "", "from bronze.rates")
                .model("rates", "kind: view", "from stored")
                .model("report", "kind: snapshot", REPORT);

        assertThat(story.failure()).contains("read: {stored: latest}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"kind: view", "kind: snapshot"})
    void eachSliceSeesItsOwnDayThroughTheKindsOnOffer(String between) {
        story.model("rates", between, "from bronze.rates").model("report", "kind: snapshot", REPORT);

        assertThat(afterTheNextRate()).containsExactly("100", "200");
    }

    @ParameterizedTest
    @ValueSource(strings = {"kind: table", "kind: snapshot"})
    void latestRestatesThePastOnPurpose(String between) {
        story.model("rates", between, "from bronze.rates")
                .model("report", "kind: snapshot; read: {rates: latest}", REPORT);

        assertThat(afterTheNextRate()).startsWith("200").containsOnly("200");
    }

    @Test
    void aTableOfLookupsIsNoRestatement() {
        story.model("rates", "", "select 3 as rate")
                .model("report", "kind: snapshot", REPORT)
                .run();

        assertThat(story.model("report", "kind: snapshot; read: {rates: latest}", REPORT)
                        .run()
                        .isIdle())
                .isTrue();
        assertThat(story.rows("select amount from report")).containsExactly("300");
    }
}
