package dev.varve.pipeline.build;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static dev.varve.Story.built;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.InvalidRequestException;
import dev.varve.Lineage;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Story;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SnapshotTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void aMissingDeliveryFallsBackAndEveryRowSaysSo() {
        RunReport report = story.hr().run();
        assertThat(story.staff(D25)).containsExactly("1 Computing", "2 Computing", "3 People");
        assertThat(
                        story.rows(
                                "select distinct s.source, s.slice from silver.staff, unnest(_sources) t(s) where _slice = '2020-06-25' order by 1"))
                .containsExactly("bronze.departments " + D25, "bronze.employees " + D24);
        assertThat(report.warnings()).singleElement().asString().contains("bronze.employees", D25, D24);
    }

    @Test
    void aLateDeliveryRebuildsOnlyItsDayAsPlanned() {
        story.hr().run();
        story.deliver("employees", D25, "id,code", "3,IT");
        List<String> before = story.lakeFiles();
        assertThat(story.varve().plan(RunRequest.all()).built())
                .extracting(RunReport.Built::slice, RunReport.Built::reason)
                .containsExactly(tuple(D25, "bronze.employees 2020-06-25 arrived"));
        assertThat(story.lakeFiles()).isEqualTo(before);
        assertThat(story.builds("silver.staff")).containsExactly(D25);
        assertThat(story.staff(D25)).containsExactly("3 Computing");
    }

    @Test
    void theSameBytesAndTheSameQueryWriteNothing() {
        story.hr().run();
        List<String> before = story.lakeFiles();
        story.hr()
                .model(
                        "silver.staff",
                        "kind: snapshot; key: id",
                        "-- who\nselect e.id,   d.name /* where */\nfrom bronze.employees e left join bronze.departments d using (code);");
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.lakeFiles()).isEqualTo(before);
    }

    @Test
    void aFailedDeliveryBlocksItsReadersEvenInARunThatLeavesItOut() {
        story.hr().deliver("employees", D24, "id,code", "1,IT", "1,HR").deliver("employees", D26, "id,code", "1,IT");
        assertThat(story.failure()).contains("landing/employees_2020-06-24.csv, row 2 (line 3)", "id = 1");
        assertThat(story.run("silver.staff").blocked())
                .extracting(RunReport.Blocked::slice)
                .containsExactly(D24, D25);
        assertThat(story.varve().status().healthy()).isFalse();
        story.deliver("employees", D24, "id,code", "1,IT");
        assertThat(story.builds("silver.staff")).containsExactly(D24, D25);
        assertThat(story.varve().status().healthy()).isTrue();
    }

    @Test
    void aSliceThatBreaksItsKeyKeepsItsRows() {
        story.hr().source("departments", "").run();
        story.deliver("departments", D25, "code,name", "HR,People", "HR,Again");
        assertThat(story.failure()).contains("silver.staff 2020-06-25", "id = 3", "2 rows");
        assertThat(story.staff(D25)).hasSize(3).contains("3 People");
    }

    @Test
    void aPinHoldsThroughCorrectionsUntilItIsLifted() {
        story.hr().run();
        List<String> reported = story.staff(D25);
        story.deliver("employees", D24, "id,code,extra", "9,HR,x").run();
        story.run(RunRequest.select("silver.staff").slice(D25).pin("bronze.employees", D24 + "@0"));
        story.deliver("employees", D25, "id,code", "7,IT");
        assertThat(story.builds("silver.staff")).isEmpty();
        assertThat(story.staff(D25)).isEqualTo(reported);
        assertThat(story.varve().lineage("silver.staff", D25).inputs())
                .extracting(Lineage::slice, Lineage::pinned)
                .containsExactly(tuple(D25, false), tuple(D24, true));
        story.run(RunRequest.select("silver.staff").slice(D25).unpin());
        assertThat(story.staff(D25)).containsExactly("7 Computing");
    }

    @Test
    void aPinToWhatIsNotThereIsRefused() {
        story.hr().run();
        RunRequest slice = RunRequest.select("silver.staff").slice(D25);
        assertThatThrownBy(() -> story.run(slice.pin("bronze.employees", D26)))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("2020-06-23..2020-06-24");
        assertThatThrownBy(() -> story.run(slice.pin("bronze.employes", D24)))
                .hasMessageContaining("Did you mean bronze.employees?");
        assertThatThrownBy(() -> story.run(slice.pin("bronze.employees", D24 + "@7")))
                .hasMessageContaining("no version 7");
    }

    @Test
    void viewsAreReadInPlaceAndTheirEditsCount() {
        story.hr()
                .model("silver.it", "kind: view", "select *, $slice as day from silver.staff where name = 'Computing'")
                .model("size", "kind: snapshot", "select count(*) as n, max(day) as day from silver.it")
                .run();
        assertThat(story.rows("select n, day from default.size order by _slice"))
                .containsExactly("1 " + D23, "2 " + D24, "2 " + D25);
        story.model("silver.it", "kind: view", "select *, $slice as day from silver.staff");
        assertThat(story.run().built()).extracting(RunReport.Built::reason).containsOnly("the view silver.it changed");
        assertThat(story.rows(SqlRequest.of("select count(*) from silver.it").asOf(D23)))
                .containsExactly("2");
    }

    @Test
    void aChangedTypeIsCommittedForAllSlicesOrForNone() {
        story.source("t", "")
                .model("m", "kind: snapshot", "select 'n' || v as v from bronze.t")
                .deliver("t", D23, "v", "1")
                .deliver("t", D24, "v", "2")
                .run();
        story.model("m", "kind: snapshot", "select v from bronze.t");
        assertThat(story.varve().run(RunRequest.all().slice(D23)).failed())
                .singleElement()
                .extracting(RunReport.Failed::message)
                .asString()
                .contains("n2", "all slices");
        assertThat(story.rows("select v from m order by _slice")).containsExactly("n1", "n2");
        story.run();
        assertThat(story.columns("m")).containsExactly("v long");
        assertThat(story.varve().history("m")).hasSize(2);
    }

    @Test
    void aRemovedColumnStaysWhileAnOlderSliceHasValuesInIt() {
        story.source("t", "")
                .model("m", "kind: snapshot", "select v, 1 as old from bronze.t")
                .deliver("t", D23, "v", "1")
                .deliver("t", D24, "v", "2")
                .run();
        story.model("m", "kind: snapshot", "select v from bronze.t")
                .run(RunRequest.all().slice(D24));
        assertThat(story.rows("select old from m order by _slice")).containsExactly("1", "null");
        story.run();
        assertThat(story.columns("m")).containsExactly("v long");
    }

    @Test
    void aNewColumnRebuildsOldSlicesOnlyForAQueryThatUsesWholeRows() {
        story.source("t", "")
                .model("star", "kind: snapshot", "select * from bronze.t")
                .model("whole", "kind: snapshot", "select to_json(t) as j from bronze.t t")
                .model("shadowed", "kind: snapshot", "select a as b from bronze.t where b is not null")
                .deliver("t", D23, "a", "1")
                .run();
        RunReport report = story.deliver("t", D24, "a,b", "2,x").run();
        assertThat(built(report, "shadowed")).containsExactly(D23, D24);
        assertThat(built(report, "star")).containsExactly(D24);
        assertThat(built(report, "whole")).containsExactly(D23, D24);
    }

    @Test
    void aChangeOfKindOrGrainReplacesTheTableInOneCommit() {
        story.source("t", "key: id").deliver("t", D23, "id", "1").deliver("t", D24, "id", "2");
        List<String> kinds = List.of(
                "kind: snapshot",
                "kind: scd2; key: id",
                "kind: snapshot; grain: month",
                "kind: merge; key: id",
                "kind: scd2; key: id",
                "kind: table",
                "kind: snapshot");
        for (String kind : kinds) {
            story.model("m", kind, "select id from bronze.t").run();
            assertThat(story.varve().verify(List.of()).differences()).as(kind).isEmpty();
            assertThat(story.rows("select count(*) from m"))
                    .as(kind)
                    .containsExactly(kind.endsWith("snapshot") || kind.contains("scd2") ? "2" : "1");
        }
        assertThat(story.varve().history("m")).hasSize(kinds.size());
    }

    @Test
    void outputIsStoredWithoutLoss() {
        story.timezone("Europe/Berlin")
                .source("t", "")
                .deliver("t", D23, "v", "9223372036854775807", "9223372036854775807");
        story.model(
                        "m",
                        "",
                        "select sum(v) as total, timestamp '2020-06-23 12:00' as noon, [uuid '00000000-0000-0000-0000-000000000001'] as ids from bronze.t")
                .run();
        assertThat(story.columns("m")).containsExactly("total decimal(38,0)", "noon timestamp", "ids array<string>");
        assertThat(story.rows("select total, noon from m"))
                .containsExactly("18446744073709551614 2020-06-23T10:00:00Z");
    }

    @Test
    void aPivotMayGiveEachSliceItsOwnColumns() {
        story.source("t", "")
                .model("m", "kind: snapshot", "pivot bronze.t on k using sum(v) group by id")
                .deliver("t", D23, "id,k,v", "1,a,1")
                .deliver("t", D24, "id,k,v", "1,b,2")
                .run();
        assertThat(story.rows("select a, b from m order by _slice")).containsExactly("1 null", "null 2");
    }

    @Test
    void aQuerysErrorNamesItsFileAndLine() {
        story.hr().model("gold.x", "kind: table", "select id,\n  nme\nfrom silver.staff");
        assertThat(story.failure()).contains("models/gold/x.sql, line 5", "nme");
    }

    @Test
    void aCopiedLakeIsAWorkingLake() throws IOException {
        story.hr().run();
        try (Story copy = new Story()) {
            org.apache.commons.io.FileUtils.copyDirectory(
                    story.root().toFile(), copy.root().toFile());
            assertThat(copy.run().isIdle()).isTrue();
            assertThat(copy.staff(D25)).isEqualTo(story.staff(D25));
        }
    }

    @Test
    void aBackfillCommitsInBatches() {
        story.source("t", "")
                .model("m", "kind: snapshot", "select v from bronze.t")
                .deliver("t", "2020-01-01", "v", "1")
                .deliver("t", "2021-07-01", "v", "2")
                .run();
        assertThat(story.rows("select count(*), sum(v) from m")).containsExactly("548 549");
        assertThat(story.varve().history("m")).hasSizeBetween(2, 20);
    }

    @Test
    void runsTakeTurns() {
        story.hr();
        List<RunReport> reports = Stream.generate(
                        () -> CompletableFuture.supplyAsync(story::run, task -> new Thread(task).start()))
                .limit(3)
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
        assertThat(reports).filteredOn(report -> !report.isIdle()).hasSize(1);
        assertThat(story.rows("select count(*) from silver.staff")).containsExactly("8");
    }
}
