package dev.varve.pipeline.build;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Story;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MergeTest {
    private static final String CHANGES = "delivery: cdc, key: id, order_by: seq";

    @RegisterExtension
    final Story story = new Story();

    @Test
    void aLateOldChangeNeitherWinsNorRevives() {
        story.source("t", CHANGES)
                .model("m", "kind: merge; key: id", "select id, v from bronze.t")
                .deliver("t", D23, "op,id,seq,v", "U,1,5,new", "D,2,6,b")
                .run();
        story.deliver("t", D24, "op,id,seq,v", "U,1,3,old", "U,2,4,zombie", "I,3,1,c")
                .run();
        assertThat(story.rows("select id, v from m order by id")).containsExactly("1 new", "3 c");
    }

    @Test
    void rowsThatDifferAndAreTiedForLastFailEvenIfOneIsDeleted() {
        story.source("t", "delivery: events, event_time: ts")
                .model("m", "kind: merge; key: id; order_by: ts; delete_when: page = 'out'", "from bronze.t");
        story.deliver("t", D23, "id,ts,page", "1," + D23 + ",cart", "1," + D23 + ",cart")
                .run();
        assertThat(story.deliver("t", D24, "id,ts,page", "1," + D23 + ",out").failure())
                .contains("tied for last at id = 1");
    }

    @Test
    void aRowMovesBetweenPartitionsAndRejectsFollowTheirKeys() {
        story.source("t", CHANGES)
                .model(
                        "m",
                        "kind: merge; key: id; partition_by: region; expect: [{check: v > 0, else: quarantine}]",
                        "select id, region, v from bronze.t");
        story.deliver("t", D23, "op,id,seq,region,v", "I,1,1,a/b,1", "I,2,1,,1", "I,3,1,c,-1", "I,4,1,c,-1")
                .run();
        story.deliver("t", D24, "op,id,seq,region,v", "U,1,2,c,1", "U,3,2,c,1").run();
        assertThat(story.rows("select id, region from m order by id")).containsExactly("1 c", "2 null", "3 c");
        assertThat(story.rows("select raw ->> 'id' from m__rejects")).containsExactly("4");
    }

    @Test
    @Tag("slow")
    void aLargeTableRewritesOnlyTheFileThatHoldsAChangedKey() {
        story.source("t", "delivery: delta, key: id")
                .model("m", "kind: merge; key: id", "select id, v, _row as r from bronze.t");
        story.write(
                "landing/t_" + D23 + ".csv",
                IntStream.range(0, 1_300_000)
                        .mapToObj(id -> id + ",a value of some length\n")
                        .collect(joining("", "id,v\n", "")));
        story.run();
        story.deliver("t", D24, "id,v", "7,new").run();
        assertThat(story.varve().history("m").get(0).metrics()).containsEntry("numRemovedFiles", "1");
        assertThat(story.rows("select count(*), count(*) filter (r = id + 1), count(*) filter (v = 'new') from m"))
                .containsExactly("1300000 1299999 1");
    }

    @Test
    void aQueryWhoseKeysDependOnEachOtherIsBuiltInFull() {
        story.source("t", CHANGES)
                .model("m", "kind: merge; key: id", "select id, count(*) over () as n from bronze.t")
                .deliver("t", D23, "op,id,seq", "I,1,1")
                .run();
        story.deliver("t", D24, "op,id,seq", "I,2,1").run();

        assertThat(story.rows("select id, n from m order by id")).containsExactly("1 2", "2 2");
    }

    @Test
    void aWatermarkUpsertsWhatLiesWithinItsLookback() {
        story.rows(
                "create table raw as from (values (1, date '2020-06-20', 'a'), (2, date '2020-06-20', 'b')) t(id, day, v)");
        story.model(
                        "m",
                        "kind: merge; key: id; order_by: day; delete_when: v = 'gone'; watermark: {column: day, lookback: 3d}",
                        "from raw where day >= $watermark")
                .run();
        story.rows(
                "insert overwrite raw values (1, '2020-06-19', 'older'), (2, '2020-06-21', 'gone'), (3, '2020-06-17', 'late'), (4, '2020-06-16', 'too late')");
        story.run();
        assertThat(story.rows("select id, v from m order by id")).containsExactly("1 a", "3 late");
        assertThat(story.run().isIdle()).isTrue();
        story.run(RunRequest.all().force());
        assertThat(story.rows("select id from m order by id")).containsExactly("1", "3", "4");
    }

    @Test
    void aHistoryHasOneRowForEachStretchAndTakesCorrectionsInThePast() {
        String history = "select id, v, _valid_from, _valid_to from m order by 1, 3";
        story.source("t", "")
                .model("m", "kind: scd2; key: id", "from bronze.t")
                .deliver("t", D23, "id,v", "1,", "2,b")
                .deliver("t", D24, "id,v", "1,typo")
                .deliver("t", D25, "id,v", "1,", "2,b")
                .run();
        assertThat(story.rows(history))
                .containsExactly(
                        "1 null " + D23 + " " + D24,
                        "1 typo " + D24 + " " + D25,
                        "1 null " + D25 + " null",
                        "2 b " + D23 + " " + D24,
                        "2 b " + D25 + " null");
        story.deliver("t", D24, "id,v", "1,", "2,b").run();
        assertThat(story.rows(history)).containsExactly("1 null " + D23 + " null", "2 b " + D23 + " null");
    }

    @Test
    void aHistoryHasNoRowsWhereItsSnapshotWouldHaveNone() {
        story.source("t", "valid_for: 1d")
                .model("m", "kind: scd2; key: id", "from bronze.t")
                .deliver("t", D23, "id", "1")
                .deliver("t", D26, "id", "1")
                .run();
        assertThat(story.rows("select _valid_from, _valid_to from m order by 1"))
                .containsExactly(D23 + " " + D24, D26 + " null");
        story.source("t", "valid_for: 1d, exclude: '*26.csv'").run();
        assertThat(story.rows("select _valid_from, _valid_to from m")).containsExactly(D23 + " null");
    }

    @Test
    void aHistoryDoesNotGrowPastAFailedSlice() {
        story.source("t", "")
                .model("m", "kind: scd2; key: id", "from bronze.t")
                .model("reader", "", "select count(*) as n from m");
        story.deliver("t", D23, "id,v", "1,a")
                .deliver("t", D24, "id,v", "1,b", "1,c")
                .deliver("t", D25, "id,v", "1,d");
        assertThat(story.failure()).contains("m null: At 2020-06-24");
        assertThat(story.rows("select v, _valid_to from m")).containsExactly("a null");
        assertThat(story.run("reader").blocked()).hasSize(1);
    }
}
