package dev.varve.lake.catalog;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.Lineage;
import dev.varve.LoadMode;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.TestReport;
import dev.varve.Upkeep;
import dev.varve.Verification;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Another project plays the owner here. Spark plays it in the interoperability tests. */
class ExternalTablesTest {
    private static final String DAILY = "select _slice, n from gold.daily order by 1";

    @RegisterExtension
    final Story owner = new Story();

    @RegisterExtension
    final Story story = new Story();

    @BeforeEach
    void createVisits() {
        owner.rows(
                "create table visits partitioned by (day) as from (values (date '%s', 1), (date '%s', 2), (date '%s', 3)) t(day, n)"
                        .formatted(D23, D24, D25));
        source("slice_by: day, delivery: events");
        story.model("gold.daily", "kind: interval", "select sum(n)::bigint as n from raw.visits");
    }

    private void source(String settings) {
        story.write(
                "varve.yaml",
                "sources:\n  raw.visits: {delta: '%s', %s}\n"
                        .formatted(owner.root().resolve("lake/default/visits"), settings));
    }

    private void compactAndVacuum() {
        owner.varve().upkeep().optimize(null, List.of(), Upkeep.TARGET_SIZE);
        owner.varve().upkeep().vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);
    }

    @Test
    void aCommitRebuildsItsSliceAndACompactionNothing() {
        story.run();
        owner.rows("insert into visits values (date '%s', 10)".formatted(D24));
        assertThat(story.run().built())
                .singleElement()
                .extracting(RunReport.Built::reason)
                .isEqualTo("raw.visits " + D24 + " changed in its version 1");
        compactAndVacuum();
        assertThat(story.run().built()).isEmpty();
        assertThat(story.rows(DAILY)).containsExactly(D23 + " 1", D24 + " 12", D25 + " 3");

        Verification again = story.varve().reproduce("gold.daily", D24, null);
        assertThat(again.identical()).isTrue();
        assertThat(again.foreign()).containsExactly(new Verification.ForeignVersion("raw.visits", 1));
        assertThat(story.varve().lineage("gold.daily", D24, null).inputs())
                .singleElement()
                .extracting(Lineage::slice, Lineage::version)
                .containsExactly(D24, 1L);
        assertThatThrownBy(() -> story.varve().reproduce("gold.daily", D24, 0L))
                .hasMessageContaining("Version 0 of raw.visits is gone: its owner's vacuum");

        owner.rows("delete from visits where n in (2, 10)");
        assertThat(story.builds("gold.daily")).containsExactly(D24);
        assertThat(story.rows(DAILY)).containsExactly(D23 + " 1", D24 + " null", D25 + " 3");
    }

    @Test
    void whatTheirLogToldOutlivesIt() throws IOException {
        owner.rows("insert into visits values (date '%s', 10)".formatted(D24));
        owner.varve().upkeep().optimize(null, List.of(), Upkeep.TARGET_SIZE);
        story.run();
        for (int i = 0; i < 9; i++) {
            owner.rows("insert into visits values (date '%s', 1)".formatted(D25));
        }
        for (int version = 0; version < 10; version++) {
            Files.delete(owner.root().resolve("lake/default/visits/_delta_log/%020d.json".formatted(version)));
        }
        assertThat(story.builds("gold.daily")).containsExactly(D25);
        assertThat(story.rows(DAILY)).containsExactly(D23 + " 1", D24 + " 12", D25 + " 12");

        story.delete("lake/_varve/foreign");
        story.run();
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
    }

    @Test
    void aFullPartitionStandsInUntilTheNextAndANullOneIsReported() {
        owner.rows("delete from visits where n = 2");
        owner.rows("insert into visits values (null, 100)");
        source("slice_by: DAY");
        story.model("gold.daily", "kind: snapshot", "select n from raw.visits");

        assertThat(story.warnings()).contains("raw.visits has 1 file where DAY is null");
        assertThat(story.rows(DAILY)).containsExactly(D23 + " 1", D24 + " 1", D25 + " 3");
        assertThat(story.latest("from raw.visits")).containsExactly(D25 + " 3");
    }

    @Test
    void anEmptiedTableEmptiesItsReadersOnlyWithLeave() {
        story.model("gold.total", "kind: table", "select sum(n) as n from raw.visits")
                .run();
        List<String> before = story.rows("from gold.total");
        owner.rows("delete from visits");

        assertThat(story.failure()).contains("raw.visits", "lost all its rows", "--allow-loss");
        assertThat(story.rows("from gold.total")).isEqualTo(before);
        assertThat(story.run(RunRequest.select("raw.visits+").allowLoss()).blocked())
                .isEmpty();
        assertThat(story.rows("select n from gold.total")).containsExactly("null");
        assertThat(story.count("gold.daily")).isZero();
        assertThat(story.run().built()).isEmpty();
    }

    @Test
    void aDateFarAheadIsNamedAsTheMistake() {
        owner.rows("delete from visits where n > 1");
        owner.rows("insert into visits values (date '9999-12-31', 1)");
        story.model("gold.daily", "kind: snapshot", "select n from raw.visits");
        assertThat(story.failure()).contains("If 9999-12-31 is a mistake");
    }

    @Test
    void aTestsRowsGetTheirDateInThePartitionColumn() {
        story.model("gold.days", "kind: interval", "select day, n from raw.visits");
        String test =
                "- name: days\n  given:\n    raw.visits: {%s: [{n: 5%%s}]}\n  expect:\n    gold.days: {%1$s: [{day: %1$s, n: 5}]}\n"
                        .formatted(D23);
        story.write("tests/days.yaml", test.formatted(""));
        assertThat(story.varve().test(List.of()).tests())
                .singleElement()
                .extracting(TestReport.Result::message)
                .isEqualTo("");
        story.write("tests/days.yaml", test.formatted(", day: " + D24));
        assertThat(story.varve().test(List.of()).tests().get(0).message()).contains("has another day");
    }

    @Test
    void aNewColumnRebuildsOnlyThoseThatTakeIt() {
        story.model("gold.all", "kind: interval", "select * from raw.visits").run();
        owner.write("more.csv", "day,n,note\n" + D25 + ",4,late\n");
        owner.varve().load("visits", List.of(owner.root().resolve("more.csv")), LoadMode.APPEND);
        RunReport report = story.run();
        assertThat(Story.built(report, "gold.daily")).containsExactly(D25);
        assertThat(Story.built(report, "gold.all")).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "slice_by: dya | has no column dya",
                "slice_by: n | n is no partition of raw.visits",
                "delivery: events | needs slice_by",
                "slice_by: day, delivery: cdc | must be full or events",
                "slice_by: day, engine: spark | is not loaded"
            })
    void aSettingThatCannotHoldIsRefused(String settings, String message) {
        source(settings);
        assertThatThrownBy(story::run)
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("varve.yaml, line 2")
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"20200623 | of the type integer", "chr(74) | are no dates"})
    void aPartitionOfOtherValuesIsRefused(String value, String message) {
        owner.rows("drop table visits");
        owner.rows("create table visits partitioned by (day) as select %s as day, 1 as n".formatted(value));
        assertThatThrownBy(story::run)
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(message);
    }
}
