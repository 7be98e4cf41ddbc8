package dev.varve.pipeline.ingest.format;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class JsonRecordsTest {
    private static final String PAGE = "{\"next\": null, \"data\": {\"items\": [{\"id\": 1}, {\"id\": 2}]}}";

    @RegisterExtension
    final Story story = new Story();

    @Test
    void aWrapperIsToldOfAndFailsWhereTheKeyLiesInside() {
        assertThat(story.source("t", "").land("t_" + D23 + ".json", PAGE).warnings())
                .contains("records: \"data.items\"");
        assertThat(story.source("t", "records: '.'").warnings()).isEmpty();
        assertThat(story.source("t", "key: id").failure()).contains("records: \"data.items\"");
    }

    @Test
    void theRecordsOfEveryPageAreLoaded() {
        story.source("t", "records: data.items")
                .land("t_" + D23 + ".json", PAGE, PAGE)
                .run();
        assertThat(story.rows("select id from bronze.t order by _row")).containsExactly("1", "2", "1", "2");
    }

    @Test
    void anAnswerWithoutTheRecordsIsNoEmptyDelivery() {
        assertThat(story.source("t", "records: data.items")
                        .land("t_" + D23 + ".json", PAGE, "{\"error\": \"slow down\"}")
                        .failure())
                .contains("no records under data.items", "error");
    }

    @Test
    void keysThatDifferInASignAreTwoFields() {
        story.source("t", "")
                .land(
                        "t_" + D23 + ".jsonl",
                        "{\"r\": {\"+1\": 5, \"first-name\": \"a\"}}",
                        "{\"r\": {\"-1\": 7, \"First Name\": \"b\"}}")
                .run();
        assertThat(story.rows("select r.* from bronze.t order by _row")).containsExactly("5 a null", "null b 7");
    }

    @Test
    void keysThatAreDataAreRefusedWithAWayOut() {
        story.source("t", "")
                .land(
                        "t_" + D23 + ".jsonl",
                        IntStream.range(0, 6_000)
                                .mapToObj(i -> "{\"by\": {\"u" + i + "\": 1}}")
                                .toArray(String[]::new));
        assertThat(story.failure()).contains("5,000", "map");
        story.source("t", "columns: {by: 'map<string,long>'}").run();
        assertThat(story.count("bronze.t")).isEqualTo(6_000);
    }

    @Test
    void norIsOneWithNullInTheirPlace() {
        story.source("t", "records: data")
                .land("t_" + D23 + ".json", "{\"data\": []}")
                .run();
        assertThat(story.land("t_" + D24 + ".json", "{\"data\": null, \"errors\": [{}]}")
                        .failure())
                .contains("no records under data");
    }
}
