package dev.varve.pipeline.plan;

import static dev.varve.Story.built;
import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No edit of a model costs slices that no run can bring back. */
class ModelLossTest {
    @RegisterExtension
    final Story story = new Story();

    private static final String QUERY = "select id, v from bronze.t";

    /** Ten days, of which the source keeps three, so that its reader holds the only long history. */
    private void onlyCopy() {
        story.source("t", "keep: {all: 3d}")
                .source("u", "")
                .model("m", "kind: snapshot", QUERY)
                .deliverDays("t", 0, 10)
                .run();
    }

    /** Ten days, of which the first eight are frozen. */
    private void frozen() {
        story.source("t", "")
                .source("u", "")
                .model("m", "kind: snapshot; freeze_after: 2d", QUERY)
                .deliverDays("t", 0, 10)
                .run();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kind: snapshot; start: 2024-01-09 | select id, v from bronze.t                                   | start is 2024-01-09
            description: lost its kind        | select id, v from bronze.t                                   | kind went from snapshot to table
            kind: snapshot; grain: month      | select id, v from bronze.t                                   | grain went from day to month
            kind: scd2; key: id               | select id, v from bronze.t                                   | kind went from snapshot to scd2
            kind: snapshot                    | select id, t.v from bronze.t join bronze.u using (id)        | it now reads bronze.u
            kind: snapshot                    | select id, v from bronze.u                                   | it no longer reads bronze.t
            """)
    void anEditThatWouldLoseTheOnlyCopyFailsUntilItIsAllowed(String settings, String query, String edit) {
        onlyCopy();
        story.deliverDays("u", 8, 10).run();
        List<String> files = story.lakeFiles();

        story.model("m", settings, query);

        assertThat(story.varve().plan(RunRequest.all()).failed())
                .singleElement()
                .satisfies(failed -> assertThat(story.failure()).endsWith(failed.message()));
        assertThat(story.failure())
                .contains(edit, day(0) + ".." + day(6), "keep has dropped", "varve run m --allow-loss");
        assertThat(story.varve().status().healthy()).isFalse();
        assertThat(story.lakeFiles()).isEqualTo(files);
        story.run(RunRequest.all().allowLoss());
        assertThat(story.count("m")).isLessThan(4);
    }

    @Test
    void anotherInputWithAsLongAHistoryDoesNotReplaceTheOnlyCopyEither() {
        onlyCopy();
        story.deliverDays("u", 0, 10).model("m", "kind: snapshot", "select id, v + 100 as v from bronze.u");

        assertThat(story.failure()).contains("it no longer reads bronze.t", "--allow-loss");
    }

    @Test
    void anInputThatHasNothingYetBlocksItsReadersAndEmptiesNone() {
        onlyCopy();
        story.model("m", "kind: snapshot", "select id, t.v from bronze.t left join bronze.u using (id)")
                .model("far", "", "select count(*) as n from m");

        RunReport report = story.run();

        assertThat(report.blocked())
                .extracting(RunReport.Blocked::table, RunReport.Blocked::reason)
                .containsExactly(tuple("m", "bronze.u has nothing yet"), tuple("far", "bronze.u has nothing yet"));
        assertThat(story.count("m")).isEqualTo(10);
    }

    @Test
    void slicesThatCanBeBuiltAgainGoWithoutAFlag() {
        story.source("t", "")
                .model("m", "kind: snapshot", QUERY)
                .deliverDays("t", 0, 3)
                .run();

        assertThat(story.model("m", "kind: snapshot; start: " + day(2), QUERY)
                        .run()
                        .dropped())
                .hasSize(2);
        assertThat(story.model("m", "", QUERY).builds("m")).containsExactly("null");
    }

    @Test
    void aLostHeaderTakesFreezeAfterWithItAndTheTableRemembers() {
        frozen();
        story.write("models/m.sql", QUERY);

        assertThat(story.failure()).contains(day(0) + ".." + day(7) + " (frozen)");
    }

    @Test
    void liftingFreezeAfterRestatesNothingUnasked() {
        frozen();
        story.deliver("t", day(0), "id,v", "1,99").run();
        story.model("m", "kind: snapshot", QUERY);

        assertThat(story.failure()).contains("freeze_after: 2d is gone", day(0));
        assertThat(built(story.run(RunRequest.all().allowLoss()), "m")).containsExactly(day(0));
        assertThat(story.deliver("t", day(1), "id,v", "1,98").builds("m")).containsExactly(day(1));
    }

    @Test
    void makingAModelSparseOrAnInputRequiredIsAnEditToo() {
        String query = "select id, t.v from bronze.t left join bronze.u using (id)";
        story.source("t", "")
                .source("u", "columns: {id: long}")
                .model("m", "kind: snapshot; freeze_after: 1d; optional: bronze.u", query);
        story.deliverDays("t", 0, 1)
                .deliverDays("t", 5, 6)
                .deliverDays("u", 3, 4)
                .run();

        assertThat(story.model("m", "kind: snapshot; freeze_after: 1d; optional: bronze.u; sparse: true", query)
                        .failure())
                .contains("sparse is true");
        assertThat(story.model("m", "kind: snapshot; freeze_after: 1d", query).failure())
                .contains("bronze.u is no longer optional");
    }

    @Test
    void whereTheDataShrinksTheRangeFrozenSlicesStayNightAfterNight() {
        frozen();
        story.source("t", "exclude: ['*-0[5-9].csv', '*-10.csv']");

        assertThat(story.run().dropped())
                .filteredOn(dropped -> dropped.table().equals("m"))
                .extracting(RunReport.Dropped::slice)
                .containsExactly(day(8), day(9));
        assertThat(story.warnings()).contains("m keeps slices", day(4) + ".." + day(7));
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.varve().verify(List.of()).frozen()).hasSize(4);
        assertThat(story.run(RunRequest.all().allowLoss()).dropped()).hasSize(4);
    }

    @Test
    void aPinOutlivesKeepAndNeedsTheFlagToBeLost() {
        story.source("t", "")
                .source("u", "")
                .model("m", "kind: snapshot", QUERY)
                .deliverDays("t", 0, 5)
                .deliverDays("u", 0, 5)
                .run();
        story.run(RunRequest.select("m").slice(day(1)).pin("bronze.t", day(0)));

        story.model("m", "kind: snapshot; keep: {all: 1d}", QUERY).run();

        assertThat(story.rows("select v from m order by _slice")).containsExactly("0", "4");
        assertThat(story.model("m", "", QUERY).failure()).contains(day(1) + " (pinned)");
        assertThat(story.model("m", "kind: snapshot", "from bronze.u").failure())
                .contains(day(1) + " (pinned)");
    }

    @Test
    void aPinOnAnInputThatIsNoLongerReadKeepsNoSliceOutsideTheRange() {
        story.source("t", "")
                .source("u", "")
                .model("m", "kind: snapshot", QUERY)
                .deliverDays("t", 0, 3)
                .deliverDays("u", 2, 3)
                .run();
        story.run(RunRequest.select("m").slice(day(1)).pin("bronze.t", day(0)));

        assertThat(story.model("m", "kind: snapshot", "from bronze.u").failure())
                .contains(day(1) + " (pinned)");
        story.run(RunRequest.all().allowLoss());

        assertThat(story.rows("select distinct _slice from m")).containsExactly(day(2));
        assertThat(story.run().isIdle()).isTrue();
    }

    @Test
    void unpinningThawsOnlyThePinnedSlices() {
        frozen();
        story.run(RunRequest.select("m").slice(day(1)).pin("bronze.t", day(0)));
        story.deliver("t", day(3), "id,v", "1,99").run();

        assertThat(built(story.run(RunRequest.select("m").unpin()), "m")).containsExactly(day(1));
    }

    @Test
    void whatKeepDroppedIsRememberedAcrossAChangeOfKind() {
        story.source("t", "")
                .model("m", "kind: snapshot; keep: {all: 2d}", QUERY)
                .model("far", "kind: snapshot", "from m")
                .deliverDays("t", 0, 6)
                .run();

        assertThat(story.model("m", "", QUERY).failure()).startsWith("far").contains("restate all past slices");
        story.model("m", "kind: snapshot; keep: {all: 2d}", QUERY).run();
        assertThat(story.count("far")).isEqualTo(6);
    }

    @Test
    void aReadByAColumnSaysThatThePastFollowsTodaysRows() {
        story.source("t", "")
                .deliver("t", day(0), "id,placed", "1," + day(0))
                .model("m", "", "select id, placed from bronze.t")
                .model("far", "kind: interval", "select id from m");
        assertThat(story.failure()).contains("restate all past slices");

        story.model("far", "kind: interval; read: {m: {by: placed}}", "select id from m")
                .run();
        assertThat(story.count("far")).isEqualTo(1);
    }

    @Test
    void aReaderOfRejectsKeepsWhatKeepHasDropped() {
        story.source("t", "keep: {all: 1d}, on_bad_row: quarantine")
                .model("bad", "kind: append", "select raw from bronze.t__rejects");
        story.deliver("t", day(0), "id,v", "1,1", "2")
                .deliver("t", day(1), "id,v", "1,1", "3")
                .run();

        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.rows("select raw from bad order by 1")).containsExactly("2", "3");
    }

    @Test
    void keepWaitsForAMisplacedModel() {
        onlyCopy();
        story.delete("models/m.sql");

        assertThat(story.deliverDays("t", 10, 13).warnings()).doesNotContain("orphan");
        assertThat(story.deliverDays("t", 13, 14).warnings())
                .contains("keep leaves bronze.t " + day(10) + " for m", "orphan");
        assertThat(story.model("m", "kind: snapshot", QUERY).builds("m")).contains(day(10));
        assertThat(story.deliverDays("t", 14, 15).warnings()).doesNotContain("keep leaves");
    }

    @Test
    void anEditUpstreamDoesNotReplaceWhatWasBuiltFromADroppedSlice() {
        story.source("t", "").deliver("t", "2020-06-29", "v", "1").deliver("t", "2020-07-02", "v", "2");
        story.model("thinned", "kind: snapshot; keep: {all: 1d}", "select v from bronze.t")
                .model("reader", "kind: snapshot", "select v from thinned")
                .run();

        story.model("thinned", "kind: snapshot; grain: month", "select v from bronze.t");
        assertThat(story.failure()).contains("reader", "an edit has given thinned other slices", "2020-07-01");
        story.model("thinned", "kind: snapshot; keep: {all: 1d}", "select v from bronze.t")
                .run();

        assertThat(story.rows("select v from reader order by _slice")).containsExactly("1", "1", "1", "2");
    }

    @Test
    void aSliceThatTheEditedQueryCouldNotBuildAgainIsIrreplaceable() {
        story.source("t", "")
                .source("u", "keep: {all: 1d}")
                .model("m", "kind: snapshot", QUERY)
                .deliverDays("t", 0, 4)
                .deliverDays("u", 0, 4)
                .run();

        assertThat(story.model("m", "kind: snapshot; start: " + day(3), "select t.* from bronze.t, bronze.u")
                        .failure())
                .contains("keep has dropped what was read");
    }
}
