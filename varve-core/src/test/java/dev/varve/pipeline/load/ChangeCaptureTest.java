package dev.varve.pipeline.load;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.shared.text.Json;
import java.time.LocalDate;
import java.util.function.Function;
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

    private Story events(String day, String... lines) {
        return story.land(
                "t_" + day + ".json",
                Stream.of(lines).map(line -> line.replace('`', '"')).toArray(String[]::new));
    }

    private static String create(int id, int lsn) {
        return "{`op`: `c`, `after`: {`id`: %d, `v`: %d}, `source`: {`lsn`: %2$d}}".formatted(id, lsn);
    }

    @Test
    void aTruncateEmptiesTheStateFromItsPlaceOnAndPassesTheChecksOnRows() {
        story.source(
                        "t",
                        "format: debezium, key: id, metadata: {lsn: source.lsn}, order_by: lsn, expect: [{check: v is not null, else: quarantine}]")
                .model("now", "kind: merge; key: id", "select id from bronze.t")
                .model("days", "kind: snapshot", "select id from bronze.t")
                .model("history", "kind: scd2; key: id", "select id from bronze.t");
        events(D23, create(1, 1), create(2, 2)).run();
        events(D24, create(2, 6), "{`op`: `t`, `source`: {`lsn`: 5}}", create(3, 4))
                .run();
        events(D25, create(4, 3), create(1, 7), "{`op`: `d`, `before`: {`id`: 2}, `source`: {`lsn`: 8}}")
                .run();

        assertThat(story.rows("select id from now")).containsExactly("1");
        assertThat(story.rows("select _slice, id from days order by all"))
                .containsExactly(D23 + " 1", D23 + " 2", D24 + " 2", D25 + " 1");
        assertThat(story.rows("select id, _valid_from, _valid_to from history order by all"))
                .containsExactly("1 " + D23 + " " + D24, "1 " + D25 + " null", "2 " + D23 + " " + D25);
    }

    @Test
    void digitsPastTheMicrosecondAreCutWithAWarning() {
        story.source("t", "format: debezium, key: id");
        events(
                D23,
                "{`schema`: {`fields`: [{`field`: `id`, `type`: `int32`}, {`field`: `ts`, `type`: `int64`, `name`: `io.debezium.time.NanoTimestamp`}]}, `payload`: {`id`: 1, `ts`: 1999}}");

        assertThat(story.warnings()).contains("finer than the microseconds");
        assertThat(story.latest("from bronze.t")).containsExactly("1 1970-01-01T00:00:00.000001Z");
    }

    @Test
    void mongoDocumentsBecomeRows() {
        story.source("t", "format: debezium, key: id");
        Function<String, String> document =
                text -> Json.object().textNode(text.replace('`', '"')).toString();
        events(
                        D23,
                        "{`op`: `c`, `after`: %s}"
                                .formatted(
                                        document.apply(
                                                "{`_id`: {`$oid`: `007`}, `n`: {`$numberLong`: `9007199254740993`}, `ts`: {`$date`: 1000}}")),
                        "{`op`: `c`, `after`: %s}".formatted(document.apply("{`_id`: {`$oid`: `008`}}")),
                        "{`op`: `d`, `before`: %s}".formatted(document.apply("{`_id`: {`$oid`: `008`}}")))
                .run();

        assertThat(story.latest("from bronze.t")).containsExactly("007 9007199254740993 1970-01-01T00:00:01Z");
    }

    @Test
    void aReloadStartsAfreshAndEarlierDaysKeepTheirState() {
        story.source("t", DMS).model("days", "kind: snapshot", "select name from bronze.t");
        story.land("SEGMENT1_LOAD00000001.csv", "1,Ada", "2,Alan")
                .land("20200623-1.csv", "U,1,Ada L.")
                .runOn(D23);
        story.delete("landing");
        story.land("SEGMENT1_LOAD00000001.csv", "1,Ada K.", "3,Grace");

        assertThat(story.runOn(D24).warnings()).anyMatch(warning -> warning.contains("has been reloaded"));
        story.land("20200625-1.csv", "D,3,Grace").runOn(D25);
        assertThat(story.rows("select _slice, name from days order by all"))
                .containsExactly(D23 + " Ada L.", D23 + " Alan", D24 + " Ada K.", D24 + " Grace", D25 + " Ada K.");
        assertThat(story.runOn(D26).isIdle()).isTrue();

        story.delete("landing");
        assertThat(story.land("20200626-1.csv", "I,9,Edsger").warnings()).contains("on a truncate");
    }

    @Test
    void aReloadBeforeAnyChangeLeavesOutTheFilesThatHaveGone() {
        story.source("t", DMS).model("days", "kind: snapshot", "select name from bronze.t");
        story.land("LOAD00000001.csv", "1,Ada")
                .land("LOAD00000002.csv", "2,Alan")
                .runOn(D23);
        story.delete("landing");
        story.land("LOAD00000001.csv", "1,Ada L.").runOn(D24);
        story.land("20200625-1.csv", "I,3,Grace").runOn(D25);

        assertThat(story.rows("select _slice, name from days order by all"))
                .containsExactly(D23 + " Ada", D23 + " Alan", D24 + " Ada L.", D25 + " Ada L.", D25 + " Grace");
        assertThat(story.land("LOAD00000001.csv", "1,Ada K.").warnings())
                .contains("the changes from before still count");
    }

    @Test
    void eventsOfTwoTablesAreWarnedOf() {
        story.source("t", "format: debezium, key: id");
        events(
                D23,
                create(1, 1).replace("`lsn`", "`table`: `a`, `lsn`"),
                create(2, 2).replace("`lsn`", "`table`: `b`, `lsn`"));

        assertThat(story.warnings()).contains("taken as changes to one table");
    }

    @Test
    void anAppendSeesNullForAValueThatDebeziumLeftOut() {
        story.source("t", "format: debezium, key: id")
                .model("log", "kind: append", "select id, body from bronze.t")
                .land(
                        "t_" + D23 + ".json",
                        event("c", "null", "{'id': 1, 'body': 'long'}"),
                        event("u", "null", "{'id': 1, 'body': '__debezium_unavailable_value'}"))
                .run();

        assertThat(story.rows("select body from log order by 1")).containsExactly("long", "null");
    }
}
