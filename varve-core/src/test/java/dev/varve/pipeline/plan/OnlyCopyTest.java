package dev.varve.pipeline.plan;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.RunRequest;
import dev.varve.Story;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way to replace what only the lake still has is refused, and changes nothing. */
class OnlyCopyTest {
    @RegisterExtension
    final Story story = new Story();

    private void goneFiles(String settings) {
        story.source("t", settings).deliverDays("t", 0, 4).run();
        story.delete("landing");
    }

    @Test
    void aShorterKeep() {
        goneFiles("keep: {all: 12mo}");

        assertThat(story.source("t", "keep: {all: 1d}").failure()).contains("keep", "--allow-loss");
        assertThat(story.count("bronze.t")).isEqualTo(4);
        assertThat(story.run(RunRequest.all().allowLoss()).dropped()).hasSize(3);
        assertThat(story.deliverDays("t", 4, 5).run().dropped()).hasSize(1);
    }

    @Test
    void anUndatedExportForAPastDay() {
        story.source("t", "files: landing/stock.csv")
                .land("stock.csv", "v", "1")
                .runOn(D23);
        story.land("stock.csv", "v", "2").runOn(D24);
        story.land("stock.csv", "v", "3").runOn(D24);
        story.land("stock.csv", "v", "4");

        assertThat(story.varve()
                        .run(RunRequest.all().date(LocalDate.parse(D23)))
                        .failed())
                .singleElement()
                .asString()
                .contains("--allow-loss");
        assertThat(story.rows("select v from bronze.t order by _slice")).containsExactly("1", "3");
    }

    @Test
    void aRestoreToBeforeDeliveriesThatAreGone() {
        goneFiles("");
        story.deliverDays("t", 4, 5).run();
        story.delete("landing");

        assertThatThrownBy(() -> story.varve().upkeep().restore("bronze.t", 0))
                .hasMessageContainingAll(day(4), "--allow-loss");
        assertThat(story.varve().upkeep().allowingLoss().restore("bronze.t", 0).warnings())
                .singleElement()
                .asString()
                .contains("does not bring back");
    }

    @Test
    void anEnvironmentThatAloneHasADelivery() {
        goneFiles("");
        story.deliverDays("t", 4, 5).in("dev").run();
        story.delete("landing");

        assertThatThrownBy(() -> story.varve().environments().drop("dev"))
                .hasMessageContainingAll(day(4), "--allow-loss");
        story.deliverDays("t", 5, 6).run();
        assertThat(story.in("dev").failure()).contains(day(4), "--allow-loss");
        assertThat(story.in("dev").rows("select v from bronze.t")).contains("4");
        story.varve().environments().allowingLoss().drop("dev");
        assertThat(story.varve().environments().list()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        timezone: Asia/Tokyo                 | the timezone of ts
        nulls: [NA]                          | "NA"
        skip_trailing_rows: 1                | skip_trailing_rows
        expect: [{check: v > 5, else: drop}] | v > 5
        nulls: [none]                        |
        trim: true                           |
        """)
    void anEditThatWouldHaveReadGoneFilesOtherwise(String edit, String cause) {
        story.source("t", "")
                .deliver("t", D23, "ts,country,v", D23 + " 10:00,NA,1")
                .run();
        List<String> rows = story.rows("select ts, country, v from bronze.t");
        story.delete("landing");
        story.source("t", edit);

        if (cause != null) {
            assertThat(story.failure()).contains(D23, cause, "--keep-stored");
            story.run(RunRequest.all().keepStored());
        }
        story.run();
        assertThat(story.rows("select ts, country, v from bronze.t")).isEqualTo(rows);
        assertThat(story.varve().status().tables().get(0).keptStored()).hasSize(cause == null ? 0 : 1);
        assertThat(story.varve().verify(List.of()).keptStored()).hasSize(cause == null ? 0 : 1);
    }

    @Test
    void keepWaitsForAReaderThatWaitsForAnotherInput() {
        story.source("t", "keep: {all: 1d}")
                .source("late", "")
                .model("m", "kind: snapshot", "select t.v from bronze.t, bronze.late")
                .deliverDays("t", 0, 3)
                .run();
        story.deliverDays("late", 0, 1).run();

        assertThat(story.rows("select v from m order by v")).containsExactly("0", "1", "2");
        assertThat(story.count("bronze.t")).isEqualTo(1);
    }

    @Test
    void aTableEqualsItsQueryOverWhatKeepLeaves() {
        story.source("t", "")
                .model("log", "kind: append; keep: {all: 2d}", "from bronze.t")
                .model("total", "", "select sum(v) as v from log")
                .deliverDays("t", 0, 4)
                .run();

        assertThat(story.rows("select v from total")).containsExactly("5");
        assertThat(story.run().isIdle()).isTrue();
    }

    @Test
    void aWithdrawnFileTakesItsClueAlong() {
        story.source("t", "")
                .deliver("t", D23, "due", "25/04/2020")
                .deliver("t", D24, "due", "03/04/2020")
                .deliver("t", D25, "due", "04/25/2020")
                .run();
        story.source("t", "exclude: [t_" + D23 + ".csv]").run();

        assertThat(story.rows("select due from bronze.t where _slice = '" + D24 + "'"))
                .containsExactly("2020-03-04");
    }

    @Test
    void keepLeavesWhatAReadersNextSliceWillLookBackOn() {
        story.source("t", "keep: {all: 1d}")
                .model("m", "kind: snapshot; read: {bronze.t: 3d}", "select sum(v) as v from bronze.t")
                .deliverDays("t", 0, 3)
                .run();
        story.deliverDays("t", 3, 4).run();
        story.deliverDays("t", 4, 5).run();

        assertThat(story.latest("select v from m")).containsExactly("9");
        assertThat(story.count("bronze.t")).isEqualTo(2);
        assertThat(story.model("late", "kind: snapshot; read: {bronze.t: 4d}", "from bronze.t")
                        .warnings())
                .contains("only a part");
    }
}
