package dev.varve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
@ExtendWith(Spark.class)
class SparkAgreesTest {
    private static final long SEED = 20_200_625;
    private static final int STATEMENTS = 14;

    @RegisterExtension
    final Story story = new Story();

    private String theirs() {
        return "delta.`" + story.root().resolve("theirs") + "`";
    }

    private void mount() {
        story.write("varve.yaml", "timezone: Asia/Tokyo\nsources: {theirs: {delta: theirs}}");
    }

    /** In a form that both dialects read alike. */
    private static String statement(Random random, int number) {
        int id = random.nextInt(8);
        String source = "(select * from (values (%d, 'm%d', 'a'), (%d, null, 'b')) s(id, v, p)) s"
                .formatted(id, number, id + 1 + random.nextInt(3));
        return List.of(
                        "insert into %s values (" + id + ", 'i" + number + "', 'a'), (" + (id + 2) + ", null, null)",
                        "update %s set v = 'u" + number + "' where id >= " + id,
                        "update %s set p = 'b', id = id + 1 where v is null or id = " + id,
                        "delete from %s where id = " + id + " or v = 'u" + (number - 1) + "'",
                        "merge into %s t using " + source
                                + " on t.id = s.id when matched and s.v is null then delete when matched then update set v = s.v when not matched then insert *",
                        "merge into %s t using " + source
                                + " on t.id = s.id when matched then update set * when not matched by source and t.id > 6 then delete")
                .get(number % 6);
    }

    @Test
    void theSameStatementsGiveTheSameRowsChangesAndOldVersions() {
        String create =
                "create table %s using delta partitioned by (p) tblproperties ('delta.enableChangeDataFeed' = 'true') as select * from (values (1, 'x', 'a'), (5, 'y', 'b')) s(id, v, p)";
        story.rows(create.formatted("ours"));
        Spark.rows(create.formatted(theirs()));
        Random random = new Random(SEED);
        Map<Long, List<String>> versions = new TreeMap<>();
        for (int number = 0; number < STATEMENTS; number++) {
            String statement = statement(random, number);
            story.rows(statement.formatted("ours"));
            Spark.rows(statement.formatted(theirs()));
            List<String> rows = story.rows("select id, v, p from ours");
            assertThat(Spark.rows("select id, v, p from " + theirs()))
                    .as(statement)
                    .containsExactlyInAnyOrderElementsOf(rows);
            versions.put(story.varve().describe("ours").version(), rows);
        }
        String feed = "select id, v, p, _change_type from table_changes('%s', 0)";
        List<String> expected = Spark.rows(feed.formatted(theirs()));
        assertThat(Spark.rows(feed.formatted(Spark.name(story, "ours")))).containsExactlyInAnyOrderElementsOf(expected);
        mount();
        for (String table : List.of("ours", "theirs")) {
            try (QueryResult changes = story.varve().changes(table, 0, null)) {
                assertThat(changes.toList().stream()
                                .map(row -> row.subList(0, 4).stream()
                                        .map(String::valueOf)
                                        .collect(joining(" "))))
                        .as(table)
                        .containsExactlyInAnyOrderElementsOf(expected);
            }
        }
        versions.forEach((version, rows) -> assertThat(
                        Spark.rows("select id, v, p from " + Spark.name(story, "ours") + " version as of " + version))
                .containsExactlyInAnyOrderElementsOf(rows));
    }

    @Test
    void sparkAndVarveTakeTurnsAtOneFreeTable() {
        story.timezone("Asia/Tokyo").rows("create table t as select 1 as id, timestamptz '2020-06-25 10:00:00Z' as ts");
        Spark.rows("insert into " + Spark.name(story, "t") + " values (2, timestamp '2020-06-25 11:00:00'), (3, null)");
        assertThat(story.rows("from t order by id"))
                .containsExactly("1 2020-06-25T10:00:00Z", "2 2020-06-25T11:00:00Z", "3 null");
        story.rows("delete from t where id = 3");
        story.varve().upkeep().optimize("t", List.of(), Upkeep.TARGET_SIZE);
        assertThat(Spark.rows("select * from " + Spark.name(story, "t") + " order by id"))
                .containsExactly("1 2020-06-25T10:00:00Z", "2 2020-06-25T11:00:00Z");
        Spark.rows("alter table " + Spark.name(story, "t") + " add constraint positive check (id > 0)");
        assertThatThrownBy(() -> story.rows("insert into t values (-1, null)"))
                .hasMessageContaining("checkConstraints");
    }

    @Test
    void aModelFollowsATableWithDeletionVectorsAndRenamedColumns() {
        Spark.rows(
                "create table " + theirs()
                        + " using delta tblproperties ('delta.enableDeletionVectors' = 'true', 'delta.columnMapping.mode' = 'name') as "
                        + "select id, array(named_struct('at', timestamp '2020-06-25 11:00:00')) as seen, timestamp_ntz '2020-06-25 09:00:00' as wall from range(0, 20, 1, 1)");
        Spark.rows("alter table " + theirs() + " rename column id to n");
        mount();
        story.model("m", "", "select sum(n) as total, max(seen[1].at) as seen, max(wall) as wall from theirs")
                .run();
        Spark.rows("delete from " + theirs() + " where n in (0, 9, 19)");
        story.run();
        assertThat(story.rows("select total, seen, wall from m"))
                .containsExactly("162 2020-06-25T11:00:00Z 2020-06-25T00:00:00Z");
        assertThatThrownBy(() -> story.rows("delete from theirs")).hasMessageContaining("only reads");
    }

    @Test
    void theSlicesOfTheirTableFollowItsDeletesAndNotItsCompactions() {
        Spark.rows(
                "create table " + theirs()
                        + " using delta partitioned by (day) tblproperties ('delta.enableDeletionVectors' = 'true', 'delta.columnMapping.mode' = 'name') as "
                        + "select id, id * 10 as other, date_add(date '2020-06-23', int(id % 2)) as day from range(0, 40, 1, 2)");
        Spark.rows("alter table " + theirs() + " rename column day to visited");
        story.write("varve.yaml", "sources:\n  theirs: {delta: theirs, slice_by: visited, delivery: events}\n");
        story.model("m", "kind: interval", "select sum(id) as total from theirs")
                .model("ids", "kind: merge; key: id", "select id from theirs")
                .run();

        Spark.rows("delete from " + theirs() + " where id = 1");
        assertThat(story.builds("m")).containsExactly(Story.D24);
        Spark.rows("delete from " + theirs() + " where id = 3");
        assertThat(story.builds("m")).containsExactly(Story.D24);
        assertThat(story.count("ids")).isEqualTo(38);

        Spark.rows("optimize " + theirs());
        assertThat(story.run().built()).isEmpty();
        Spark.rows("set spark.databricks.delta.retentionDurationCheck.enabled = false");
        Spark.rows("vacuum " + theirs() + " retain 0 hours");
        assertThat(story.varve().reproduce("m", Story.D24, null).identical()).isTrue();
        assertThatThrownBy(() -> story.varve().reproduce("m", Story.D24, 1L))
                .hasMessageContaining("Version 2 of theirs is gone: its owner's vacuum");
        assertThat(story.rows("select total from m order by _slice")).containsExactly("380", "396");

        Spark.rows("alter table " + theirs() + " drop column id");
        Spark.rows("alter table " + theirs() + " rename column other to id");
        story.run();
        assertThat(story.rows("select total from m order by _slice")).containsExactly("3800", "3960");
        assertThat(story.rows("select count(*), max(id) from ids")).containsExactly("38 390");
    }

    @Test
    void aTableWithAFeatureThatVarveCannotReadIsRefusedByItsName() {
        Spark.rows("create table " + theirs() + " using delta as select parse_json('1') as v");
        mount();
        assertThatThrownBy(() -> story.rows("from theirs")).hasMessageContaining("variantType");
    }

    @Test
    void sparkReadsAnErasedTableAndTheFeedOfAReplacedSlice() {
        story.source("t", "key: id")
                .model("m", "kind: snapshot; key: id; change_feed: true", "from bronze.t")
                .deliver("t", Story.D23, "id,v", "1,a", "2,b")
                .run();
        story.varve().upkeep().erase("bronze.t", "id", "2", Upkeep.Mode.CARRY_OUT);
        story.deliver("t", Story.D23, "id,v", "1,A", "2,b").run();
        story.run(RunRequest.all().force());
        assertThat(Spark.rows("select id, v from " + Spark.name(story, "m"))).containsExactly("1 A");
        assertThat(Spark.rows("select v, _change_type from table_changes('" + Spark.name(story, "m") + "', 3)"))
                .containsExactlyInAnyOrder("a update_preimage", "A update_postimage");
    }
}
