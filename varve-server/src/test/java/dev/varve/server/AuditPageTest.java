package dev.varve.server;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.varve.Story.D23;
import static dev.varve.server.Visit.MARKUP;

import com.microsoft.playwright.Locator;
import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class AuditPageTest {
    private static final String TOTAL = "select sum(amount) as revenue from bronze.sales";

    @RegisterExtension
    final Story story = new Story()
            .source("sales", "key: id")
            .deliver("sales", D23, "id,note,amount", "1,plain,1000", "2,plain,20")
            .model("total", "kind: snapshot", TOTAL)
            .set("publish", "{out: {files: 'out/{date}.csv', tables: [total]}}");

    /** The runs are not the server's, as those of the command line are not. */
    private void restate() {
        story.run();
        story.varve().publish(List.of());
        story.varve().upkeep().tag("pack");
        story.deliver("sales", D23, "id,note,amount", "1," + MARKUP + ",1500", "2,plain,20")
                .model("total", "kind: snapshot", TOTAL + " where id = 1")
                .run();
    }

    @Test
    void aSliceShowsItsRowsItsVersionsAndAWaterfallWhoseBarsOpen() {
        restate();
        try (Visit visit = new Visit(story)) {
            visit.open("/tables/total/slices/" + D23);

            Locator steps = visit.at(".waterfall .step");
            assertThat(steps.locator(".name")).hasText(new String[] {
                "at v0", "corrected landing/sales_" + D23 + ".csv", "edited models/total.sql", "now"
            });
            assertThat(steps.locator(".number")).hasText(new String[] {"1,020", "+500", "-20", "1,500"});
            steps.nth(1).click();
            assertThat(visit.at("details[open] table")).containsText(MARKUP);
            steps.nth(2).click();
            assertThat(visit.at("details[open] pre ins")).hasText("+" + TOTAL + " where id = 1");
            assertThat(visit.at("main img, main b")).hasCount(0);
            assertThat(visit.at("#own-rows")).containsText("1500");
            assertThat(visit.at("#why")).containsText("its query changed, bronze.sales changed");

            visit.follow("v0");
            assertThat(visit.at("#own-rows")).containsText("1020");
        }
    }

    @Test
    void aTagListsWhatIsRestatedAndLeadsToItsReason() {
        restate();
        try (Visit visit = new Visit(story)) {
            visit.follow("Tags");
            visit.follow("pack");
            assertThat(visit.at("main")).containsText("out/" + D23 + ".csv");

            visit.follow("Why?");
            assertThat(visit.at(".waterfall .step").first()).containsText("at pack");
            visit.page.getByLabel("Measure").fill("max(amount) - min(amount)");
            visit.press("Explain");
            assertThat(visit.at(".waterfall .number").filter(new Locator.FilterOptions().setVisible(true)))
                    .hasText(new String[] {"980", "+500", "1,480"});
            visit.page.getByLabel("Measure").fill("amount");
            visit.press("Explain");
            assertThat(visit.at(".notice.failed")).containsText("takes an aggregate");
        }
    }
}
