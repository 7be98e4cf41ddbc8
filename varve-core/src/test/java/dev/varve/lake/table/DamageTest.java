package dev.varve.lake.table;

import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.VarveException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever goes wrong in one table fails that table. */
class DamageTest {
    @RegisterExtension
    final Story story = new Story();

    @BeforeEach
    void build() {
        story.source("t", "")
                .source("other", "")
                .model("m", "kind: snapshot; change_feed: true", "from bronze.t")
                .model("far", "kind: snapshot", "from m");
        story.deliverDays("t", 0, 2).deliverDays("other", 0, 1).run();
    }

    private List<RunReport.Failed> standingFailures() {
        return story.varve().status().tables().stream()
                .flatMap(table -> table.failed().stream())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"(?s).{40}$", "[^\n]*\n$", "(?s).+"})
    void aLogEntryThatIsCutOffFailsItsTableAloneUntilItIsRemoved(String lost) throws IOException {
        story.deliverDays("t", 2, 3).run();
        Path entry = story.files("lake/default/m/_delta_log", "json").get(1);
        Files.writeString(entry, Files.readString(entry).replaceFirst(lost, ""));

        RunReport report = story.deliverDays("other", 1, 2).varve().run(RunRequest.all());

        assertThat(report.loaded()).hasSize(1);
        assertThat(report.failed()).singleElement().asString().contains("table=m", "delete the damaged entry");
        assertThat(report.blocked()).extracting(RunReport.Blocked::table).containsExactly("far");
        assertThat(standingFailures()).singleElement().asString().contains("table=m,");
        assertThat(story.varve().plan(RunRequest.all()).failed()).hasSize(1);
        Files.delete(entry);
        story.run();
        assertThat(story.count("far")).isEqualTo(3);
    }

    @Test
    void statusNoticesAMissingOrShortFileAndItsAdviceRepairsIt() throws IOException {
        List<Path> files = story.files("lake/default/m", "parquet");
        Files.delete(files.get(0));
        Files.writeString(files.get(1), "PAR1");

        assertThat(standingFailures())
                .singleElement()
                .asString()
                .contains("1 more file", "varve run m --from %s --to %s --force".formatted(day(0), day(1)));
        story.run(RunRequest.select("m").from(day(0)).to(day(1)).force());
        assertThat(standingFailures()).isEmpty();
    }

    @Test
    void aReaderThatMeetsAMissingFileIsBlockedAndTheInputHasFailed() throws IOException {
        Files.delete(story.files("lake/default/m", "parquet").get(0));

        RunReport report =
                story.model("far", "kind: snapshot", "select v from m").varve().run(RunRequest.all());

        assertThat(report.failed()).singleElement().asString().contains("table=m", "is missing", "--force");
        assertThat(report.blocked())
                .extracting(RunReport.Blocked::table, RunReport.Blocked::slice)
                .containsExactly(tuple("far", day(0)));
    }

    @Test
    void aTimeInTheYear52446FailsOnlyTheModelThatGoesByIt() {
        story.model("times", "", "select to_timestamp(1592870400000) as ts from bronze.t")
                .model("daily", "kind: interval; read: {times: {by: ts}}", "select count(*) as n from times");

        assertThat(story.failure())
                .startsWith("daily")
                .contains("52446", "milliseconds")
                .doesNotContain("\n");
        assertThat(standingFailures()).extracting(RunReport.Failed::table).containsExactly("daily");
    }

    @Test
    void aLandingFileThatCannotBeLookedAtIsNotTakenForAbsent() throws IOException {
        Path loop = story.root().resolve("landing/t_" + day(5) + ".csv");
        Files.createSymbolicLink(loop, loop);

        assertThat(story.failure()).startsWith("bronze.t").contains("Cannot read landing/t_" + day(5));
    }

    @Test
    void aNoteOfFailuresThatCannotBeReadIsNotTakenForNone() throws IOException {
        Path note = story.root().resolve("lake/_varve/failures.json");
        Files.deleteIfExists(note);
        Files.createSymbolicLink(note, note);

        assertThatThrownBy(story.varve()::status)
                .isInstanceOf(VarveException.class)
                .hasMessageContaining("failures.json");
    }
}
