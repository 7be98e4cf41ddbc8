package dev.varve.command.dml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Progress;
import dev.varve.QueryResult;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Story;
import dev.varve.VarveException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FreeTableTest {
    private static final String PEOPLE = "from people order by id";

    @RegisterExtension
    final Story story = new Story();

    @BeforeEach
    void createPeople() {
        story.rows("create table people as from (values (1, 'a'), (2, 'b'), (3, null)) t(id, name)");
    }

    private List<String> changes(String table, long from, String columns) {
        Path file = story.root().resolve("changes.parquet");
        try (QueryResult changes = story.varve().changes(table, from, null)) {
            changes.writeParquet(file);
        }
        return story.rows("select _commit_version, _change_type, " + columns + " from '" + file + "' order by all");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "update people set name = upper(name), id = id * 10 where name is distinct from 'b' | 2 b;10 A;30 null",
                "update people p set p.name = s.n from (select 3 as id, 'c' as n) s where s.id = p.id | 1 a;2 b;3 c",
                "delete from people where name <> 'b' -- null stays | 2 b;3 null",
                "delete from people using (values (1), (1)) s(i) where i = id | 2 b;3 null",
                "delete from people where id in (select max(id) from people) | 1 a;2 b",
                "insert into people (name, id) values ('d', '4') | 1 a;2 b;3 null;4 d",
                "insert overwrite people by name select 9 as id | 9 null",
                "merge into people using (select 1 as id, 'x' as name union select 4, 'y') s on people.id = s.id when matched then update set * when not matched then insert * | 1 x;2 b;3 null;4 y",
                "merge into people t using (values (1), (5)) s(id) using (id) when matched and case when t.name = 'a' then true end then delete when not matched then insert (id) values (id) "
                        + "when not matched by source and t.id = 2 then update set name = 'old' | 2 old;3 null;5 null"
            })
    void eachStatementIsOneCommit(String statement, String rows) {
        story.rows(statement);
        assertThat(String.join(";", story.rows(PEOPLE))).isEqualTo(rows);
        assertThat(story.varve().history("people")).hasSize(2);
        assertThat(story.rows(SqlRequest.of(PEOPLE).at("people=0"))).containsExactly("1 a", "2 b", "3 null");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "update people set id = id / 2 | would change the value",
                "insert into people values ('007', 'x') | would change the value 007",
                "insert into people values (1) | there must be 2",
                "update people set nme = 'x' | Did you mean name?",
                "create table people as select 1 as a | exists already",
                "merge into people t using (values (1), (1)) s(id) on t.id = s.id when matched then delete | 2 rows of the source",
                "delete from people; drop table people | one statement",
                "alter table people set tblproperties ('delta.enableDeletionVectors' = 'true') | delta.enableDeletionVectors",
                "create table t partitioned by (p) as select 1 as a, '' as p | empty partition value"
            })
    void aStatementThatFailsChangesNothing(String statement, String message) {
        List<String> before = story.lakeFiles();
        assertThatThrownBy(() -> story.rows(statement))
                .isInstanceOf(VarveException.class)
                .hasMessageContaining(message);
        assertThat(story.lakeFiles()).isEqualTo(before);
    }

    @Test
    void onlyTheFilesThatAreHitAreWrittenAgain() {
        story.rows(
                "create table sales partitioned by (region) as from (values (1, 'a/b c%'), (2, 'x'), (3, null)) t(id, region)");
        story.rows("update sales set region = 'x' where id = 1");
        story.rows("insert overwrite sales partition (region = null) select 9");
        assertThat(story.rows("from sales order by id")).containsExactly("1 x", "2 x", "9 null");
        assertThat(story.varve().history("sales").subList(0, 2))
                .allSatisfy(entry -> assertThat(entry.metrics()).containsEntry("numRemovedFiles", "1"));
    }

    @Test
    void anAppendOnlyTableKeepsItsRows() {
        story.rows("alter table people set tblproperties (delta.appendOnly = true)");
        story.rows("insert into people values (4, 'd')");
        assertThatThrownBy(() -> story.rows("delete from people")).hasMessageContaining("append-only");
    }

    @Test
    void theFeedOfAReplacedSliceHoldsOnlyWhatChanged() {
        story.source("t", "")
                .model("m", "kind: snapshot; key: id; change_feed: true", "from bronze.t")
                .deliver("t", Story.D23, "id,v", "1,a", "2,b", "3,c")
                .run();
        story.deliver("t", Story.D23, "id,v", "1,a", "2,B", "4,d").run();
        story.run(RunRequest.all().force());
        assertThat(changes("m", 1, "id, v"))
                .containsExactly("1 delete 3 c", "1 insert 4 d", "1 update_postimage 2 B", "1 update_preimage 2 b");
        story.model("m", "kind: snapshot; change_feed: true", "select id, length(v) as v from bronze.t where id = 1")
                .run();
        assertThat(changes("m", 3, "v")).contains("3 delete a", "3 insert 1");
        assertThatThrownBy(() -> changes("people", 0, "id")).hasMessageContaining("no change feed at version 0");
    }

    @Test
    void followingAFeedGivesEachCommitOnce() {
        story.rows("alter table people set tblproperties ('delta.enableChangeDataFeed' = 'true')");
        List<Object> seen = new ArrayList<>();
        story.varve()
                .reportingTo(new Progress() {
                    @Override
                    public boolean wantsToStop() {
                        return seen.size() >= 2;
                    }
                })
                .followChanges("people", 1, batch -> {
                    batch.forEach(row -> seen.add(row.get(0)));
                    story.rows("insert into people values (" + (4 + seen.size()) + ", 'new')");
                });
        assertThat(seen).containsExactly(4L, 5L);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "n = 15",
                "n between 12 and 15 and s <> ''",
                "19 >= n and n > 10",
                "n in (11, 15)",
                "day = date '2020-01-02'",
                "s = 'k1'",
                "p = 1",
                "t.n = 15"
            })
    void aQueryOpensNoFileThatItsConditionsRuleOut(String condition) throws IOException {
        story.rows(
                "create table t partitioned by (p) as select i as n, i // 10 as p, date '2020-01-01' + p::int as day, 'k' || p as s from range(30) r(i)");
        List<String> expected = story.rows("select n from t where " + condition);
        org.apache.commons.io.FileUtils.cleanDirectory(
                story.root().resolve("lake/default/t/p=0").toFile());
        org.apache.commons.io.FileUtils.cleanDirectory(
                story.root().resolve("lake/default/t/p=2").toFile());
        assertThat(story.rows("select n from t where " + condition))
                .isNotEmpty()
                .isEqualTo(expected)
                .contains("15");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "from t where n = 5 or n = 25 | 2",
                "from t where n < 5 and n < (select count(*) - 27 from t) | 3",
                "from t where s = 10 | 10",
                "from t r(p, n) where p = 25 | 1",
                "from (values (25)) v(n) asof join t on v.n >= t.n where t.n < 5 | 0"
            })
    void skippingNeverChangesAnAnswer(String query, int rows) {
        story.rows(
                "create table t partitioned by (p) as select i as n, i // 10 as p, (9 + p)::text as s from range(30) r(i)");
        assertThat(story.rows(query)).hasSize(rows);
    }
}
