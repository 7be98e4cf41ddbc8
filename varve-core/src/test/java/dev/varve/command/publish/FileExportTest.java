package dev.varve.command.publish;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.LoadMode;
import dev.varve.PublishReport;
import dev.varve.Story;
import dev.varve.Upkeep;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileExportTest {
    @RegisterExtension
    final Story story = new Story()
            .source("people", "key: id")
            .deliver("people", D23, "id,name", "1,Ann", "2,secret")
            .deliver("people", D24, "id,name", "1,Ann")
            .model("gold.names", "kind: snapshot", "select id, name from bronze.people")
            .model("gold.total", "kind: table", "select count(*) as n from bronze.people");

    private void target(String files, String tables) {
        story.set("publish", "{out: {files: '%s', tables: [%s]}}".formatted(files, tables));
    }

    private List<String> publish() {
        PublishReport report = story.varve().publish(List.of());
        assertThat(report.failed()).isEmpty();
        return report.published().stream().map(PublishReport.Sent::copy).toList();
    }

    @Test
    void eachChangedSliceIsOneFileAndNoneIsRemoved() {
        target("out/{date:yyyy/MM}/{table}_{date}.csv", "gold.names");
        story.run();
        assertThat(publish())
                .containsExactly("out/2020/06/gold.names_" + D23 + ".csv", "out/2020/06/gold.names_" + D24 + ".csv");
        assertThat(publish()).isEmpty();

        story.deliver("people", D24, "id,name", "1,\"Ann, B.\"").run();
        assertThat(publish()).hasSize(1);
        assertThat(story.root().resolve("out/2020/06/gold.names_" + D24 + ".csv"))
                .hasContent("id,name\n1,\"Ann, B.\"");

        story.source("people", "key: id, exclude: ['*24.csv']").run();
        assertThat(story.varve().publish(List.of()).warnings())
                .singleElement()
                .asString()
                .contains("gold.names_" + D24);
        assertThat(story.varve().publish(List.of()).warnings()).isEmpty();
        assertThat(story.files("out", "csv")).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"csv", "json", "parquet", "xlsx"})
    void everyFormatLoadsBackWithoutSystemColumns(String format) {
        target("out/{date}." + format, "gold.names");
        story.run();
        publish();
        story.varve().load("back", List.of(story.root().resolve("out/" + D23 + "." + format)), LoadMode.APPEND);
        assertThat(story.columns("back")).containsExactly("id long", "name string");
        assertThat(story.rows("select id, name from back order by id")).containsExactly("1 Ann", "2 secret");
        story.delete("lake/_varve/exported");
        assertThat(story.varve().publishAll(List.of()).published()).hasSize(2);
    }

    @Test
    void someoneElsesFileIsLeftAloneAndAFailureLeavesTheOldFileWhole() {
        target("total.xlsx", "gold.total");
        story.run();
        Path file = story.write("total.xlsx", "my own work");
        assertThat(story.varve().publish(List.of()).failed())
                .singleElement()
                .asString()
                .contains("publish --force");
        assertThat(file).hasContent("my own work");

        assertThat(story.varve().publishAll(List.of()).failed()).isEmpty();
        long size = file.toFile().length();
        story.model("gold.total", "kind: table", "select repeat('x', 40000) as n")
                .run();
        for (int i = 0; i < 2; i++) {
            assertThat(story.varve().publish(List.of()).failed())
                    .singleElement()
                    .asString()
                    .contains("A cell holds 32,767 characters");
        }
        assertThat(file).hasSize(size);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "out/all.csv | gold.names | Put {date} into the name",
                "out/{date:yyyyMM}.csv | gold.names | a slice for each day",
                "out/{date:yyyymmdd}.csv | gold.names | The month is MM",
                "out/{date}.csv | gold.total | has no slices",
                "out/{date}.csv | gold.names, bronze.people | Put {table} into the name",
                "out/{day}.csv | gold.names | must be a plain path",
                "out/{date}.xls | gold.names | must end in",
                "lake/gold/{date}.parquet | gold.names | cannot lie in the lake",
                "./landing/people_{date}.csv | gold.names | would be taken for deliveries of bronze.people",
                "out\\{date}.csv | gold.names | forward slashes",
                "out/{date}.csv | gold.name | Did you mean gold.names"
            })
    void aTargetThatWouldLoseFilesIsRefused(String files, String tables, String message) {
        target(files, tables);
        assertThatThrownBy(this::publish)
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(message);
    }

    @Test
    void eraseListsTheFilesThatStillHoldTheValueAlsoOfAnOldTarget() {
        target("old/{date}.csv", "gold.names");
        story.run();
        publish();
        target("new/{date}.json", "gold.names");
        publish();

        assertThat(story.varve()
                        .upkeep()
                        .erase("bronze.people", "name", "secret", Upkeep.Mode.DRY_RUN)
                        .exportedFiles())
                .hasSize(4);
        assertThat(story.varve()
                        .upkeep()
                        .erase("bronze.people", "name", "secret", Upkeep.Mode.CARRY_OUT)
                        .exportedFiles())
                .containsExactly("new/" + D23 + ".json", "old/" + D23 + ".csv");
        assertThat(publish()).containsExactly("new/" + D23 + ".json");
        assertThat(story.root().resolve("new/" + D23 + ".json")).content().doesNotContain("secret");
    }
}
