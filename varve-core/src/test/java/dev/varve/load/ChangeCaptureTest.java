package dev.varve.load;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Story;
import java.time.LocalDate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ChangeCaptureTest {
    private static final String DMS =
            "files: landing/*.csv, format: dms, key: id, layouts: [{columns: [id, name]}, {columns: [id, city, name]}]";
    private static final String ROW = """
            {"type": "struct", "fields": [{"field": "id", "type": "int32"}, {"field": "body", "type": "string"}, {"field": "born", "type": "int32", "name": "io.debezium.time.Date"},
            {"field": "seen", "type": "int64", "name": "io.debezium.time.MicroTimestamp"}, {"field": "opens", "type": "int64", "name": "io.debezium.time.MicroTime"},
            {"field": "price", "type": "bytes", "name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "2", "connect.decimal.precision": "10"}}], "field":""".replace('\n', ' ');

    @RegisterExtension
    final Story story = new Story();

    @Test
    void aFullLoadComesBeforeEveryChangeAndMovesToTheFirstOnesDate() {
        story.source("t", DMS)
                .land("LOAD00000001.csv", "1,Ada", "2,Alan")
                .run(RunRequest.all().date(LocalDate.parse(D26)));
        story.land("20200624-100000123.csv", "U,1,Leeds,Ada L.", "D,2,Alan", "I,3,Grace")
                .run();
        assertThat(story.rows("select distinct _slice from bronze.t")).containsExactly(D24);
        assertThat(story.latest("select id, name, city from bronze.t order by id"))
                .containsExactly("1 Ada L. Leeds", "3 Grace null");
    }

    @Test
    void aFullLoadMayCarryItsOperation() {
        story.source("t", DMS).land("LOAD00000001.csv", "I,1,Ada", "I,2,Alan").run();
        assertThat(story.latest("from bronze.t order by id")).containsExactly("1 Ada", "2 Alan");
    }

    @Test
    void dmsMayWriteHeaders() {
        story.source("t", "files: landing/*.csv, format: dms, key: id")
                .land("LOAD00000001.csv", "id,name", "1,Ada")
                .land("20200624-1.csv", "Op,name,id", "U,Ada L.,1")
                .run();
        assertThat(story.latest("select id, name from bronze.t")).containsExactly("1 Ada L.");
    }

    @Test
    void anUnknownOperationIsABadRow() {
        assertThat(story.source("t", "delivery: cdc, key: id")
                        .deliver("t", D23, "op,id", "insert,1", "X,2")
                        .failure())
                .contains("row 2", "\"X\"");
    }

    private static String event(String op, String before, String after) {
        return "{\"schema\": {\"fields\": [%s \"before\"}, %s \"after\"}]}, \"payload\": {\"op\": \"%s\", \"before\": %s, \"after\": %s}}"
                .formatted(ROW, ROW, op, before, after)
                .replace('\'', '"');
    }

    @Test
    void debeziumsLogicalTypesAreDecoded() {
        story.timezone("Europe/Berlin").source("t", "format: debezium, key: id");
        story.land(
                        "t_" + D23 + ".json",
                        event(
                                "r",
                                "null",
                                "{'id': 1, 'body': '2020-01-01', 'born': -1, 'seen': 1577872800000001, 'opens': 30600500000, 'price': '/wY='}"))
                .run();
        assertThat(story.columns("bronze.t"))
                .containsExactly(
                        "id long", "body string", "born date", "seen timestamp", "opens string", "price decimal(10,2)");
        assertThat(story.latest("from bronze.t"))
                .containsExactly("1 2020-01-01 1969-12-31 2020-01-01T09:00:00.000001Z 08:30:00.5 -2.50");
    }

    @Test
    void debeziumsTombstonesChangedKeysAndPlaceholdersAreUnderstood() {
        story.source("t", "format: debezium, key: id")
                .model("m", "kind: merge; key: id", "select id, body from bronze.t");
        story.land(
                        "t_" + D23 + ".json",
                        Stream.of(1, 2, 3, 4)
                                .map(id -> event("c", "null", "{'id': " + id + ", 'body': 'long'}"))
                                .toArray(String[]::new))
                .run();
        story.land(
                        "t_" + D24 + ".json",
                        event("u", "null", "{'id': 1, 'body': '__debezium_unavailable_value'}"),
                        event("d", "{'id': 2}", "null"),
                        "null",
                        "{\"ts_ms\": 1}",
                        event("u", "{'id': 3}", "{'id': 5, 'body': 'moved'}"),
                        event("u", "null", "{'id': 4, 'body': null}"),
                        event("u", "null", "{'id': 4, 'body': '__debezium_unavailable_value'}"))
                .run();
        assertThat(story.rows("select id, body from m order by id")).containsExactly("1 long", "4 null", "5 moved");
        assertThat(story.land("t_" + D25 + ".json", event("d", "null", "null")).failure())
                .contains("replica identity");
    }
}
