package dev.varve.pipeline.commit;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CutOffTest {
    private static final String HEADER = "id,team,mail,pay,note";

    @RegisterExtension
    final Story story = new Story();

    private void people() {
        story.source("t", "key: id")
                .model(
                        "people",
                        "kind: snapshot; key: id; change_feed: true",
                        "select id, team, lower(mail) as mail, pay from bronze.t")
                .model("pay", "kind: snapshot", "select team, sum(pay) as total from people group by team")
                .model("heads", "kind: snapshot", "select count(*) as n from people");
        Stream.of(D23, D25).forEach(day -> story.deliver("t", day, HEADER, "1,a,x,10,", "2,b,y,20,"));
        story.run();
    }

    /** Runs, checks the law, and gives what was built. */
    private List<String> rebuilt() {
        RunReport report = story.run();
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
        return report.built().stream()
                .map(built -> (built.table() + " "
                                        + (built.slice() == null
                                                ? ""
                                                : built.slice().substring(8)))
                                .strip()
                        + (built.unchanged() ? " unchanged" : ""))
                .toList();
    }

    private List<String> dataFiles(String table) {
        return story.lakeFiles().stream()
                .filter(file ->
                        file.contains("/" + table + "/") && file.contains(".parquet") && !file.contains("_delta_log"))
                .toList();
    }

    @Test
    void aResavedFileSparesEveryReaderAndThePlanSaysThatItMay() {
        people();
        story.deliver("t", D25, HEADER, "2,b,y,20,", "1,a,x,10,");
        assertThat(story.varve().plan(RunRequest.all()).built()).hasSize(3).allMatch(RunReport.Built::mayBeSpared);
        RunReport report = story.run();
        assertThat(report.built()).isEmpty();
        assertThat(report.spared()).isEqualTo(3);
        assertThat(story.rows("select id from bronze.t where _row = 1 order by _slice"))
                .containsExactly("1", "2");
        assertThat(story.run().spared()).isZero();
        assertThat(story.deliver("t", D26, HEADER, "1,a,x,10,")
                        .varve()
                        .plan(RunRequest.all())
                        .built())
                .hasSize(3)
                .noneMatch(RunReport.Built::mayBeSpared);
    }

    @Test
    void aReasonNamesTheColumns() {
        people();
        assertThat(story.deliver("t", D25, HEADER, "1,a,z,11,n", "2,b,y,20,")
                        .run()
                        .built())
                .extracting(RunReport.Built::reason)
                .containsExactly("mail, pay changed in bronze.t " + D25, "pay changed in people " + D25);
    }

    @Test
    void aRebuildThatChangesNothingIsOneCommitOfReceipts() {
        people();
        List<String> files = dataFiles("people");
        int commits = story.varve().history("people").size();
        story.deliver("t", D23, HEADER, "1,a,X,10,", "2,b,y,20,");
        assertThat(rebuilt()).containsExactly("people 23 unchanged", "people 24 unchanged");
        assertThat(dataFiles("people")).isEqualTo(files);
        assertThat(story.varve().history("people")).hasSize(commits + 1);
    }

    @Test
    void aLateDeliveryWithTheSameValuesCorrectsTheSourcesAndSparesTheReaders() {
        people();
        story.deliver("t", D24, HEADER, "1,a,x,10,", "2,b,y,20,");
        assertThat(rebuilt()).containsExactly("people 24 unchanged");
        assertThat(story.rows("select distinct _sources[1].slice from people where _slice = '" + D24 + "'"))
                .containsExactly(D24);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            id, team, lower(mail) as mail, pay, 1 as more | copy
            id, team, pay                                 | copy
            id, team, length(mail) as mail, pay           | copy
            team, id, lower(mail) as mail, pay            | copy
            id, team, lower(mail) as mail, pay::double as pay | copy pay
            id, team, lower(mail) as mail, 30 - pay as pay    | copy pay
            """)
    void anEditedColumnRebuildsOnlyItsUsers(String columns, String users) {
        story.model("copy", "kind: snapshot", "from people");
        people();
        story.model("people", "kind: snapshot; key: id", "select " + columns + " from bronze.t");
        assertThat(rebuilt().stream().map(built -> built.split(" ", -1)[0]).distinct())
                .containsExactlyInAnyOrder(("people " + users).split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            0.0::double      | '-0.0'::double
            [0.0::double]    | ['-0.0'::double]
            'nan'::double    | null
            ''               | null
            ['a, b']         | ['a', 'b']
            ['NULL']         | [null]
            {'s': null::int} | null
            """)
    void valuesThatLookAlikeAreToldApartWhenTheySwapRows(String one, String other) {
        String query = "select k, case when k = %s then %s else %s end as v from (values (1), (2)) as keys(k)";
        story.model("t", "", query.formatted(1, one, other))
                .model("shown", "", "select k, to_json(v)::varchar as v from t")
                .run();
        story.model("t", "", query.formatted(2, one, other));
        assertThat(rebuilt()).containsExactly("t", "shown");
    }

    @Test
    void aDroppedColumnFailsItsUser() {
        people();
        assertThat(story.model("people", "kind: snapshot; key: id", "select id, team from bronze.t")
                        .failure())
                .contains("pay")
                .doesNotContain("heads");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "with c as (select id, mail from people) select id from c",
                "select id from (select * exclude (mail) from people)",
                "select id from (select * replace (1 as mail) from people)",
                "select id from contacts"
            })
    void aDroppedColumnFailsAQueryThatOnlyNamesIt(String query) {
        story.model("contacts", "kind: view", "select id, mail from people").model("named", "kind: snapshot", query);
        people();
        assertThat(story.model("people", "kind: snapshot; key: id", "select id, team, pay from bronze.t")
                        .failure())
                .contains("named", "mail");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            select j.city from (select * from bronze.t p join bronze.teams c using (team)) j | m 23, m 24
            select q.city from (select *, 'Oslo' as city from bronze.t) q                    | m 23, m 24
            select c.city from bronze.t p join bronze.teams c using (team)                   | m 24
            """)
    void aNewColumnRebuildsOlderSlicesWhereItCanTakeOverAName(String query, String built) {
        story.source("teams", "files: landing/teams.csv, delivery: static")
                .land("teams.csv", "team,city", "a,Oslo")
                .source("t", "")
                .deliver("t", D23, "team", "a")
                .model("m", "kind: snapshot", query)
                .run();
        story.deliver("t", D24, "team,city", "a,Rome");
        assertThat(rebuilt()).containsExactly(built.split(", ", -1));
    }

    @Test
    void aNewRowInALookupStopsAtEachSliceThatComesOutTheSame() {
        story.source("teams", "files: landing/teams.csv, delivery: static")
                .land("teams.csv", "team,name", "a,A")
                .source("t", "")
                .deliver("t", D23, "team", "a")
                .deliver("t", D24, "team", "b")
                .model("named", "kind: snapshot", "select name from bronze.t left join bronze.teams using (team)")
                .model("counts", "kind: snapshot", "select count(name) as n from named")
                .run();
        story.land("teams.csv", "team,name", "a,A", "b,B");
        assertThat(rebuilt()).containsExactly("named 23 unchanged", "named 24", "counts 24");
    }

    @Test
    void orderCountsOnlyWithinAKeyOfAChangeLogOrForAQueryThatNamesIt() {
        story.source("t", "delivery: delta, key: id")
                .deliver("t", D23, "id,v", "1,a", "2,c", "1,b")
                .model("now", "kind: merge; key: id", "select id, v from bronze.t")
                .model("log", "kind: append", "select v from bronze.t")
                .model("rows", "kind: append", "select v, _row as n from bronze.t")
                .run();
        story.deliver("t", D23, "id,v", "2,c", "1,a", "1,b");
        assertThat(rebuilt()).containsExactly("rows 23");
        story.deliver("t", D23, "id,v", "2,c", "1,b", "1,a");
        assertThat(rebuilt()).containsExactlyInAnyOrder("now", "rows 23");
    }

    @ParameterizedTest
    @ValueSource(strings = {"op", "id", "seq", "gone"})
    void theColumnsOfAChangeLogsSettingsCountAsUsed(String column) {
        story.source("t", "delivery: cdc, key: id, order_by: seq, delete_when: gone = 1")
                .model("m", "", "select v from bronze.t")
                .deliver("t", D23, "op,id,seq,gone,v", "U,1,2,0,a", "U,1,1,0,b")
                .run();
        story.deliver(
                "t",
                D23,
                "op,id,seq,gone,v",
                Map.of("op", "D,1,2,0,a", "id", "U,2,2,0,a", "seq", "U,1,0,0,a", "gone", "U,1,2,1,a")
                        .get(column),
                "U,1,1,0,b");
        assertThat(rebuilt()).containsExactly("m");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "kind: merge; key: id",
                "kind: merge; key: id; partition_by: team",
                "kind: scd2; key: id",
                "kind: table"
            })
    void aTableWithoutSlicesSparesItsReadersToo(String kind) {
        story.source("t", "delivery: delta, key: id")
                .deliver("t", D23, HEADER, "1,a,x,10,", "2,b,y,20,")
                .model("now", kind, "select id, team, lower(mail) as mail, pay from bronze.t")
                .model("total", "", "select team, sum(pay) as pay from now group by team")
                .run();
        List<String> files = dataFiles("now");
        story.deliver("t", D24, HEADER, "1,a,X,10,n");
        assertThat(rebuilt()).containsExactly("now unchanged");
        assertThat(dataFiles("now")).isEqualTo(files);
        story.deliver("t", D23, HEADER, "1,a,x,10,", "2,b,z,20,");
        assertThat(rebuilt()).containsExactly("now");
        story.deliver("t", D23, HEADER, "1,a,x,10,", "2,c,z,20,");
        assertThat(rebuilt()).containsExactly("now", "total");
    }

    @Test
    void correctedEventsAndReadsByAColumnGoByTheUsedColumns() {
        story.source("e", "delivery: events, event_time: ts")
                .source("o", "delivery: delta, key: id")
                .model("events", "kind: interval", "select sum(v) as v from bronze.e")
                .model("orders", "kind: interval; read: {bronze.o: {by: ts}}", "select sum(v) as v from bronze.o");
        Stream.of("e", "o")
                .forEach(source -> story.deliver(source, D24, "id,ts,v,note", "1," + D23 + ",1,a")
                        .land(source + "_" + D24 + "_b.csv", "id,ts,v,note", "2," + D24 + ",1,a"));
        story.run();
        Stream.of("e", "o").forEach(source -> story.deliver(source, D24, "id,ts,v,note", "1," + D23 + ",1,b"));
        assertThat(rebuilt()).isEmpty();
        Stream.of("e", "o").forEach(source -> story.deliver(source, D24, "id,ts,v,note", "1," + D23 + ",2,b"));
        assertThat(rebuilt()).containsExactly("events 23", "orders 23");
    }

    @Test
    void theReadersOfRejectsAreSparedToo() {
        story.source("t", "on_bad_row: quarantine")
                .deliver("t", D23, "id,v", "1,a", "2")
                .model("bad", "kind: append", "select count(*) as n from bronze.t__rejects")
                .run();
        story.deliver("t", D23, "id,v", "1,b", "2");
        assertThat(rebuilt()).isEmpty();
    }

    @Test
    void aSparedSliceIsTracedAndReproducedAfterAVacuumAndAnEdit() {
        people();
        story.deliver("t", D25, HEADER, "1,a,z,10,", "2,b,y,20,").run();
        story.varve().upkeep().vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);
        story.model("pay", "kind: snapshot", "from people");
        assertThat(story.varve().reproduce("pay", D25, null).identical()).isTrue();
        assertThat(story.varve().lineage("pay", D25).query()).contains("sum(pay)");
        assertThat(story.varve()
                        .lineage("pay", D25)
                        .inputs()
                        .get(0)
                        .inputs()
                        .get(0)
                        .files())
                .containsExactly("landing/t_" + D25 + ".csv");
    }

    @Test
    void aDamagedSliceIsWrittenAgainThoughItsRowsWouldBeTheSame() {
        people();
        story.write(
                story.root()
                        .relativize(story.files("lake/default/heads", "parquet").get(0))
                        .toString(),
                "broken");
        story.run(RunRequest.select("heads").force());
        assertThat(story.rows("select sum(n) from heads")).containsExactly("6");
    }

    @Test
    void anEraseSparesNothingThatHoldsTheValue() {
        people();
        story.deliver("t", D25, HEADER, "1,a,z,10,", "2,b,y,20,").run();
        story.varve().upkeep().erase("bronze.t", "mail", "z", Upkeep.Mode.CARRY_OUT);
        assertThat(story.rows("select count(*), sum(total) from pay")).containsExactly("3 60");
        assertThat(rebuilt()).isEmpty();
    }
}
