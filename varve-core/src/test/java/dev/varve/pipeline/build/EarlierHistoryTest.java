package dev.varve.pipeline.build;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.WhyRequest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EarlierHistoryTest {
    private static final String HISTORY =
            "kind: scd2; key: id; history: {from: bronze.old, valid_from: since, valid_to: until}";
    private static final String ALL = "select id, tier, _valid_from, _valid_to from tiers order by id, _valid_from";

    @RegisterExtension
    final Story story = new Story()
            .source("t", "key: id")
            .source("old", "files: landing/old.csv, delivery: static")
            .deliver("t", D24, "id,tier", "1,plus", "2,plus")
            .model("tiers", HISTORY, "select id, tier from bronze.t");

    private Story old(String... rows) {
        return story.land("old.csv", "id,tier,since,until,more", String.join("\n", rows));
    }

    private Story usual() {
        return old(
                "1,basic,2020-01-01 09:00:00,2020-03-01 08:00:00,x",
                "1,trial,2020-03-01 08:00:00,2020-03-01 17:00:00,x",
                "1,plus,2020-03-01 17:00:00,,x",
                "2,basic,2020-02-01 00:00:00,2020-07-01 00:00:00,x",
                "2,late,2020-07-01 00:00:00,,x",
                "3,gone,2020-02-01 00:00:00,,x");
    }

    @Test
    void itHoldsTheTimeBeforeTheFirstSliceThroughLaterRuns() {
        usual().run();
        story.deliver("t", D25, "id,tier", "1,plus", "2,gold").run();
        story.deliver("t", D26, "id,tier", "1,plus", "2,gold").run();
        assertThat(story.rows(ALL))
                .containsExactly(
                        "1 basic 2020-01-01 2020-03-01",
                        "1 plus 2020-03-01 null",
                        "2 basic 2020-02-01 2020-06-24",
                        "2 plus 2020-06-24 2020-06-25",
                        "2 gold 2020-06-25 null",
                        "3 gone 2020-02-01 2020-06-24");
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();

        story.deliver("t", D23, "id,tier", "1,plus", "2,plus").run();
        assertThat(story.rows(ALL))
                .contains(
                        "2 basic 2020-02-01 2020-06-23", "2 plus 2020-06-23 2020-06-25", "3 gone 2020-02-01 2020-06-23")
                .hasSize(6);
        story.model("tiers", HISTORY + "; start: " + D25, "select id, tier from bronze.t")
                .run();
        assertThat(story.rows(ALL))
                .contains("2 basic 2020-02-01 2020-06-25", "1 plus 2020-03-01 null")
                .hasSize(5);
    }

    @Test
    void itFollowsACorrectionAndTheSetting() {
        usual().run();
        old("1,free,2020-01-01 09:00:00,,x").run();
        assertThat(story.rows(ALL))
                .containsExactly("1 free 2020-01-01 2020-06-24", "1 plus 2020-06-24 null", "2 plus 2020-06-24 null");
        story.model("tiers", "kind: scd2; key: id", "select id, tier from bronze.t")
                .run();
        assertThat(story.count("tiers")).isEqualTo(2);
    }

    @Test
    void anEraseReachesItAndWhyLeavesNothingUnexplained() {
        usual().deliver("t", D25, "id,tier", "1,plus", "2,plus").run();
        story.varve().upkeep().tag("then");
        story.deliver("t", D24, "id,tier", "1,plus", "2,plus", "4,new")
                .deliver("t", D25, "id,tier", "1,plus", "2,plus", "5,new")
                .run();
        assertThat(story.varve().why(WhyRequest.of("tiers").since("then")).figures())
                .isNotEmpty()
                .allSatisfy(figure -> assertThat(figure.unexplained()).isZero());

        story.varve().upkeep().erase("bronze.old", "tier", "gone", Upkeep.Mode.CARRY_OUT);
        assertThat(story.rows("select distinct tier from tiers order by 1")).containsExactly("basic", "new", "plus");
        story.varve().upkeep().erase("bronze.t", "id", "4", Upkeep.Mode.CARRY_OUT);
        assertThat(story.rows(ALL)).contains("1 basic 2020-01-01 2020-03-01").hasSize(5);
    }

    @Test
    void aHistoryThatContradictsItselfOrLacksAColumnIsRefused() {
        assertThat(old("1,a,2020-01-01,2020-03-01,x", "1,b,2020-02-01,,x").failure())
                .contains("two rows of one key for the same time");
        assertThat(old("1,a,2020-01-01,2019-03-01,x").failure()).contains("ends before it does");
        story.model("tiers", HISTORY, "select id, tier as level from bronze.t");
        assertThat(usual().failure()).contains("the earlier history has no column level");
        story.model("tiers", HISTORY.replace("bronze.old", "bronze.t"), "select id, tier from bronze.t");
        assertThatThrownBy(story::requireNoMistake).hasMessageContaining("delivery: static");
    }
}
