package dev.varve.lake.table;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static dev.varve.Story.built;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Lineage;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Status;
import dev.varve.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A lake as a release left it. Never write it anew: a change that fails here needs a migration. */
class ReleasedLakeTest {
    @RegisterExtension
    final Story story = new Story();

    @BeforeEach
    void copy() throws IOException {
        FileUtils.copyDirectory(
                Path.of("src/test/lakes/format-1").toFile(), story.root().toFile());
    }

    @Test
    void itOpensWholeWithNothingStale() {
        List<String> files = story.lakeFiles();
        Status status = story.varve().status();
        assertThat(status.tables())
                .extracting(Status.Table::kind)
                .contains(
                        "full",
                        "delta",
                        "cdc",
                        "events",
                        "static",
                        "snapshot",
                        "interval",
                        "append",
                        "table",
                        "merge",
                        "scd2",
                        "view",
                        "rejects",
                        "free");
        assertThat(status.tables()).flatMap(Status.Table::stale).isEmpty();
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
        assertThat(story.lakeFiles()).as("reading migrates nothing on disk").isEqualTo(files);
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.lakeFiles())
                .containsAll(files)
                .filteredOn(file -> !files.contains(file))
                .isNotEmpty()
                .noneMatch(file -> file.endsWith(".parquet") && !file.contains("_delta_log"));
        assertThat(story.varve().history("revenue").get(0).operation()).isEqualTo("UPGRADE");
        List<String> migrated = story.lakeFiles();
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.lakeFiles()).isEqualTo(migrated);
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
        assertThat(story.varve().reproduce("staff", D24, 0L).identical()).isTrue();
        assertThat(story.varve().lineage("staff", D25).inputs()).anyMatch(Lineage::pinned);
        assertThat(story.rows(SqlRequest.of("select team from staff where _slice = '" + D24 + "' order by id")
                        .at("june")))
                .containsExactly("IT", "IT");
        assertThat(story.rows("select sum(n) from notes")).containsExactly("66");
    }

    @Test
    void aMigrationThatIsCutShortAtAnyTableIsFinishedByTheNextRun() {
        for (Status.Table table : story.varve().status().tables()) {
            if (!Set.of("rejects", "free").contains(table.kind())) {
                assertThat(story.run(RunRequest.select(table.table())).isIdle())
                        .as(table.table())
                        .isTrue();
                assertThat(story.varve().plan(RunRequest.all()).isIdle())
                        .as(table.table())
                        .isTrue();
            }
        }
    }

    @Test
    void aByReadIsSparedAChangeToAColumnThatItDoesNotUseOnceItIsMigrated() {
        story.run();
        story.deliver("orders", D26, "op,id,placed,amount,note", "I,3," + D23 + ",1,first")
                .run();
        story.deliver("orders", D26, "op,id,placed,amount,note", "I,3," + D23 + ",1,second");
        assertThat(built(story.run(), "revenue")).isEmpty();
    }

    @Test
    void itGoesOnFromWhereItWas() {
        story.deliver("people", D26, "id,team,country", "1,OPS,DE", "9,HR,DE")
                .deliver("orders", D26, "op,id,placed,amount", "D,1," + D23 + ",5", "I,3," + D23 + ",1")
                .deliver("clicks", D26, "ts", D23 + "T09:00:00Z");
        RunReport report = story.run();
        assertThat(Stream.of("staff", "daily", "revenue", "log").map(table -> built(report, table)))
                .containsExactly(List.of(D26), List.of(D23), List.of(D23), List.of(D26));
        assertThat(story.rows("select id from bronze.people where _slice = '" + D26 + "'"))
                .as("9 was erased")
                .containsExactly("1");
        assertThat(story.rows("select id from open_orders order by id")).containsExactly("2", "3");
        assertThat(story.rows("select team from careers where id = 1 order by _valid_from"))
                .endsWith("OPS");
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
    }

    @Test
    void aLakeOfANewerFormatIsRefusedAndLeftAlone() throws IOException {
        Path entry = story.root().resolve("lake/bronze/clicks/_delta_log/00000000000000000000.json");
        Files.writeString(entry, Files.readString(entry).replace("\\\"format\\\":1", "\\\"format\\\":2"));
        List<String> files =
                story.deliver("people", D26, "id,team,country", "1,OPS,DE").lakeFiles();
        assertThatThrownBy(story::run)
                .hasMessageContaining("written by a newer Varve")
                .hasMessageContaining("Upgrade");
        assertThat(story.lakeFiles()).isEqualTo(files);
    }

    @Test
    void itGainsTheCutOffWithoutARebuild() {
        RunReport report = story.run(
                RunRequest.select("bronze.clicks", "bronze.orders", "careers").force());
        assertThat(report.loaded()).isNotEmpty();
        assertThat(report.built()).isNotEmpty().allMatch(RunReport.Built::unchanged);
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.varve().reproduce("daily", D23, null).identical()).isTrue();
    }
}
