package dev.varve.server;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.varve.Story;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PeriodPageTest {
    @RegisterExtension
    final Story story = new Story()
            .set("calendar", "{year_starts: april}")
            .source(
                    "sales",
                    "delivery: events, event_time: day, every: day, except: [2020-06-26, 2020-06-27, 2020-06-28, 2020-06-29, 2020-06-30]")
            .deliver("sales", D23, "day,amount", D23 + ",10")
            .deliver("sales", D25, "day,amount", D25 + ",20")
            .model(
                    "quarters",
                    "kind: interval; grain: quarter; start: 2020-Q1",
                    "select sum(amount) as total from bronze.sales");

    @Test
    void aPeriodIsClosedAndReopenedOverHttp() {
        story.runOn("2020-07-02");
        try (Served server = new Served(story)) {
            Served.Answer refusal = server.post("/api/close", "{`period`: `2020-Q1`}");
            assertThat(refusal.status()).isEqualTo(422);
            assertThat(refusal.text()).contains("missing its delivery for " + D24);
            assertThat(server.post("/api/close", "{`periods`: `2020-Q1`}").status())
                    .isEqualTo(400);

            assertThat(server.post("/api/close", "{`period`: `2020-Q1`, `allow_missing`: true}")
                            .json()
                            .path("tag")
                            .asText())
                    .isEqualTo("close-2020-Q1");
            story.deliver("sales", D24, "day,amount", D24 + ",5").run();
            assertThat(server.get("/api/tables").text()).contains("\"pending\":[\"2020-Q1\"]");

            assertThat(server.post("/api/reopen", "{`period`: `2020-Q1`}")
                            .json()
                            .path("tables"))
                    .hasToString("{\"quarters\":[\"2020-Q1\"]}");
        }
    }

    @Test
    @Tag("slow")
    void thePageClosesAQuarterShowsWhatIsPendingAndReopensIt() {
        story.runOn("2020-07-02");
        try (Visit visit = new Visit(story)) {
            visit.open("/tables/bronze.sales");
            PlaywrightAssertions.assertThat(visit.at(".calendar .missing")).containsText(D24);

            visit.follow("Periods");
            visit.page.getByLabel("Period").fill("2020-Q1");
            visit.press("Close");
            PlaywrightAssertions.assertThat(visit.at(".notice.failed")).containsText("missing its delivery for " + D24);
            visit.page.getByLabel("Allow missing").check();
            visit.press("Close");
            PlaywrightAssertions.assertThat(visit.at(".notice.closed")).containsText("tagged as close-2020-Q1");

            story.deliver("sales", D24, "day,amount", D24 + ",5").run();
            visit.open("/tables/quarters");
            PlaywrightAssertions.assertThat(visit.at(".calendar .pending"))
                    .containsText("2020-Q1 (2020-04-01 to 2020-06-30)");
            visit.at(".calendar .pending").click();
            PlaywrightAssertions.assertThat(visit.at("#own-rows")).containsText("30");
            visit.follow("What would a reopen change?");
            PlaywrightAssertions.assertThat(visit.at(".waterfall .step .number"))
                    .hasText(new String[] {"30", "+5", "35"});

            visit.open("/periods?period=2020-Q1");
            visit.press("Reopen");
            PlaywrightAssertions.assertThat(visit.at("#periods")).containsText("Nothing is closed");
        }
    }
}
