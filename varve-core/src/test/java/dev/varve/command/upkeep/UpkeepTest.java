package dev.varve.command.upkeep;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Diff;
import dev.varve.HistoryEntry;
import dev.varve.Lineage;
import dev.varve.Progress;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.Verification;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UpkeepTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void droppingATaggedTableIsTold() {
        List<String> warnings = new ArrayList<>();
        story.rows("create table t as select 1 as a");
        story.varve().upkeep().tag("june");
        story.varve()
                .reportingTo(new Progress() {
                    @Override
                    public void warning(String text) {
                        warnings.add(text);
                    }
                })
                .sql("drop table t")
                .close();
        assertThat(warnings).containsExactly("t is kept aside for these tags, and goes when they are deleted: june.");
    }

    private final Upkeep upkeep = story.varve().upkeep();

    private void vacuumAll() {
        upkeep.vacuum(null, Duration.ZERO, Upkeep.Mode.CARRY_OUT);
    }

    private void correct(String code) {
        story.deliver("employees", D24, "id,code", "1," + code).run();
    }

    @Test
    void optimizeMakesNothingStaleAndLaterChangesStillCount() {
        story.rows("create table t as select 1 as n");
        story.rows("insert into t values (2)");
        story.model("m", "", "select count(*) as n from t").run();
        assertThat(upkeep.optimize(null, List.of(), Upkeep.TARGET_SIZE))
                .extracting(Upkeep.Optimized::filesRemoved)
                .containsExactly(0, 2);
        assertThat(story.run().isIdle()).isTrue();
        vacuumAll();
        assertThat(story.varve().reproduce("m", null, null).identical()).isTrue();
        story.rows("delete from t where n = 1");
        assertThat(story.builds("m")).hasSize(1);
    }

    @Test
    void clusteringTouchesOnlyWhatIsNotClusteredYet() {
        story.rows(
                "create table t tblproperties (varve.clusterBy = 'x,y') as select hash(i) % 100 as x, hash(i + 1) % 100 as y, md5(i::text) as pad from range(20000) r(i)");
        assertThat(upkeep.optimize("t", List.of(), 50_000).get(0).filesAdded()).isGreaterThan(8);
        assertThat(upkeep.optimize("t", List.of(), 50_000).get(0).filesRemoved())
                .isZero();
        for (int removed = 1; removed <= 2; removed++) {
            story.rows("insert into t values (1, 1, 'new')");
            assertThat(upkeep.optimize("t", List.of(), 50_000).get(0).filesRemoved())
                    .isEqualTo(removed);
        }
        assertThat(story.rows("select count(distinct pad), count(*) from t")).containsExactly("20001 20002");
    }

    @Test
    void vacuumSparesWhatATagOrAPinNeedsAndClearsWhatACrashLeft() {
        story.hr().run();
        upkeep.tag("close");
        correct("HR");
        story.run(RunRequest.select("silver.staff").slice(D25).pin("bronze.employees", D24));
        correct("IT");
        correct("XX");
        Path left = story.write("lake/gold/never/_slice=2020-06-23/part-" + UUID.randomUUID() + ".parquet", "");
        Path notOurs = story.write("lake/gold/other/mine.parquet", "");
        assertThat(upkeep.vacuum(null, null, Upkeep.Mode.CARRY_OUT))
                .allMatch(table -> table.files().isEmpty());
        vacuumAll();
        assertThat(left.getParent().getParent()).doesNotExist();
        assertThat(notOurs).exists();
        assertThat(story.rows(SqlRequest.of("select count(*) from silver.staff").at("close")))
                .containsExactly("8");
        story.run(RunRequest.select("silver.staff").force());
        assertThat(story.staff(D25)).containsExactly("1 People");
        assertThatThrownBy(
                        () -> story.rows(SqlRequest.of("from bronze.employees").at("bronze.employees=2")))
                .hasMessageContaining("vacuum");
    }

    @Test
    void anOldLogIsCleanedAroundItsTagsAndLineageOutlivesIt() throws IOException {
        story.source("t", "").model("m", "kind: snapshot", "from bronze.t");
        for (int day = 1; day <= 22; day++) {
            story.deliver("t", "2020-06-%02d".formatted(day), "v", "" + day).run();
            if (day == 3) {
                upkeep.tag("early");
            }
        }
        try (Stream<Path> files = Files.walk(story.root().resolve("lake"))) {
            for (Path file : files.toList()) {
                Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(31))));
            }
        }
        upkeep.vacuum(null, null, Upkeep.Mode.CARRY_OUT);
        assertThat(story.varve().history("m")).extracting(HistoryEntry::version).containsExactly(21L, 20L, 2L, 1L, 0L);
        assertThat(story.rows(SqlRequest.of("select max(v) from m").at("early")))
                .containsExactly("3");
        assertThat(story.varve().lineage("m", "2020-06-08").inputs())
                .flatMap(Lineage::files)
                .containsExactly("landing/t_2020-06-08.csv");
        assertThat(story.varve().reproduce("m", "2020-06-08", null).identical()).isTrue();
        assertThat(story.run().isIdle()).isTrue();
    }

    @Test
    void aRestoredTableHasItsReceiptsBackSoTheNextRunCatchesUp() {
        story.hr().run();
        Instant first = story.varve().history("silver.staff").get(0).timestamp();
        correct("HR");
        assertThat(upkeep.restoreAt("silver.staff", first.toString()).warnings())
                .singleElement()
                .asString()
                .contains("next run");
        assertThat(story.staff(D24)).hasSize(3);
        assertThat(story.builds("silver.staff")).containsExactly(D24, D25);
    }

    @Test
    void rejectsAreRestoredWithTheirTable() {
        story.source("t", "on_bad_row: quarantine")
                .deliver("t", D23, "a,b", "1,1", "2")
                .run();
        story.deliver("t", D23, "a,b", "1,1", "2,2").run();
        upkeep.restore("bronze.t", 0);
        assertThat(story.rows("select raw from bronze.t__rejects")).containsExactly("2");
    }

    @Test
    void aSliceIsReproducedFromItsReceiptWhenItsWholeProjectHasChanged() {
        story.timezone("Asia/Tokyo")
                .source("t", "delivery: cdc, key: id, delete_when: v = 9")
                .model("big", "kind: view", "select id, v, at_time, _row as r from bronze.t where v > 1")
                .model(
                        "m",
                        "kind: interval; read: {bronze.t: {by: at_time}}; expect: [{check: id <> 4, else: drop}]",
                        "select *, $start as since from big")
                .model("history", "kind: scd2; key: id", "select id, v from bronze.t");
        story.deliver("t", D23, "op,id,v,at_time", "I,1,1," + D23, "I,2,2," + D23, "I,3,9," + D23, "I,4,4," + D23)
                .deliver("t", D24, "op,id,v,at_time", "U,2,3," + D23)
                .run();
        assertThat(story.varve().reproduce("bronze.t", D23, null).identical()).isTrue();
        story.delete("models/big.sql");
        story.timezone("UTC")
                .source("t", "")
                .model("m", "", "select 1 as a")
                .deliver("t", D23, "id,v", "7,7")
                .run();
        assertThat(story.varve().reproduce("m", D23, 0L).identical()).isTrue();
        assertThat(story.varve().reproduce("history", null, 0L))
                .isEqualTo(new Verification(true, 2, List.of(), List.of(), List.of(), List.of()));
    }

    @Test
    void diffGoesByKeyBetweenSlicesAndBetweenVersions() {
        story.hr().run();
        correct("IT");
        try (Diff slices = story.varve().diff("silver.staff", D23, D24);
                Diff versions = story.varve().diff("silver.staff", "v0", "v1")) {
            assertThat(List.of(
                            slices.added(),
                            slices.removed(),
                            slices.changed(),
                            versions.added(),
                            versions.removed(),
                            versions.changed()))
                    .containsExactly(0L, 1L, 1L, 0L, 4L, 0L);
            assertThat(slices.rows().toList())
                    .containsExactly(
                            List.of("update_preimage", 1L, "Personnel"),
                            List.of("update_postimage", 1L, "Computing"),
                            List.of("delete", 2L, "Computing"));
        }
    }
}
