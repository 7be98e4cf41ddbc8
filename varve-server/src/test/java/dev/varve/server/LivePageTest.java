package dev.varve.server;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.options.Cookie;
import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.lake.lock.LakeLock;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.lock.Writer;
import dev.varve.lake.storage.LocalStorage;
import dev.varve.lake.storage.Storage;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The page says what is so, and stays current. */
@Tag("slow")
class LivePageTest {
    @RegisterExtension
    final Story story = new Story().hr();

    @Test
    void theSqlBoxWarnsOfAFailedDayAndRefusesAnEnvironmentThatHasGone() {
        story.deliver("employees", D25, "id,code", "oops,HR").failure();
        story.in("dev").varve().run(RunRequest.all());
        try (Visit visit = new Visit(story)) {
            visit.follow("SQL");
            visit.at("textarea").fill("select count(*) from bronze.employees");
            visit.page.getByLabel("As of").fill(D25);
            visit.press("Run query");
            assertThat(visit.at("#part .notice")).containsText(D24);
            Assertions.assertThat(visit.server
                            .post("/api/sql", "{`query`: `from bronze.employees`, `as_of`: `" + D25 + "`}")
                            .header("Varve-Warning"))
                    .contains(D24);

            visit.page.getByLabel("Environment").fill("dev");
            story.varve().environments().drop("dev");
            assertThat(visit.at("#environments option")).hasCount(0);
            visit.page.reload();
            visit.press("Run query");
            assertThat(visit.at("#part .failed")).containsText("There is no environment dev");
        }
        assertThatThrownBy(() -> story.in("dev").rows("from silver.staff"))
                .hasMessageContaining("There is no environment dev");
    }

    @Test
    void anEnvironmentsPageGoesByItsOwnDefinitionsAndFollowsItsRuns() {
        story.model("n", "kind: view", "select count(*) as n from silver.staff")
                .model("pay", "key: id", "select id, id + 10 as badge, 1 as pay from bronze.employees")
                .run();
        Story branch =
                story.model("pay", "key: id", "select error('no pay') as id").fixed();
        Story edited = story.model("n", "kind: view", "select count(*) * 100 as n from silver.staff")
                .model("extra", "", "select 1 as one")
                .model("pay", "key: badge", "select id + 100 as id, id + 10 as badge, 2 as pay from bronze.employees")
                .fixed();
        story.delete("models/extra.sql");
        story.model("n", "kind: view", "select count(*) as n from silver.staff")
                .model("pay", "key: id", "select id, id + 10 as badge, 1 as pay from bronze.employees");
        branch.in("dev").failure();
        try (Visit visit = new Visit(story)) {
            visit.open("/environments/DEV");
            assertThat(visit.at("#comparison .failed")).containsText("no pay");
            assertThat(visit.at("#comparison")).not().containsText("same rows");

            edited.in("dev").run();
            assertThat(visit.region("pay")).containsText("0 added, 0 removed, 3 changed");
            assertThat(visit.region("extra")).containsText("1 added");
            visit.follow("Query");
            visit.at("textarea").fill("select n, one from n, extra");
            visit.press("Run query");
            assertThat(visit.at(".data td")).hasText(new String[] {"800", "1"});
        }
    }

    @Test
    void rejectsAndSharesFollowTheLakeAndAReasonIsInViewOnAPhone() {
        story.source(
                        "employees",
                        "key: id, on_bad_row: quarantine, expect: [{name: known, check: code <> 'XX', else: quarantine}]")
                .deliver("employees", D25, "id,code", "1,HR", "2,XX");
        try (Visit visit = new Visit(story)) {
            visit.press("Run everything");
            assertThat(visit.region("Rejected rows").locator(".line")).hasText("known was not met");
            visit.page.setViewportSize(390, 844);
            visit.region("Rejected rows").locator("a").click();
            assertThat(visit.at("#part .line").first())
                    .isInViewport(new LocatorAssertions.IsInViewportOptions().setRatio(1));

            story.deliver("employees", D25, "id,code", "1,HR", "2,XX", "3").run();
            assertThat(visit.at("#part")).containsText("Rows 1 to 2 of 2");

            visit.open("/");
            story.set(
                            "shares",
                            "{partners: {tables: [silver.staff], recipients: {acme: a-long-token-of-acme-0123456789}}}")
                    .set("jobs", "{%s: {cron: '0 2 1 1 *'}}".formatted("long_name_".repeat(6)));
            assertThat(visit.at("#shares")).containsText("partners");
            Assertions.assertThat(visit.page.evaluate("document.documentElement.scrollWidth"))
                    .isEqualTo(390);
        }
    }

    @Test
    void aRunSaysWhomItWaitsForAndWhatItHadDoneWhenItWasCancelled() {
        story.run();
        try (Visit visit = new Visit(story);
                Storage.Lease other =
                        new LocalStorage(story.root().resolve("lake")).lease(Writer.Access.SHARED, Waiting.SILENTLY);
                LakeLock.Turn turn = other.lock().take("silver.staff")) {
            String first = visit.server
                    .post("/api/runs", "{`force`: true}")
                    .json()
                    .path("id")
                    .asText();
            String second = visit.server
                    .post("/api/runs", "{`force`: true}")
                    .json()
                    .path("id")
                    .asText();

            visit.open("/runs/" + second);
            assertThat(visit.at("#progress")).containsText("Waiting for the same request");
            visit.press("Cancel the run");
            visit.open("/runs");
            assertThat(visit.region("Writers")).containsText("waits for silver.staff, behind a command (user");
            Assertions.assertThat(visit.server
                            .post("/api/runs?wait=true", "{`select`: `bronze.*`}")
                            .json()
                            .path("state")
                            .asText())
                    .isEqualTo("succeeded");

            visit.open("/runs/" + first);
            assertThat(visit.at("#progress")).containsText("Waiting for silver.staff");
            visit.press("Cancel the run");
            assertThat(visit.at("#progress")).containsText("5 loaded. It was cancelled.");
            assertThat(visit.at("#progress")).containsText("ask again for the rest");
        }
    }

    @Test
    void everyFallbackIsCountedMarkedAndListed() {
        story.source("rates", "key: id, tags: fx, owner: Data team")
                .model("daily", "kind: snapshot", "select v from bronze.rates")
                .model("again", "kind: snapshot", "from daily");
        IntStream.rangeClosed(0, 12).forEach(i -> story.deliverDays("rates", 2 * i, 2 * i + 1));
        story.model("total", "read: {again: all}", "select sum(v) as v from again")
                .run();
        try (Visit visit = new Visit(story)) {
            assertThat(visit.at(".tiles .fallen_back b")).hasText("4");
            visit.page.getByLabel("Search").fill("+daily silver.*");
            assertThat(visit.at("#tables tbody tr")).hasCount(3);
            visit.page.getByLabel("Owner").selectOption("Data team");
            assertThat(visit.at("#tables tbody tr")).hasCount(1);

            visit.open("/tables/again");
            assertThat(visit.at(".calendar .fallen_back")).hasCount(12);
            visit.open("/tables/total/slices/all");
            assertThat(visit.at(".card > details > summary")).hasText("2 more");
        }
    }

    @Test
    void aSessionEndsWithItsSignOutItsTimeOrTheServer() throws InterruptedException {
        Function<Served, String> signIn = server -> server.call("GET", "/?token=" + Served.TOKEN, "")
                .header("Set-Cookie")
                .replaceFirst(";.*", "");
        String old;
        try (Visit visit = new Visit(story)) {
            old = signIn.apply(visit.server);
            Cookie own = visit.page.context().cookies().get(0);
            visit.press("Sign out");
            assertThat(visit.page.getByLabel("Token")).isVisible();

            Assertions.assertThat(Stream.of(own.name + "=" + own.value, old)
                            .map(cookie -> visit.server
                                    .call("GET", "/runs", "", "Cookie", cookie)
                                    .status()))
                    .containsExactly(401, 200);
        }
        try (Served server = new Served(story, "VARVE_SESSION_SECONDS", "1")) {
            String cookie = signIn.apply(server);
            Thread.sleep(1_100);

            Assertions.assertThat(Stream.of(cookie, cookie.replaceFirst("=.*", "") + old.replaceFirst(".*=", "="))
                            .map(each -> server.call("GET", "/recipients/acme/profile", "", "Cookie", each)
                                    .status()))
                    .containsOnly(401);
        }
    }
}
