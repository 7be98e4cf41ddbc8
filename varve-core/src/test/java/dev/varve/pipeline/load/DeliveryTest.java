package dev.varve.pipeline.load;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.LoadMode;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeliveryTest {
    @RegisterExtension
    final Story story = new Story();

    private RunReport runOn(String day) {
        return story.run(RunRequest.all().date(LocalDate.parse(day)));
    }

    @Test
    void aCorrectionReplacesOneFilesRowsAndAVanishedFileStays() {
        story.source("t", "on_bad_row: quarantine")
                .land("t_20200623_a.csv", "id", "1", "1,x")
                .land("t_20200623_b.csv", "id", "2", "2,x")
                .run();
        story.delete("landing/t_20200623_a.csv");
        story.land("t_20200623_b.csv", "id", "3")
                .land("t_20200623_c.csv.part", "id", "9")
                .run();
        assertThat(story.rows("select id, _file, _row from bronze.t order by id"))
                .containsExactly("1 landing/t_20200623_a.csv 1", "3 landing/t_20200623_b.csv 1");
        assertThat(story.rows("select raw from bronze.t__rejects")).containsExactly("1,x");
    }

    @Test
    void aCorrectionIsSeenThoughSizeAndTimeStampAreTheSame() throws IOException {
        story.source("t", "").deliver("t", D23, "v", "a").run();
        Path file = story.root().resolve("landing/t_" + D23 + ".csv");
        FileTime before = Files.getLastModifiedTime(file);
        Files.setLastModifiedTime(Files.writeString(file, "v\nb\n"), before);
        story.run();
        assertThat(story.rows("select v from bronze.t")).containsExactly("b");
    }

    @Test
    void aDeliveryWaitsUntilItIsReady() {
        story.source("t", "files: 'landing/{date:yyyy/MM/dd}/*', ready: 'landing/{date}.done'")
                .land("2020/06/23/a.csv", "id", "1");
        assertThat(story.run().loaded()).isEmpty();
        assertThat(story.land(D23 + ".done").run().loaded()).hasSize(1);
    }

    @Test
    void anExcludedDeliveryIsWithdrawnWithWhatWasBuiltOnIt() {
        story.source("t", "")
                .model("m", "kind: snapshot", "select v from bronze.t")
                .deliver("t", D23, "v", "1")
                .deliver("t", D24, "v", "2")
                .run();
        assertThat(story.source("t", "exclude: ['*23.csv']").run().dropped())
                .extracting(RunReport.Dropped::table)
                .containsExactly("bronze.t", "m");
        assertThat(story.rows("select v from m")).containsExactly("2");
    }

    @Test
    void anUndatedExportTakesTheRunsDateWhenItChanges() {
        story.source("t", "files: landing/*.csv").land("a.csv", "id", "1").land("b.csv", "id", "2");
        runOn(D23);
        assertThat(runOn(D24).isIdle()).isTrue();
        story.land("b.csv", "id", "3");
        runOn(D25);
        assertThat(story.rows("select _slice, id from bronze.t order by all"))
                .containsExactly(D23 + " 1", D23 + " 2", D25 + " 1", D25 + " 3");
    }

    @Test
    void aLookupIsTheFilesThatAreThereOrElseTheLastOnes() {
        story.source("t", "files: landing/*.csv, delivery: static")
                .land("a.csv", "id", "1")
                .land("b.csv", "id", "2")
                .run();
        story.delete("landing/a.csv");
        story.run();
        story.delete("landing/b.csv");
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.rows("select id from bronze.t")).containsExactly("2");
    }

    @Test
    void aMovedLandingFolderDoublesNothing() {
        story.source("t", "")
                .deliver("t", D23, "id", "1")
                .deliver("t", D24, "id", "2")
                .run();
        story.delete("landing");
        story.write("inbox/t_" + D24 + ".csv", "id\n2\n");
        story.source("t", "files: 'inbox/t_{date}.csv'").run();
        assertThat(story.rows("select id from bronze.t order by id")).containsExactly("1", "2");
    }

    @Test
    void changesAccumulateInOrderWhateverOrderTheyCameIn() {
        story.source("t", "delivery: delta, key: id, order_by: seq, delete_when: gone")
                .deliver("t", D25, "id,seq,v,gone", "1,1,old,", "2,3,b,true", "3,,c,", "3,,c2,")
                .run();
        story.deliver("t", D23, "id,seq,v,gone", "1,2,new,false", "2,1,b,false").run();
        assertThat(story.latest("select id, v from bronze.t order by id")).containsExactly("1 new", "3 c2");
        assertThat(story.rows(
                        SqlRequest.of("select * from bronze.t order by id").asOf(D24)))
                .containsExactly("1 2 new false", "2 1 b false");
    }

    @Test
    void aFallbackEndsWithValidForAndThatAloneIsNoFailure() {
        story.hr()
                .source("employees", "key: id, valid_for: 2d")
                .deliver("departments", D26, "code,name", "HR,People")
                .model("gold.now", "", "select count(*) as n from silver.staff");
        assertThat(story.run().blocked())
                .extracting(RunReport.Blocked::table, RunReport.Blocked::slice)
                .containsExactly(tuple("silver.staff", D26), tuple("gold.now", null));
    }

    @Test
    void changedSettingsSettleTheColumnsAfreshIfAllFilesAreThere() {
        story.source("t", "")
                .deliver("t", D23, "id,n", "1,NA", "2,5")
                .deliver("t", D24, "id,n", "3,6")
                .run();
        story.source("t", "nulls: [NA]").run();
        assertThat(story.columns("bronze.t")).containsExactly("id long", "n long");
    }

    @Test
    void aRenameAndANewTypeReachDeliveriesWhoseFilesAreGone() {
        story.source("t", "")
                .deliver("t", D23, "id,Mail", "1,x")
                .deliver("t", D24, "id,E-Mail", "2,y")
                .run();
        story.delete("landing/t_" + D23 + ".csv");
        story.source("t", "columns: {id: {type: string}, address: {was: [mail, e-mail]}}")
                .run();
        assertThat(story.columns("bronze.t")).containsExactly("id string", "address string");
        assertThat(story.rows("select id, address from bronze.t order by id")).containsExactly("1 x", "2 y");
    }

    @Test
    void loadAppendsEachFileOnceByNameAndWidens() {
        Path first = story.write("a.csv", "id,n\n1,1\n");
        Path second = story.write("b.json", "{\"N\": 2.5, \"id\": 2, \"more\": true}");
        story.varve().load("people", List.of(first), LoadMode.APPEND);
        assertThat(story.varve()
                        .load("people", List.of(first, second), LoadMode.APPEND)
                        .warnings())
                .anyMatch(warning -> warning.contains("a.csv was appended before"));
        assertThat(story.rows("from people order by id")).containsExactly("1 1.0 null", "2 2.5 true");
        assertThat(story.varve()
                        .load("people", List.of(story.write("c.csv", "id\n007\n")), LoadMode.APPEND)
                        .succeeded())
                .isFalse();
        story.varve().load("people", List.of(first), LoadMode.OVERWRITE);
        assertThat(story.rows("from people")).containsExactly("1 1");
    }

    @Test
    void loadKeepsToTheColumnsAndPartitionsThatSqlMade() {
        story.rows("create table t (Id integer, zip string) partitioned by (zip)");
        story.varve().load("t", List.of(story.write("a.csv", "ZIP,id\n123,1\n")), LoadMode.APPEND);
        assertThat(story.columns("t")).containsExactly("Id integer", "zip string");
        assertThat(story.rows("from t where zip = '123'")).containsExactly("1 123");
    }

    @Test
    void aWatchBuildsAsFilesArriveAndSurvivesABadOne() throws InterruptedException {
        story.source("t", "");
        java.util.concurrent.BlockingQueue<RunReport> reports = new java.util.concurrent.LinkedBlockingQueue<>();
        Thread watch = new Thread(() -> story.varve().watch(RunRequest.all(), reports::add));
        watch.start();
        assertThat(reports.take().isIdle()).isTrue();
        story.deliver("t", D23, "a,b", "1");
        assertThat(reports.take().failed()).hasSize(1);
        story.deliver("t", D23, "a", "1");
        assertThat(reports.take().loaded()).hasSize(1);
        watch.interrupt();
        watch.join();
    }
}
