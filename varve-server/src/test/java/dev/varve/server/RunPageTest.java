package dev.varve.server;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;

import dev.varve.Servers;
import dev.varve.Story;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.storage.LocalStorage;
import dev.varve.lake.storage.Storage;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class RunPageTest {
    @RegisterExtension
    final Story story = new Story().hr();

    @Test
    void aDoubleClickQueuesOneRunOfARangeWhichCanBeCancelled() {
        try (Visit visit = new Visit(story)) {
            try (Storage.Lease lease = new LocalStorage(story.root().resolve("lake")).lease(Waiting.SILENTLY)) {
                visit.follow("Runs");
                visit.page.getByLabel("From").fill("yesterday");
                visit.press("Run");
                assertThat(visit.at("main > .failed")).containsText("yesterday");
                visit.page.getByLabel("From").fill(D24);
                visit.page.evaluate("""
                        () => { const form = document.querySelector('form[aria-label]');
                          return Promise.all([1, 2].map(() => fetch('/runs', {method: 'POST', body: new URLSearchParams(new FormData(form))}))); }""");
                visit.open("/runs");
                assertThat(visit.at("#runs tbody tr")).hasCount(1);
                visit.at("#runs tbody a").click();
                assertThat(visit.at("#progress")).containsText("run --from " + D24);
                assertThat(visit.at("#progress")).containsText("waiting for another writer");
                visit.press("Cancel the run");
                assertThat(visit.at("h1 .badge")).hasText("cancelled");
            }
        }
        Assertions.assertThat(story.lakeFiles()).isEmpty();
    }

    @Test
    void runsArePagedAndFilteredAndALongReportNamesEveryTable() {
        story.source("many", "")
                .deliverDays("many", 0, 210)
                .source("silent", "")
                .model("waits", "kind: table", "from bronze.silent")
                .model("picky", "expect: [{check: id > 1, else: drop}]", "select id from bronze.employees");
        try (Visit visit = new Visit(story)) {
            visit.press("Run everything");
            assertThat(visit.at("h1 .badge")).hasText("blocked");
            assertThat(visit.region("Loaded").locator("tbody tr")).hasCount(3);
            assertThat(visit.region("Dropped rows")).containsText("picky");

            IntStream.range(0, 30)
                    .forEach(i -> visit.server.post("/api/runs?wait=true", "{`select`: `bronze.employees`}"));
            visit.open("/runs");
            assertThat(visit.at("#runs .badge.succeeded")).hasCount(30);
            visit.follow("Older");
            assertThat(visit.at("#runs .badge")).hasText("blocked");
            visit.follow("Newest");
            visit.page.getByLabel("Result").selectOption("blocked");
            assertThat(visit.at("#runs tbody tr")).hasCount(1);
        }
    }

    @Test
    void aJobShowsItsLastTryAndAnAlertThatNobodyTook() {
        story.deliver("employees", D25, "id,code", "oops,HR")
                .set(
                        "jobs",
                        "{nightly: {cron: '0 2 * * *', retries: 1, retry_after: 1s, on_failure: 'http://127.0.0.1:"
                                + Servers.freePort() + "/hook'}}")
                .write(
                        "lake/_varve/schedule.json",
                        "{\"nightly\": {\"schedule\": \"0 2 * * * UTC\", \"seen_to\": \"2020-06-24T00:00:00Z\"}}");
        try (Visit visit = new Visit(story)) {
            assertThat(visit.at("#jobs tbody")).containsText("failed try 2 of 2");
            assertThat(visit.at("#runs tbody tr").first()).containsText("job nightly, try 2");
            visit.follow("1 alert could not be delivered");
            assertThat(visit.at("#alerts tbody")).containsText("nightly");
            visit.press("Dismiss these");
            assertThat(visit.at("#alerts")).hasText("There are none.");
        }
    }
}
