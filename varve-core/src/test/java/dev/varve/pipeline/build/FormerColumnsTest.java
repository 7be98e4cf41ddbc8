package dev.varve.pipeline.build;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FormerColumnsTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void aWasThatNamesNothingFailsWhereAFrozenSliceWouldLoseItsColumn() {
        String frozen = "kind: snapshot; freeze_after: 1d; columns: ";
        story.source("t", "")
                .model("m", frozen + "{}", "select v as amount from bronze.t")
                .deliverDays("t", 0, 3)
                .run();

        assertThat(story.model("m", frozen + "{eur: {was: amuont}}", "select v as eur from bronze.t")
                        .failure())
                .contains("amuont", "amount");
        story.model("m", frozen + "{eur: {was: amount}}", "select v as eur from bronze.t")
                .run();
        assertThat(story.rows("select sum(eur) from m")).containsExactly("3");
    }
}
