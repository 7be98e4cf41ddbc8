package dev.varve.command.environment;

import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Diff;
import dev.varve.InvalidRequestException;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RenameTest {
    @RegisterExtension
    final Story story = new Story().source("t", "key: id").deliverDays("t", 0, 3);

    private void rename(String from, String to, String settings, String query) {
        story.delete("models/" + from.replace('.', '/') + ".sql");
        story.model(to, settings + "; was: " + from, query);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "select people.v from silver.people | select staff.v from silver.staff",
                "select people.v from silver.people | select people.v from silver.staff as people",
                "select p.v as people from SILVER.\"people\" p | select p.v as people from silver.staff p"
            })
    void nothingIsRebuiltAndThePastGoesAlong(String before, String after) {
        String settings = "kind: snapshot; expect: [{check: v > 0, else: quarantine}]";
        story.model("silver.people", settings, "from bronze.t")
                .model("reader", "kind: snapshot", before)
                .run();
        story.run(RunRequest.select("reader").slice(day(2)).pin("silver.people", day(1)));
        story.varve().upkeep().tag("june");
        rename("silver.people", "silver.staff", settings, "from bronze.t");
        story.model("reader", "kind: snapshot", after);

        assertThat(story.varve().plan(RunRequest.all()).isIdle()).isTrue();
        assertThat(story.in("dev").run().isIdle()).isTrue();
        assertThat(story.root().resolve("lake/silver/people")).exists();
        assertThat(story.run().isIdle()).isTrue();
        story.model("silver.staff", settings, "from bronze.t");

        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.varve().tables())
                .containsExactly("bronze.t", "reader", "silver.staff", "silver.staff__rejects");
        assertThat(story.rows(SqlRequest.of("select count(*) from silver.staff").at("june")))
                .containsExactly("2");
        assertThat(story.varve().reproduce("reader", day(1), 0L).differences()).isEmpty();
        assertThat(story.varve().reproduce("reader", day(2), null).differences())
                .isEmpty();
        story.varve().upkeep().restore("reader", 0);
        assertThat(story.run().isIdle()).isTrue();
    }

    @Test
    void anEditThatComesWithARenameStillCounts() {
        story.model("a", "", "from bronze.t")
                .model("reader", "", "select a.v from a, (select 7 as v) b")
                .run();
        rename("a", "b", "kind: table", "from bronze.t");
        story.model("reader", "", "select b.v from b a, (select 7 as v) b");

        assertThat(story.builds("reader")).hasSize(1);
        assertThat(story.rows("select v from reader")).containsExactly("7");
    }

    @Test
    void anEraseReachesTheReadersOfARenamedSource() {
        story.model("reader", "kind: snapshot", "from bronze.t").run();
        story.withoutSource("t")
                .source("u", "files: 'landing/t_{date}*', key: id, was: bronze.t")
                .model("reader", "kind: snapshot", "from bronze.u");

        assertThat(story.varve()
                        .upkeep()
                        .erase("bronze.u", "id", "1", Upkeep.Mode.CARRY_OUT)
                        .tables())
                .containsExactly("bronze.u", "reader");
        assertThat(story.count("reader")).isZero();
    }

    @Test
    void aForgottenWasIsSuggestedAndCanBeAddedLater() {
        story.model("a", "kind: snapshot", "from bronze.t").run();
        story.delete("models/a.sql");
        assertThat(story.model("b", "kind: snapshot", "from bronze.t").warnings())
                .contains("was: a");

        story.model("b", "kind: snapshot; was: a", "from bronze.t");
        assertThatThrownBy(story::run).hasMessageContaining("use DROP TABLE b");
        story.rows("drop table b");

        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.varve().tables()).containsExactly("b", "bronze.t");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "was: bronze.t | from bronze.t | still defined",
                "was: old | from old | is now called m",
                "was: free | from bronze.t | which is a free table"
            })
    void aWasThatCannotBeFollowedIsRefused(String settings, String query, String message) {
        story.rows("create table free as select 1 as n");

        assertThatThrownBy(story.model("m", settings, query)::run)
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"kind: snapshot; freeze_after: 1d", "kind: scd2; key: id; freeze_after: 1d"})
    void aRenamedColumnReachesFrozenSlices(String settings) {
        story.model("m", settings, "select id, v as Amount from bronze.t").run();
        story.model("m", settings + "; columns: {eur: {was: amount}}", "select id, v as eur from bronze.t")
                .run();

        assertThat(story.columns("m")).containsExactly("id long", "eur long");
        assertThat(story.rows("select eur from m order by 1")).containsExactly("0", "1", "2");
        assertThat(story.varve().reproduce("m", day(0), null).differences()).isEmpty();
        assertThat(story.run().isIdle()).isTrue();
    }

    @Test
    void aColumnsWasMayComeAfterTheEditAndMustFitTheQuery() {
        String settings = "kind: snapshot; freeze_after: 1d";
        story.model("m", settings, "select v as amount from bronze.t").run();
        story.model("m", settings, "select v as eur from bronze.t")
                .model("total", "", "select count(eur) as n from m")
                .run();

        story.model("m", settings + "; columns: {eur: {was: amount}}", "select v as eur from bronze.t")
                .run();
        assertThat(story.columns("m")).containsExactly("eur long");
        assertThat(story.rows("select count(eur) from m")).containsExactly("3");

        story.model("m", settings + "; columns: {eur: {was: amount}}", "select v as eur, 1 as amount from bronze.t");
        assertThat(story.failure()).contains("still gives amount");
    }

    @Test
    void aTagOutlivesADroppedTableUntilItIsDeletedOrErased() {
        story.model("a", "kind: snapshot", "from bronze.t")
                .model("b", "", "select 1 as n")
                .run();
        story.varve().upkeep().tag("june");
        story.delete("models");
        Stream.of("drop table a", "drop table b", "create table b as select 2 as n")
                .forEach(story::rows);
        story.varve().upkeep().vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);

        assertThat(story.rows(SqlRequest.of("select sum(v), max(n) from a, b").at("june")))
                .containsExactly("3 1");
        try (Diff diff = story.varve().diff("b", "june", "latest")) {
            assertThat(List.of(diff.added(), diff.removed())).containsExactly(1L, 1L);
        }
        assertThat(story.varve()
                        .upkeep()
                        .erase("bronze.t", "id", "1", Upkeep.Mode.CARRY_OUT)
                        .tags())
                .containsExactly("june");
        assertThat(story.files("lake/_varve/dropped", "parquet")).hasSize(1);
        story.varve().upkeep().deleteTag("june");
        assertThat(story.files("lake/_varve/dropped", "parquet")).isEmpty();
    }

    @Test
    void aProjectFromBeforeATablesRenameIsRefusedUntilItSaysSo() {
        story.model("old", "kind: snapshot", "from bronze.t").run();
        rename("old", "young", "kind: snapshot", "from bronze.t");
        story.run();
        story.delete("models/young.sql");

        assertThat(story.model("old", "kind: snapshot", "from bronze.t").failure())
                .contains("renamed to young", "was: young");
        assertThat(story.model("old", "kind: snapshot; was: young", "from bronze.t")
                        .run()
                        .isIdle())
                .isTrue();
    }

    @Test
    void aQueryFromBeforeAColumnsRenameIsRefusedUntilItSaysSo() {
        String frozen = "kind: snapshot; freeze_after: 1d";
        story.model("m", frozen, "select v as amount from bronze.t").run();
        story.model("m", frozen + "; columns: {eur: {was: amount}}", "select v as eur from bronze.t")
                .run();

        assertThat(story.model("m", frozen, "select v as amount from bronze.t").failure())
                .contains("{amount: {was: eur}}");
        story.model("m", frozen + "; columns: {amount: {was: eur}}", "select v as amount from bronze.t")
                .run();
        assertThat(story.rows("select amount from m order by _slice")).containsExactly("0", "1", "2");
    }

    @Test
    void aRenamedViewAnswersAtAnEarlierTagUnderBothNames() {
        story.model("a", "kind: view", "select sum(v) from bronze.t").run();
        story.varve().upkeep().tag("june");
        story.delete("models");
        story.model("b", "kind: view; was: a", "select 2 * sum(v) from bronze.t")
                .run();

        assertThat(story.rows(SqlRequest.of("from b").at("june")))
                .isEqualTo(story.rows(SqlRequest.of("from a").at("june")))
                .isNotEqualTo(story.rows("from b"));
    }
}
