package dev.varve;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.LocalDate;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The same project and the same files give the same rows on both engines. */
@Tag("slow")
class EnginesAgreeTest {
    @RegisterExtension
    final Story spark = new Story().timezone("Europe/Berlin").set("engine", "spark");

    @RegisterExtension
    final Story embedded = new Story().timezone("Europe/Berlin");

    private void both(Consumer<Story> step) {
        List.of(spark, embedded).forEach(step);
    }

    private void runAndCompare(String... tables) {
        RunReport expected = embedded.run();
        assertThat(spark.run().built()).isEqualTo(expected.built()).isNotEmpty();
        for (String table : tables) {
            String query = "select columns(lambda c: c not in ('_inserted_at', 'raw')) from " + table + " order by all";
            assertThat(spark.rows(query))
                    .as(table)
                    .isEqualTo(embedded.rows(query))
                    .isNotEmpty();
        }
    }

    @Test
    void changesWithLateFilesAndCorrections() {
        both(story -> story.source("t", "delivery: cdc, key: id, order_by: seq, delete_when: '\"v\" = ''gone'''")
                .model("live", "kind: view", "select id, seq, v from bronze.t")
                .model(
                        "now",
                        "kind: merge; key: id; partition_by: v; change_feed: true; expect: [{check: \"v <> 'bad'\", else: quarantine}]",
                        "select id, v from live")
                .model("history", "kind: scd2; key: id", "select id, v from live")
                .model("log", "kind: append", "select id, _op as op, $slice as day from bronze.t"));
        both(story -> story.deliver("t", D23, "op,id,seq,v", "I,1,1,a", "I,2,1,b", "I,3,1,bad", "I,4,1,a")
                .deliver("t", D25, "op,id,seq,v", "D,2,,", "U,1,6,c"));
        runAndCompare("now", "now__rejects", "history", "log");
        both(story -> story.deliver("t", D24, "op,id,seq,v", "U,2,3,x", "U,4,2,gone", "I,5,1,a"));
        runAndCompare("now", "now__rejects", "history", "log");
        List<List<String>> feeds = Stream.of(spark, embedded)
                .map(story -> {
                    try (QueryResult changes = story.varve().changes("now", 1, null)) {
                        return changes.toList().stream()
                                .map(row -> row.subList(0, 2) + " " + row.get(3))
                                .sorted()
                                .toList();
                    }
                })
                .toList();
        assertThat(feeds.get(0)).isEqualTo(feeds.get(1)).hasSize(2);
        assertThat(spark.varve().verify(List.of("now")).identical()).isTrue();
        assertThat(spark.varve().reproduce("log", D24, null).identical()).isTrue();
    }

    @Test
    void truncatesReloadsAndPlaceholders() {
        both(story -> story.source("t", "format: debezium, key: id")
                .source("d", "files: 'landing/d/*', format: dms, key: id, layouts: [{columns: [id]}]")
                .model("now", "kind: merge; key: id", "select id, tags from bronze.t")
                .model("days", "kind: snapshot", "select id from bronze.d")
                .land("t_" + D23 + ".json", "{\"op\": \"c\", \"after\": {\"id\": 1, \"tags\": [\"a\"]}}")
                .land("d/LOAD00000001.csv", "1")
                .land("d/20200623-1.csv", "I,2"));
        runAndCompare("now", "days");

        both(story -> {
            story.delete("landing/d");
            story.land("d/LOAD00000001.csv", "3")
                    .land(
                            "t_" + D24 + ".json",
                            "{\"op\": \"t\", \"source\": {}}",
                            "{\"op\": \"c\", \"after\": {\"id\": 2, \"tags\": [\"b\"]}}",
                            "{\"op\": \"u\", \"after\": {\"id\": 2, \"tags\": [\"__debezium_unavailable_value\"]}}")
                    .run(RunRequest.select("bronze.d").date(LocalDate.parse(D24)));
        });
        runAndCompare("now", "days");
        assertThat(spark.rows("select id, tags from now")).containsExactly("2 [b]");
    }

    @Test
    void eventsWindowsAndWatermarks() {
        both(story -> story.source("orders", "delivery: delta, key: id")
                .source("clicks", "delivery: events, event_time: ts")
                .model(
                        "hourly",
                        "kind: interval; grain: hour; sparse: true; time_column: ts",
                        "select ts, $end as ends from bronze.clicks")
                .model(
                        "revenue",
                        "kind: interval; read: {bronze.orders: {by: placed}}",
                        "select sum(amount) as total from bronze.orders")
                .model("all_orders", "kind: table", "select id, placed, amount from bronze.orders")
                .model(
                        "marked",
                        "kind: merge; key: id; order_by: placed; watermark: {column: placed, lookback: 1d}",
                        "select * from all_orders where placed >= $watermark"));
        both(story -> story.deliver(
                        "orders", D24, "id,placed,amount", "1," + D23 + "T22:30:00Z,1.5", "2," + D23 + "T10:00:00Z,2")
                .deliver("clicks", D24, "ts", D23 + "T22:30:00.123456Z"));
        runAndCompare("hourly", "revenue", "marked");
        both(story -> story.deliver("orders", D25, "id,placed,amount", "1," + D23 + "T22:31:00Z,3.5")
                .deliver("clicks", D25, "ts", D23 + "T01:00:00Z"));
        runAndCompare("hourly", "revenue", "marked");
    }

    @Test
    void weeksQuartersAndFiscalYears() {
        both(story -> story.set("calendar", "{week_starts: sunday, year_starts: april}")
                .source("gl", "delivery: events, event_time: ts")
                .source("plan", "engine: spark, files: \"landing/plan_{date:yyyy'Q'Q}.csv\", key: id")
                .land("plan_2023Q4.csv", "id,n", "1,5")
                .land("plan_2024Q1.csv", "id,n", "1,6")
                .deliver(
                        "gl",
                        "2024-04-01",
                        "ts,amount",
                        "2024-03-30T22:30:00Z,1",
                        "2024-03-30T23:30:00Z,2",
                        "2024-03-31T22:30:00Z,4")
                .model(
                        "weeks",
                        "kind: interval; grain: week",
                        "select sum(amount) as total, $end as ends from bronze.gl")
                .model("years", "kind: append; grain: year", "select amount from bronze.gl")
                .model("plans", "kind: scd2; key: id; grain: quarter", "select id, n from bronze.plan"));
        runAndCompare("weeks", "years", "plans");
    }

    @Test
    void variablesLookupsAndRunningTotals() {
        both(story -> story.set("vars", "{rate: 1.5, note: \"it's \\\\ $slice\", ids: [1, 2, 9], since: 2020-06-01}")
                .source("customers", "")
                .source("orders", "delivery: events, event_time: ts")
                .model(
                        "known",
                        "kind: interval; columns: {paid: 'decimal(8,2)'}; expect:\n- {references: {id: bronze.customers.id}, else: quarantine}\n"
                                + "- {check: 'known.paid <= (select max(credit) from bronze.customers c where c.id = known.id)', else: warn}\n- {check: 'count(*) > 0'}",
                        "select id, amount * $rate as paid, $note as note from bronze.orders where array_contains($ids, id) and ts > $since")
                .model(
                        "total",
                        "kind: interval; read: {total: previous, known: {before: 1d}}; columns: {paid: double}",
                        "select coalesce((select max(paid) from total), 0) + sum(paid) as paid from known")
                .deliver("customers", D23, "id,credit", "1,5")
                .deliver(
                        "orders",
                        D24,
                        "ts,id,amount",
                        D23 + "T10:00:00Z,1,2",
                        D24 + "T10:00:00Z,1,4",
                        D24 + "T10:00:00Z,2,8",
                        D24 + "T10:00:00Z,9,8"));
        assertThat(spark.varve().check(List.of())).isEqualTo(new CheckReport(true, List.of(), List.of(), List.of()));
        runAndCompare("known", "known__rejects", "total");

        both(story -> story.deliver("customers", D23, "id,credit", "1,5", "2,5"));
        runAndCompare("known", "total");
        try (QueryResult shown = spark.varve().show(ShowRequest.of("total"))) {
            assertThat(shown.toList()).containsExactly(List.of(24.0));
        }
        spark.write(
                "tests/a.yaml",
                "- {name: a, given: {known: {2020-06-23: [{paid: 1}], 2020-06-24: [{paid: 2}]}}, expect: {total: [{paid: 1}, {paid: 4}]}}");
        assertThat(spark.varve().test(List.of()).tests()).containsExactly(new TestReport.Result("a", true, ""));
    }

    @Test
    void checkNamesTheLineOnSparkAndAMacroIsRefused() {
        spark.hr()
                .model("seen", "kind: view", "select id,\nnmae from silver.staff")
                .model("m", "", "select id from seen");
        spark.model("n", "expect: [{check: sum(pya) > 0}]", "select id from silver.staff");

        assertThat(spark.varve().check(List.of()).problems())
                .extracting(problem -> problem.file() + ":" + problem.line())
                .containsExactly("models/seen.sql:5", "models/n.sql:2");
        spark.write("macros/m.sql", "create macro twice(x) as x * 2");
        spark.model("m", "", "select twice(1) as n");
        assertThatThrownBy(spark::run)
                .hasMessageContaining("models/m.sql, line 4: a model on Spark cannot call the macro twice");
    }

    @Test
    void debeziumKeepsAnUnchangedValue() {
        both(story -> story.source("t", "format: debezium, key: id, order_by: n, columns: {id: string}")
                .model("now", "kind: table", "select * from bronze.t")
                .land(
                        "t_" + D23 + ".json",
                        "{\"op\":\"c\",\"after\":{\"id\":1,\"body\":\"long\",\"n\":1}}",
                        "{\"op\":\"u\",\"after\":{\"id\":1,\"body\":\"__debezium_unavailable_value\",\"n\":2}}"));
        runAndCompare("now");
        assertThat(spark.rows("select body, n from now")).containsExactly("long 2");
    }

    @Test
    void theEngineAndSparksOwnTextsCountAsPartOfTheQuery() {
        embedded.source("t", "key: id")
                .deliver("t", D23, "id", "1")
                .model("m", "kind: table", "select cast(2.7 as int) as n from bronze.t")
                .run();
        embedded.model("m", "kind: table; engine: spark", "select cast(2.7 as int) as n from bronze.t")
                .run();
        assertThat(embedded.rows("select n from m")).containsExactly("2");
        for (String text : List.of("it\\'s  $slice", "it\\'s $slice")) {
            embedded.model("m", "kind: table; engine: spark", "select '" + text + "' as `t`, \"x\" as u from bronze.t")
                    .run();
            assertThat(embedded.rows("select t, u from m")).containsExactly(text.replace("\\", "") + " x");
        }
        embedded.model(
                        "m",
                        "kind: snapshot; engine: spark; expect:\n- check: t = 'it\\'s ($slice'",
                        "select concat(\"it's ($\", 'slice') as t from bronze.t")
                .run();
        assertThat(embedded.rows("select t from m")).containsExactly("it's ($slice");
        embedded.model("m", "kind: table; engine: spark; key: k", "select explode(array(id, id)) as k from bronze.t");
        assertThat(embedded.failure()).contains("The key k = 1 comes in 2 rows");
        embedded.model("m", "kind: table; engine: spark", "select id / 0 as k from bronze.t");
        assertThat(embedded.failure())
                .contains("models/m.sql: [DIVIDE_BY_ZERO]")
                .doesNotContain("org.apache");
        embedded.model("v", "kind: view", "select 1 as n").model("m", "engine: spark", "select * from v");
        assertThatThrownBy(embedded::run).hasMessageContaining("the view v is written for duckdb");
    }

    @Test
    void anEditIsTriedAndPromoted() {
        both(story -> story.source("t", "key: id")
                .deliverDays("t", 0, 2)
                .model("days", "kind: snapshot", "select id, v from bronze.t")
                .model("history", "kind: scd2; key: id", "select id, v from days")
                .run());
        both(story -> story.model("days", "kind: snapshot", "select id, v + 1 as v from bronze.t")
                .in("dev")
                .run(RunRequest.all().from(Story.day(1))));

        assertThat(spark.promote("dev").built())
                .isEqualTo(embedded.promote("dev").built())
                .anyMatch(RunReport.Built::adopted);
        assertThat(spark.rows("select v from history order by v")).containsExactly("1", "2");
    }
}
