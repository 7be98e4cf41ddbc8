package dev.varve.pipeline.plan;

import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No edit of a source costs rows that no run can bring back. */
class SourceLossTest {
    @RegisterExtension
    final Story story = new Story();

    private static final String UNDATED = "delivery: delta, key: id, files: ";

    private void twoUndatedDays() {
        story.source("t", UNDATED + "'landing/*.csv'")
                .land("a.csv", "id,v", "1,old")
                .runOn(day(0));
        story.land("b.csv", "id,v", "1,new").runOn(day(1));
    }

    @Test
    void aPatternThatMatchesNothingWithdrawsNothingAndSaysSo() {
        twoUndatedDays();

        assertThat(story.source("t", UNDATED + "'landing/*.cvs'").warnings())
                .contains("*.cvs", "the pattern was landing/*.csv");
        assertThat(story.source("t", "delivery: static, files: 'landing/*.cvs'").failure())
                .contains("--allow-loss");
        assertThat(story.source("t", UNDATED + "'landing/*.csv'").run().isIdle())
                .isTrue();
        assertThat(story.count("bronze.t")).isEqualTo(2);
    }

    @Test
    void anEmptiedFolderIsOrdinaryAndAVanishedOneIsNot() {
        story.source("t", "").deliverDays("t", 0, 1).run();

        story.delete("landing/t_" + day(0) + ".csv");
        assertThat(story.warnings()).isEmpty();
        story.delete("landing");
        assertThat(story.warnings()).contains("the folder landing/ is not there");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            delivery: delta, key: id, files: 'landing/b*.csv' | files went from landing/*.csv to landing/b*.csv
            delivery: static, files: 'landing/*.csv'          | no slices in place of slices by day
            """)
    void rowsThatGotTheirDateFromARunNeedTheFlag(String settings, String edit) {
        twoUndatedDays();
        List<String> files = story.lakeFiles();

        assertThat(story.source("t", settings).failure())
                .contains(edit, day(0), "gave them their date", "varve run bronze.t --allow-loss");
        assertThat(story.lakeFiles()).isEqualTo(files);
        assertThat(story.run(RunRequest.all().allowLoss()).dropped()).isNotEmpty();
    }

    @Test
    void excludeIsDeliberate() {
        twoUndatedDays();

        RunReport report =
                story.source("t", UNDATED + "'landing/*.csv', exclude: [a.csv]").run();

        assertThat(report.dropped()).hasSize(1);
        assertThat(report.warnings()).singleElement().asString().contains("varve restore bronze.t --version 1");
    }

    @Test
    void aDailyExportDoesNotBecomeAChangeLogUnasked() {
        story.source("t", "key: id, files: landing/t.csv")
                .land("t.csv", "id", "1")
                .runOn(day(0));
        story.land("t.csv", "id", "2").runOn(day(1));

        assertThat(story.source("t", UNDATED + "landing/t.csv").failure()).contains("delivery is delta", day(0));
    }

    @Test
    void rowsWhoseFilesAreGoneAreNotReplacedByAnotherPatternsOrByPick() {
        story.source("t", "")
                .deliverDays("t", 0, 2)
                .deliver("u", day(1), "id,v", "7,7")
                .land("t_" + day(1) + "_b.csv", "id,v", "2,2")
                .run();
        story.delete("landing/t_" + day(1) + ".csv");

        assertThat(story.source("t", "files: 'landing/u_{date}.csv'").failure())
                .contains("At stake: " + day(1) + " (the files are gone)");
        assertThat(story.source("t", "pick: last").failure()).contains("pick is last");
    }

    @Test
    void aNewerFileMayReplaceAClearedOneUnderPick() {
        story.source("t", "pick: last").deliverDays("t", 0, 1).run();
        story.delete("landing/t_" + day(0) + ".csv");

        story.land("t_" + day(0) + "_v2.csv", "id,v", "1,7").run();

        assertThat(story.rows("select v from bronze.t")).containsExactly("7");
    }

    @Test
    void aMovedFileKeepsItsDateAndPathAndCanStillBeCorrectedAndRead() throws IOException {
        twoUndatedDays();
        Files.move(story.root().resolve("landing"), story.root().resolve("inbox"));

        assertThat(story.source("t", UNDATED + "'inbox/*.csv'").runOn(day(2)).isIdle())
                .isTrue();
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
        assertThat(story.varve().reproduce("bronze.t", day(0), null).identical())
                .isTrue();
        story.write("inbox/a.csv", "id,v\n1,older\n");
        story.source("t", UNDATED + "'inbox/*.csv', same_name: corrected").runOn(day(3));

        assertThat(story.rows("select _slice, _file, v from bronze.t order by 1"))
                .containsExactly(day(0) + " landing/a.csv older", day(1) + " landing/b.csv new");
        assertThat(story.source("t", UNDATED + "'inbox/*.csv', exclude: [inbox/a.csv]")
                        .run()
                        .dropped())
                .hasSize(1);
    }

    @Test
    void aMovedExportIsNoNewDeliveryAndItsNextContentIs() throws IOException {
        story.source("t", "files: landing/t.csv").land("t.csv", "id", "1").runOn(day(0));
        Files.move(story.root().resolve("landing"), story.root().resolve("inbox"));

        assertThat(story.source("t", "files: inbox/t.csv").runOn(day(1)).isIdle())
                .isTrue();
        story.write("inbox/t.csv", "id\n2\n");
        story.runOn(day(2));

        assertThat(story.rows("select _slice, _file from bronze.t order by 1"))
                .containsExactly(day(0) + " landing/t.csv", day(2) + " inbox/t.csv");
    }

    @Test
    void aFileThatJoinsMovedOnesInAChangeLogSortsAfterThem() throws IOException {
        story.source("t", "delivery: delta, key: id")
                .land("t_" + day(0) + "_1.csv", "id,v", "1,first")
                .run();
        Files.move(story.root().resolve("landing"), story.root().resolve("inbox"));
        story.source("t", UNDATED + "'inbox/t_{date}*'").run();

        story.write("inbox/t_" + day(0) + "_2.csv", "id,v\n1,second\n");
        story.run();

        assertThat(story.latest("select v from bronze.t")).containsExactly("second");
    }

    @Test
    void anUndatedExportBehindTheNewestSliceIsToldOf() {
        story.source("t", "files: landing/t.csv").land("t.csv", "id", "1").runOn(day(5));

        assertThat(story.land("t.csv", "id", "2").runOn(day(1)).warnings())
                .singleElement()
                .asString()
                .contains("behind the newest slice " + day(5));
    }

    @Test
    void aReadyPatternThatNothingMatchesIsToldOf() {
        assertThat(story.source("t", "ready: 'landing/{date}.dnoe'")
                        .deliverDays("t", 0, 1)
                        .warnings())
                .contains("wait for landing/{date}.dnoe");
    }

    @Test
    void eventsThatComeAgainUnderACorrectedNameAreToldOf() {
        story.source("t", "delivery: events, event_time: ts")
                .deliver("t", day(0), "ts", day(1))
                .run();
        story.delete("landing/t_" + day(0) + ".csv");

        assertThat(story.deliver("t", day(1), "ts", day(1)).warnings())
                .contains("has the same bytes as landing/t_" + day(0));
    }

    @Test
    void aForceThatCannotReadTheFilesAgainSaysSo() {
        story.source("t", "").deliverDays("t", 0, 2).run();
        story.delete("landing/t_" + day(0) + ".csv");

        assertThat(story.run(RunRequest.all().force()).warnings())
                .singleElement()
                .asString()
                .contains(day(0) + " cannot be loaded again");
    }
}
