package dev.varve.lake.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.Varve;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaChangeTest {
    @RegisterExtension
    final Story story = new Story();

    private static final String FROZEN = "kind: snapshot; freeze_after: 1d";

    @ParameterizedTest
    @ValueSource(strings = {"null::bigint", "null::bigint[]"})
    void aColumnThatComesBackInAnotherTypeIsInNoOldFile(String nothing) {
        story.source("t", "")
                .model("m", FROZEN, "select id, " + nothing + " as x from bronze.t")
                .deliverDays("t", 0, 2)
                .run();
        story.model("m", FROZEN, "select id from bronze.t").run();

        story.model("m", FROZEN, "select id, 'text' as x from bronze.t").run();
        story.varve().upkeep().vacuum("m", Duration.ZERO, Upkeep.Mode.CARRY_OUT);

        assertThat(story.rows(
                        "select distinct type from parquet_schema('%s/lake/default/m/*/*.parquet') where name = 'x'"
                                .formatted(story.root())))
                .containsExactly("BYTE_ARRAY");
        assertThat(story.rows("select x from m order by _slice")).containsExactly("null", "text");
    }

    @Test
    void aRemovedColumnStaysWhileAFileWithoutStatisticsHasValuesInIt() throws IOException {
        story.source("t", "")
                .model("m", FROZEN, "select id, [v] as x from bronze.t")
                .deliverDays("t", 0, 2)
                .run();
        Path entry = story.files("lake/default/m/_delta_log", "json").get(0);
        Files.writeString(entry, Files.readString(entry).replace("\\\"x\\\":0,", ""));

        story.model("m", FROZEN, "select id from bronze.t").run();

        assertThat(story.rows("select x from m order by _slice")).containsExactly("[0]", "null");
    }

    @Test
    void whatAnotherToolHasNotedSurvivesAChangeOfColumnsAndACheckpoint() throws IOException {
        story.source("t", "")
                .model("m", "", "select id, {a: v} as s from bronze.t")
                .deliverDays("t", 0, 1)
                .run();
        Path entry = story.files("lake/default/m/_delta_log", "json").get(0);
        Files.writeString(
                entry,
                Files.readString(entry)
                        .replace("{\"metaData\":{", "{\"metaData\":{\"name\":\"badges\",")
                        .replace("\\\"metadata\\\":{}", "\\\"metadata\\\":{\\\"comment\\\":\\\"theirs\\\"}"));
        for (int number = 1; number < 11; number++) {
            story.deliverDays("t", number, number + 1).run();
        }

        story.model("m", "", "select id::double as id, {a: v, b: 1} as s, 1 as more from bronze.t");
        try (Varve another = Varve.open(story.root())) {
            another.run(RunRequest.all());
        }

        String last = Files.readString(
                story.files("lake/default/m/_delta_log", "json").get(11));
        assertThat(last).contains("\"name\":\"badges\"", "more");
        assertThat(last.split("theirs", -1))
                .as("on id, s, s.a and _inserted_at")
                .hasSize(5);
    }
}
