package dev.varve.project.model;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartialChangesTest {
    @RegisterExtension
    final Story story = new Story();

    private static String event(String op, int lsn, String v) {
        return "{\"op\": \"%s\", \"after\": {\"id\": 1, \"v\": \"%s\"}, \"source\": {\"lsn\": %s}}"
                .formatted(op, v, lsn);
    }

    @ParameterizedTest
    @CsvSource({
        "r100 u90,u90",
        "u20 r100,r100",
        "u20 r100 u90,u90",
        "r10 u20 r10,u20",
        "r200 r100,r200",
        "c10 u5,c10",
        "u20 r100 u20,r100"
    })
    void aChangeThatIsStreamedAfterASnapshotBeatsIt(String events, String last) {
        story.source("t", "format: debezium, key: id, metadata: {lsn: source.lsn}, order_by: lsn");
        story.land(
                        "t_" + D23 + ".json",
                        Stream.of(events.split(" ", -1))
                                .map(each -> event(each.substring(0, 1), Integer.parseInt(each.substring(1)), each))
                                .toArray(String[]::new))
                .run();

        assertThat(story.latest("select v from bronze.t")).containsExactly(last);
    }

    @Test
    void anAbsentFieldClearsItsValueWithAWarningOrKeepsIt() {
        story.source("t", "delivery: cdc, key: id").model("m", "kind: merge; key: id", "select id, v, n from bronze.t");
        story.land(
                "t_" + D23 + ".jsonl",
                "{\"op\": \"I\", \"id\": 1, \"v\": \"a\", \"n\": 1}",
                "{\"op\": \"I\", \"id\": 2, \"v\": \"b\", \"n\": 1}",
                "{\"op\": \"I\", \"id\": 3, \"v\": \"c\"}");
        assertThat(story.warnings()).isEmpty();
        story.land(
                "t_" + D24 + ".jsonl",
                "{\"op\": \"U\", \"id\": 1, \"n\": 2}",
                "{\"op\": \"U\", \"id\": 2, \"v\": null}",
                "{\"op\": \"D\", \"id\": 3}",
                "{\"op\": \"I\", \"id\": 3, \"n\": 5}");
        assertThat(story.warnings()).contains("absent: keep");

        story.source("t", "delivery: cdc, key: id, absent: keep").run();
        assertThat(story.rows("select v, n from m order by id")).containsExactly("a 2", "null 1", "null 5");
        IntStream.range(0, 20)
                .forEach(day ->
                        story.land("t_" + day(day) + ".jsonl", "{\"op\": \"U\", \"id\": 1, \"n\": " + day + "}"));
        story.run();
        assertThat(story.rows("select v, n from m where id = 1")).containsExactly("a 19");
    }

    @Test
    void avrosOwnJsonIsNamed() {
        story.source("t", "format: debezium, key: id")
                .land(
                        "t_" + D23 + ".json",
                        "{\"op\": \"c\", \"before\": null, \"after\": {\"db.t.Value\": {\"id\": 1}}}");

        assertThat(story.failure()).contains("Avro's JSON");
    }

    @Test
    void aMapInAnotherOrderIsNoChange() {
        story.source("t", "columns: {tags: 'array<map<string,long>>'}")
                .model("h", "kind: scd2; key: id", "from bronze.t");
        story.land("t_" + D23 + ".jsonl", "{\"id\": 1, \"tags\": [{\"a\": 1, \"b\": 2}]}")
                .land("t_" + D24 + ".jsonl", "{\"id\": 1, \"tags\": [{\"b\": 2, \"a\": 1}]}")
                .run();

        assertThat(story.count("h")).isEqualTo(1);
    }
}
