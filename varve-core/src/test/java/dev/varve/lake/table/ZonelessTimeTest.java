package dev.varve.lake.table;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.QueryResult;
import dev.varve.RunRequest;
import dev.varve.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A declared {@code timestamp_ntz} is stored as one, and never shifted. */
class ZonelessTimeTest {
    @RegisterExtension
    final Story story = new Story();

    /** The clocks of Berlin skip this time. */
    private static final String SKIPPED = "2024-03-31T02:30";

    private static final String DECLARED = "columns: {ts: timestamp_ntz}";

    @BeforeEach
    void inBerlin() {
        story.timezone("Europe/Berlin");
    }

    private String firstEntry(String folder) throws IOException {
        return Files.readString(
                story.files("lake/" + folder + "/_delta_log", "json").get(0));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1500})
    void itKeepsItsDigitsAndOnlyItsTableNeedsANewerReader(int rows) throws IOException {
        String[] lines = Stream.concat(
                        Stream.of("ts"), Stream.generate(() -> SKIPPED).limit(rows))
                .toArray(String[]::new);
        story.source("t", DECLARED)
                .model("m", "", "select hour(ts) as h, ts from bronze.t")
                .deliver("t", D23, lines)
                .run();

        assertThat(story.columns("bronze.t")).containsExactly("ts timestamp_ntz");
        assertThat(story.rows("select distinct ts, h from bronze.t, (select h from m limit 1)"))
                .containsExactly(SKIPPED + " 2");
        assertThat(firstEntry("bronze/t"))
                .contains("\"minReaderVersion\":3", "\"readerFeatures\":[\"timestampNtz\"]", SKIPPED + ":00.000\\");
        assertThat(firstEntry("default/m")).contains("\"minReaderVersion\":1");
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1500})
    void soDoesOneFromParquet(int rows) {
        story.rows("create table t (ts timestamp_ntz)");
        story.rows("insert into t select timestamp '%s:00' from range(%s)".formatted(SKIPPED, rows));
        story.write("landing/t_" + D23 + ".parquet", "");
        try (QueryResult result = story.varve().sql("select ts, ts as other from t")) {
            result.writeParquet(story.root().resolve("landing/t_" + D23 + ".parquet"));
        }

        story.source("t", DECLARED).run();

        assertThat(story.columns("bronze.t")).containsExactly("ts timestamp_ntz", "other timestamp");
        assertThat(story.rows("select distinct ts from bronze.t")).containsExactly(SKIPPED);
    }

    @Test
    void aTimeThatNamesAZoneIsABadRow() {
        assertThat(story.source("t", DECLARED)
                        .deliver("t", D23, "ts", "2024-01-01T10:00:00+05:00")
                        .failure())
                .contains("names a zone");
    }

    @Test
    void itServesAsTheTimeOfEventsAcrossACheckpoint() {
        story.source("t", "delivery: events, event_time: ts, " + DECLARED)
                .model("m", "kind: interval", "select count(*) as n from bronze.t");
        for (int number = 0; number < 11; number++) {
            story.deliver("t", day(number), "ts", day(0) + " 23:30:00").run("bronze.t");
        }
        story.delete("lake/bronze/t/_varve.cache");

        assertThat(story.warnings()).isEmpty();
        assertThat(story.files("lake/bronze/t/_delta_log", "parquet")).hasSize(1);
        assertThat(story.rows("select _slice, n from m")).containsExactly(day(0) + " 11");
    }

    @Test
    void aFreeTableTakesStatementsAndPartitions() {
        story.rows("create table t (id long, ts timestamp_ntz) partitioned by (ts)");
        story.rows("insert into t values (1, timestamp '2024-03-31 01:30:00')");
        story.rows("update t set ts = ts + interval 1 hour");

        assertThat(story.rows("from t where ts > '2024-03-31 02:00:00'")).containsExactly("1 " + SKIPPED);
    }

    @Test
    void aColumnThatAnOlderVarveStoredAsAnInstantStaysOneUntilForced() throws IOException {
        story.source("t", "columns: {ts: timestamp}")
                .deliver("t", D23, "ts", "2024-01-01 12:00:00")
                .run();
        Path entry = story.files("lake/bronze/t/_delta_log", "json").get(0);
        Files.writeString(entry, Files.readString(entry).replaceFirst(".*varve\\.settings.*\n", ""));

        assertThat(story.source("t", DECLARED).run().isIdle()).isTrue();
        assertThat(story.deliver("t", D24, "ts", "2024-01-02 12:00:00").run().loaded())
                .hasSize(1);
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.columns("bronze.t")).containsExactly("ts timestamp");
        story.delete("landing/t_" + D23 + ".csv");
        story.run(RunRequest.all().force().keepStored());
        assertThat(story.rows("select ts from bronze.t order by 1"))
                .containsExactly("2024-01-01T12:00", "2024-01-02T12:00");
    }

    @Test
    void declaringItLaterLoadsTheFilesAgain() {
        story.source("t", "columns: {ts: timestamp}")
                .deliver("t", D23, "ts", SKIPPED)
                .run();

        story.source("t", DECLARED).run();

        assertThat(story.rows("select ts from bronze.t")).containsExactly(SKIPPED);
    }
}
