package dev.varve.server;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import dev.varve.Servers;
import dev.varve.Story;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Chromium, driven as someone on call would. */
@Tag("slow")
class PageTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

    @RegisterExtension
    final Story story = new Story().hr();

    private void browse(BiConsumer<Page, Served> visit) {
        BrowserType.LaunchOptions options = new BrowserType.LaunchOptions()
                .setExecutablePath(Servers.program("chromium"))
                .setArgs(List.of("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"));
        PlaywrightAssertions.setDefaultAssertionTimeout(60_000);
        try (Served server = new Served(story);
                Playwright playwright = Playwright.create();
                Browser browser = playwright.chromium().launch(options)) {
            Page page = browser.newPage();
            List<String> troubles = new ArrayList<>();
            page.onPageError(troubles::add);
            page.onConsoleMessage(message -> Optional.of(message.text())
                    .filter(text -> text.contains("Content Security"))
                    .ifPresent(troubles::add));
            page.onRequest(request -> Optional.of(request.url())
                    .filter(url -> !url.startsWith(server.base))
                    .ifPresent(troubles::add));
            visit.accept(page, server);
            Assertions.assertThat(troubles).isEmpty();
        }
    }

    private static Locator named(Page page, AriaRole role, String name) {
        return page.getByRole(role, new Page.GetByRoleOptions().setName(name)).first();
    }

    @Test
    void aFailedSliceIsFoundExplainedAndRebuilt() {
        story.deliver("employees", D25, "id,code", "1,HR", MARKUP + ",IT").failure();
        browse((page, server) -> {
            page.navigate(server.base + "/?token=" + Served.TOKEN);
            assertThat(page).hasURL(server.base + "/");
            assertThat(page.locator(".graph .blocked")).containsText("silver.staff");
            page.locator(".graph .failed").click();
            page.locator(".calendar a[tabindex='0']").focus();
            page.keyboard().press("ArrowUp");
            assertThat(page.locator(":focus")).containsText(D24 + ": fresh, 3 rows");
            page.keyboard().press("ArrowDown");
            page.keyboard().press("Enter");
            assertThat(page.locator(".message")).containsText("landing/employees_" + D25 + ".csv");
            assertThat(page.locator(".message")).containsText(MARKUP);

            story.deliver("employees", D25, "id,code", "1,HR", "2,IT");
            named(page, AriaRole.BUTTON, "Rebuild").click();
            assertThat(page.getByRole(AriaRole.STATUS).first()).hasText("succeeded");
            named(page, AriaRole.LINK, "silver.staff " + D25).click();
            assertThat(page.locator("h1 .badge")).hasText("fresh");
            assertThat(page.locator(".tree")).containsText("landing/employees_" + D25 + ".csv");
            assertThat(page.locator("#part")).containsText("0 added, 1 removed, 1 changed");
        });
    }

    @Test
    void aCellThatHoldsHtmlShowsAsText() {
        story.source("departments", "key: code, on_bad_row: quarantine")
                .deliver("departments", D25, "code,name", "HR," + MARKUP, MARKUP)
                .run();
        browse((page, server) -> {
            page.navigate(server.base + "/tables/bronze.departments/slices/" + D25);
            page.getByLabel("Token").fill(Served.TOKEN);
            page.keyboard().press("Enter");
            assertThat(named(page, AriaRole.REGION, "Rejects")).containsText(MARKUP);
            assertThat(named(page, AriaRole.REGION, "Changes")).containsText(MARKUP);
            assertThat(page.locator("main img, main b")).hasCount(0);

            named(page, AriaRole.LINK, "SQL").click();
            page.getByLabel("As of").fill("latest");
            page.locator("textarea").fill("select name as \"<b>\" from bronze.departments -- </textarea><b>");
            page.keyboard().press("Control+Enter");
            assertThat(page.locator(".data td")).hasText(MARKUP);
            assertThat(page.locator("main img, main b")).hasCount(0);

            page.navigate(server.base + "/tables/silver.staff");
            assertThat(page.locator(".calendar .fallen_back")).containsText(D25);
        });
    }

    @Test
    void aFormFromElsewhereStartsNothing() {
        try (Served server = new Served(story)) {
            String cookie = server.call("GET", "/?token=" + Served.TOKEN, "")
                    .header("Set-Cookie")
                    .replaceFirst(";.*", "");
            Assertions.assertThat(List.of(
                            server.call("POST", "/runs", "key=guess", "Cookie", cookie)
                                    .status(),
                            server.call("POST", "/api/runs", "", "Cookie", cookie)
                                    .status(),
                            server.call("GET", "/runs", "").status()))
                    .containsExactly(403, 401, 401);
            Assertions.assertThat(server.get("/api/runs").json()).isEmpty();
        }
    }
}
