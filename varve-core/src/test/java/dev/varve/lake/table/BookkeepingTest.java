package dev.varve.lake.table;

import static dev.varve.Story.D23;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.Varve;
import dev.varve.lake.storage.LocalStorage;
import dev.varve.shared.schema.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The log grows with what is new. */
@Tag("slow")
class BookkeepingTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void oneMoreFileWritesOnePageOfALargeDeliverysReceipt() throws IOException {
        story.source("t", "delivery: delta, key: id");
        IntStream.range(0, 600).forEach(id -> story.land("t_%s_%d.csv".formatted(D23, id), "id", "" + id));
        story.run();
        story.land("t_" + D23 + "_300b.csv", "id", "600").run();
        List<Path> entries = story.files("lake/bronze/t/_delta_log", "json");
        assertThat(Files.size(entries.get(1))).isLessThan(Files.size(entries.get(0)) / 3);

        try (Varve fresh = Varve.open(story.root())) {
            assertThat(fresh.run(RunRequest.all()).isIdle()).isTrue();
            assertThat(fresh.lineage("bronze.t", D23).files()).hasSize(601);
        }

        story.source("t", "delivery: delta, key: id, exclude: ['*_?[0-9].csv', '*_???.csv']")
                .run();
        assertThat(story.count("bronze.t")).isEqualTo(11);
        TableFolder folder = new TableFolder(new LocalStorage(story.root().resolve("lake")), "bronze/t");
        assertThat(new DeltaTable(TableName.parse("bronze.t"), folder, new SnapshotCache(), false)
                        .read(OptionalLong.empty())
                        .domains()
                        .keySet())
                .noneMatch(domain -> domain.startsWith("varve.files."));
    }

    @Test
    void aLargerTableGetsItsCheckpointsFurtherApart() {
        story.rows("create table t partitioned by (p) as select i as p, 1 as n from range(70) t(i)");
        IntStream.rangeClosed(1, 40).forEach(n -> story.rows("insert into t values (0, %d)".formatted(n)));

        assertThat(story.files("lake/default/t/_delta_log", "parquet"))
                .map(file -> file.getFileName().toString().substring(18, 20))
                .containsExactly("10", "20", "40");
    }
}
