package dev.varve.pipeline.build;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.Lineage;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Status;
import dev.varve.Story;
import dev.varve.Verification;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IntervalTest {
    private static final String EVENTS = "delivery: events, event_time: ts";
    private static final String COUNT = "select count(*) as n from bronze.clicks";

    @RegisterExtension
    final Story story = new Story();

    @Test
    void aLateEventRebuildsItsDayAndWhatRollsItUp() {
        story.source("clicks", EVENTS)
                .model("hourly", "kind: interval; grain: hour", COUNT)
                .model("daily", "kind: interval", "select sum(n) as n from hourly")
                .model("monthly", "kind: interval; grain: month", "select sum(n) as n from daily");
        story.deliver("clicks", "2020-07-01", "ts", "2020-06-30T22:10:00Z", "2020-07-01T01:00:00Z")
                .run();
        story.deliver("clicks", "2020-07-09", "ts", "2020-06-30T23:59:59Z");
        assertThat(story.varve().plan(RunRequest.all()).warnings())
                .anyMatch(warning -> warning.contains("not loaded yet"));
        assertThat(story.run().built())
                .extracting(RunReport.Built::slice)
                .containsExactly("2020-06-30T23", "2020-06-30", "2020-06");
        assertThat(story.rows("select _slice, n from monthly order by 1"))
                .containsExactly("2020-06-01 2", "2020-07-01 1");
        assertThat(story.varve().lineage("hourly", "2020-06-30T23").inputs())
                .flatMap(Lineage::files)
                .containsExactly("landing/clicks_2020-07-09.csv");
    }

    @ParameterizedTest
    @CsvSource({"Europe/Berlin,2020-10-24T22:00:00Z,25", "Asia/Kathmandu,2020-10-24T18:15:00Z,24"})
    void daysAreThoseOfTheProjectsZone(String zone, Instant midnight, int hours) {
        story.timezone(zone)
                .source("clicks", EVENTS)
                .model("daily", "kind: interval", "select count(*) as n, $start as since from bronze.clicks");
        story.deliver(
                        "clicks",
                        "2020-10-27",
                        Stream.concat(
                                        Stream.of("ts"),
                                        IntStream.rangeClosed(0, hours)
                                                .mapToObj(hour -> midnight.plus(Duration.ofHours(hour))
                                                        .toString()))
                                .toArray(String[]::new))
                .run();
        assertThat(story.rows("select _slice, n, since from daily order by 1"))
                .containsExactly(
                        "2020-10-25 " + hours + " " + midnight,
                        "2020-10-26 1 " + midnight.plus(Duration.ofHours(hours)));
    }

    @Test
    void aWindowLooksBackAndTimeColumnClipsTheOutput() {
        story.source("clicks", EVENTS)
                .model(
                        "m",
                        "kind: interval; time_column: ts; read: {bronze.clicks: 2d}",
                        "select ts, count(*) over () as seen from bronze.clicks");
        story.deliver("clicks", D26, "ts", D23, D24, D26).run();
        assertThat(story.rows("select _slice, seen from m order by 1"))
                .containsExactly(D23 + " 1", D24 + " 2", D26 + " 1");
        assertThat(story.deliver("clicks", "2020-06-27", "ts", D24).builds("m")).containsExactly(D24, D25);
    }

    @Test
    void aByReadRebuildsTheDaysThatARowLeavesAndJoins() {
        story.source("orders", "delivery: cdc, key: id")
                .model(
                        "m",
                        "kind: interval; read: {bronze.orders: {by: placed}}",
                        "select count(*) as n from bronze.orders");
        story.deliver("orders", D25, "op,id,placed", "I,1," + D23, "I,2," + D23, "I,3," + D24, "I,4," + D25)
                .run();
        assertThat(story.deliver("orders", D26, "op,id,placed,note", "U,1," + D25 + ",moved")
                        .builds("m"))
                .containsExactly(D23, D25);
        story.delete("lake/_varve/cache");
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.rows("select n from m order by _slice")).containsExactly("1", "1", "2");
    }

    @Test
    void eventsWhoseFileIsGoneFollowANewTimeZone() {
        story.source("clicks", EVENTS)
                .model("m", "kind: interval", "select ts from bronze.clicks")
                .deliver("clicks", D25, "ts", D24)
                .run();
        story.delete("landing");
        story.timezone("America/New_York").run();
        assertThat(story.rows("select _slice from m")).containsExactly(D24);
    }

    @Test
    void aCheckTakesAColumnThatHasHadNoValue() {
        story.source("t", "expect: [{check: v > 0 or id = 1, else: drop}]")
                .deliver("t", D23, "id,v")
                .deliver("t", D24, "id,v", "1,", "2,")
                .deliver("t", D25, "id,v", "3,5")
                .run();
        assertThat(story.rows("select id, v from bronze.t order by id")).containsExactly("1 null", "3 5");
    }

    @Test
    void appendTakesEachDeliveryOnceWithItsDimensionAsItWas() {
        story.source("clicks", EVENTS)
                .source("names", "")
                .model("m", "kind: append; follows: bronze.clicks", "select name from bronze.clicks, bronze.names");
        story.deliver("names", D23, "name", "old")
                .deliver("names", D25, "name", "new")
                .deliver("clicks", D23, "ts", D23)
                .deliver("clicks", D26, "ts", D23)
                .run();
        assertThat(story.rows("select _slice, name from m order by 1")).containsExactly(D23 + " old", D26 + " new");
    }

    @Test
    void anOptionalInputsFirstDeliveryLeavesEarlierSlicesAlone() {
        story.source("t", "")
                .source("notes", "columns: {id: long, note: string}")
                .model(
                        "m",
                        "kind: snapshot; optional: bronze.notes",
                        "select id, note from bronze.t left join bronze.notes using (id)");
        story.deliver("t", D23, "id", "1").run();
        assertThat(story.deliver("notes", D24, "id,note", "1,x").builds("m")).containsExactly(D24);
        assertThat(story.rows("select note from m order by _slice")).containsExactly("null", "x");
    }

    @Test
    void expectationsActBeforeTheCommitAndAreCounted() {
        story.source("t", "")
                .deliver("t", D23, "id,amount", "1,5", "2,-1", "3,")
                .model("reader", "", "select count(*) as n from on_fail");
        Stream.of("fail", "warn", "drop", "quarantine")
                .forEach(action -> story.model(
                        "on_" + action,
                        "kind: snapshot; expect: [{name: paid, check: amount > 0, else: " + action + "}]",
                        "from bronze.t"));
        RunReport report = story.varve().run(RunRequest.all());
        assertThat(report.expectations()).hasSize(4).allMatch(checked -> checked.unmet() == 2);
        assertThat(report.failed())
                .singleElement()
                .extracting(RunReport.Failed::message)
                .asString()
                .contains("paid", "\"amount\":-1");
        assertThat(report.blocked()).extracting(RunReport.Blocked::table).containsExactly("reader");
        assertThat(
                        story.rows(
                                "select (select count(*) from on_warn), (select count(*) from on_drop), (select count(*) from on_quarantine__rejects)"))
                .containsExactly("3 1 2");
    }

    @Test
    void keepWaitsForReadersAndWhatTheyBuiltStays() {
        story.source("t", "keep: {all: 2d}").model("m", "kind: snapshot", "select v from bronze.t");
        IntStream.rangeClosed(23, 26).forEach(day -> story.deliver("t", "2020-06-" + day, "v", "" + day));
        assertThat(story.run("bronze.t").dropped()).isEmpty();
        assertThat(story.run().dropped()).extracting(RunReport.Dropped::slice).containsExactly(D23, D24);
        assertThat(story.model("m", "kind: snapshot", "select -v as v from bronze.t")
                        .builds("m"))
                .containsExactly(D25, D26);
        assertThat(story.rows("select v from m order by _slice")).containsExactly("23", "24", "-25", "-26");
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
    }

    @Test
    void statusTellsOfFrozenSlicesAndOverdueSources() {
        story.source("t", "fresh_within: 26h")
                .model("m", "kind: snapshot; freeze_after: 1d", "select v from bronze.t")
                .deliver("t", D23, "v", "1")
                .deliver("t", D24, "v", "2")
                .run();
        story.deliver("t", D23, "v", "9").run();
        assertThat(story.varve().status().tables())
                .extracting(Status.Table::overdue, Status.Table::frozen)
                .containsExactly(tuple(true, List.of()), tuple(false, List.of(D23)));
    }

    @Test
    void verifyFindsWhatIsNotAFunctionOfItsInputsButForgivesLastDigits() {
        story.source("t", "")
                .deliver("t", D23, "v", "1")
                .model("dice", "kind: snapshot", "select random() as r from bronze.t")
                .model("steady", "", "select 1 + random() * 1e-13 as r from bronze.t")
                .run();
        assertThat(story.varve().verify(List.of()).differences())
                .extracting(Verification.Difference::table, Verification.Difference::slice)
                .containsExactly(tuple("dice", D23));
    }
}
