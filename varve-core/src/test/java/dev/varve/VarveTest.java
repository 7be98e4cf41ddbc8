package dev.varve;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The calls by which a long-lived program, such as the server, looks at a project and its lake. */
class VarveTest {
    @RegisterExtension
    final Story story = new Story().hr();

    @Test
    void aProjectKnowsItsGraphAndRefusesAWrongRequestWithoutRunning() {
        ProjectInfo project = story.varve().project();
        assertThat(project.inputs("silver.staff")).containsExactly("bronze.departments", "bronze.employees");
        assertThat(project.select(List.of("bronze.employees+"))).containsExactly("bronze.employees", "silver.staff");
        assertThatThrownBy(() -> project.check(RunRequest.select("silver.stuff")))
                .isInstanceOf(InvalidRequestException.class);
        assertThat(story.lakeFiles()).isEmpty();
    }

    @Test
    void aCallerCanKeepToAProjectThatAnEditHasSinceBroken() {
        Varve fixed = story.varve().keepingTo(story.varve().project());
        String fingerprint = story.varve().projectFingerprint();
        story.model("silver.staff", "kind: snapshto", "select 1");
        assertThat(story.varve().projectFingerprint()).isNotEqualTo(fingerprint);
        assertThatThrownBy(story.varve()::project).isInstanceOf(InvalidRequestException.class);
        assertThat(Story.built(fixed.run(RunRequest.all()), "silver.staff")).containsExactly(D23, D24, D25);
    }

    @Test
    void slicesShowTheirRowsAndWhereTheyFellBack() {
        story.run();
        assertThat(story.varve().slices("silver.staff"))
                .map(slice -> slice.slice() + " " + slice.rows() + " " + slice.fellBack())
                .containsExactly(D23 + " 2 false", D24 + " 3 false", D25 + " 3 true");
    }

    @Test
    void theLogGivesEachVersionsFilesAndNoFileOutsideTheTable() throws IOException {
        story.run();
        story.deliver("employees", D23, "id,code", "1,HR").run();
        DeltaLog log = story.varve().log("bronze.employees");
        DeltaLog.Entry correction = log.entry(log.latestVersion());
        assertThat(correction.removed())
                .singleElement()
                .extracting(DeltaLog.File::path)
                .isIn(log.version(0).files().stream().map(DeltaLog.File::path).toList());
        assertThat(correction.added())
                .singleElement()
                .extracting(DeltaLog.File::partition)
                .isEqualTo(Map.of("_slice", D23));
        log.read(
                correction.added().get(0).path(),
                file -> assertThat(file).hasSize(correction.added().get(0).size()));
        assertThatThrownBy(() -> log.read("../../../varve.yaml", file -> {}))
                .isInstanceOf(InvalidRequestException.class);
    }

    @Test
    void theGivenClockDatesUndatedFilesRowsAndCommits() {
        Instant then = Instant.parse("2020-06-24T08:00:00Z");
        story.source("export", "files: landing/export.csv").land("export.csv", "id", "1");
        try (Varve varve = Varve.open(story.root(), Map.of(), Clock.fixed(then, ZoneOffset.UTC))) {
            varve.run(RunRequest.select("bronze.export"));
            assertThat(varve.history("bronze.export").get(0).timestamp()).isEqualTo(then);
        }
        assertThat(story.rows("select _slice, _inserted_at from bronze.export")).containsExactly(D24 + " " + then);
    }
}
