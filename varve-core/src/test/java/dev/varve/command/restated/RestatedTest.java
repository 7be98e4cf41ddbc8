package dev.varve.command.restated;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.InvalidRequestException;
import dev.varve.PublishReport;
import dev.varve.Restatement;
import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestatedTest {
    @RegisterExtension
    final Story story = new Story().hr().set("publish", "{out: {files: 'out/{date}.csv', tables: [silver.staff]}}");

    private void reportAndCorrect() {
        story.run();
        story.varve().publish(List.of());
        story.varve().upkeep().tag("sent");
        story.deliver("employees", D23, "id,code", "1,IT", "3,IT")
                .deliver("employees", D24, "id,code", "3,HR", "2,IT", "1,IT")
                .deliver("employees", "2020-06-26", "id,code", "1,HR")
                .run();
    }

    @Test
    void onlySlicesThatHoldOtherValuesAreListedWithTheirCopies() {
        reportAndCorrect();

        Restatement restated = story.varve().restated("sent", List.of());

        assertThat(restated.slices())
                .containsExactly(
                        new Restatement.RestatedSlice("bronze.employees", D23, 1L, 1L, 1L, true),
                        new Restatement.RestatedSlice("silver.staff", D23, 1L, 1L, 1L, true));
        assertThat(restated.copies())
                .containsExactly(new Restatement.Copy("out", "silver.staff", D23, "out/" + D23 + ".csv", true));
        assertThat(story.varve().restated("sent", List.of("bronze.departments")).slices())
                .isEmpty();
        assertThat(story.varve().diff("silver.staff", "sent", "latest", D23).changed())
                .isEqualTo(1);
        assertThat(story.varve().diff("silver.staff", "sent", "latest", D25).rows())
                .isEmpty();
    }

    @Test
    void aDryRunSaysWhatThePublishDoesAndWritesNothing() {
        reportAndCorrect();

        PublishReport foreseen = story.varve().planPublish(List.of(), false);

        assertThat(foreseen.published())
                .extracting(PublishReport.Sent::slice, PublishReport.Sent::replaces)
                .contains(tuple(D23, true), tuple("2020-06-26", false));
        assertThat(story.files("out", "csv")).hasSize(3);
        assertThat(story.root().resolve("out/" + D23 + ".csv")).content().contains("Personnel");
        assertThat(story.varve().publish(List.of())).isEqualTo(foreseen);
        assertThat(story.varve().restated("sent", List.of()).copies()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"2020-06-25", "2999-01-01"})
    void aTimeThatTheLakeHasNotSeenIsRefused(String since) {
        reportAndCorrect();

        assertThatThrownBy(() -> story.varve().restated(since, List.of())).isInstanceOf(InvalidRequestException.class);
    }

    @Test
    void aCopyWhoseSliceHasGoneStaleIsToldOf() {
        story.run();
        story.varve().publish(List.of());
        story.deliver("employees", D23, "id,code", "1,IT").run("bronze.*");

        assertThat(story.varve().publish(List.of()).warnings())
                .singleElement()
                .asString()
                .contains("silver.staff " + D23, "stale");
    }

    @Test
    void aCorrectionThatIsTakenBackRestatesNothing() {
        reportAndCorrect();
        story.deliver("employees", D23, "id,code", "1,HR", "2,IT").run();

        assertThat(story.varve().restated("sent", List.of()).slices()).isEmpty();
    }
}
