package dev.varve.lake.table;

import static dev.varve.Story.D23;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Story;
import dev.varve.Verification;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A lake of format 2, as its release left it. Never write it anew: a change that fails here needs a migration. */
class PagedLakeTest {
    @RegisterExtension
    final Story story = new Story();

    @BeforeEach
    void copy() throws IOException {
        FileUtils.copyDirectory(
                Path.of("src/test/lakes/format-2").toFile(), story.root().toFile());
    }

    @Test
    void itOpensWholeAndNothingIsRebuilt() {
        assertThat(story.runOn(D25)).matches(RunReport::isIdle, "idle");
        assertThat(story.rows("select sum(clicks) from daily"))
                .containsExactly(String.valueOf(story.count("bronze.clicks")));
        assertThat(story.count("bronze.clicks")).isGreaterThan(256);
        assertThat(story.rows(SqlRequest.of("select count(*) from staff").at("june")))
                .containsExactly("6");
        assertThat(story.varve().environments().diff("dev", List.of()).tables())
                .singleElement()
                .asString()
                .contains("daily");
        assertThat(story.varve().publish(List.of()).failed()).isEmpty();
    }

    @Test
    void aViewIsRefusedAtAMomentOfWhichTheLakeHasNoDefinitions() {
        story.runOn(D25);

        assertThatThrownBy(() -> story.rows(SqlRequest.of("from board").at("june")))
                .hasMessageContaining("board");
    }

    @Test
    void verifyFindsWhatTheReleaseGotWrongAndForceMendsIt() {
        assertThat(story.varve().verify(List.of()).differences())
                .extracting(Verification.Difference::table)
                .containsOnly("takings", "payers");

        story.run(RunRequest.select("takings", "payers").force().date(LocalDate.parse(D25)));
        assertThat(story.rows("select amount from payers")).containsExactly("105");
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
    }

    @Test
    void itGoesOnFromWhereItWas() throws IOException {
        // Some of its files have the same bytes, so the changelog asks for this setting.
        story.write(
                "varve.yaml",
                Files.readString(story.root().resolve("varve.yaml")).replace("/*.csv\",", "/*.csv\", pick: all,"));
        assertThat(story.runOn(D25)).matches(RunReport::isIdle, "idle");
        long clicks = story.count("bronze.clicks");
        story.land("clicks/" + D23 + "/late.csv", "ts", D23 + "T09:00:00Z")
                .deliver("people", D26, "id,team", "1,HR")
                .land("stock.csv", "item,units", "kettle,3")
                .runOn(D26);

        assertThat(story.rows("select sum(clicks) from daily")).containsExactly(String.valueOf(clicks + 1));
        assertThat(story.rows("select teams from teams")).containsExactly("HR");
        assertThat(story.count("bronze.stock")).isEqualTo(2);
    }
}
