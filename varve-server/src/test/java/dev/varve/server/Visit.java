package dev.varve.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import dev.varve.Servers;
import dev.varve.Story;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** A served project in Chromium, signed in. Closing it fails the test if a script broke, or if the page asked another host. */
final class Visit implements AutoCloseable {
    static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
    private static Browser browser;

    final Served server;
    final Page page;
    private final List<String> troubles = new CopyOnWriteArrayList<>();

    Visit(Story story) {
        this(story, Map.of());
    }

    Visit(Story story, Map<String, String> environment) {
        page = browser().newPage();
        server = new Served(story, environment);
        page.onPageError(troubles::add);
        page.onConsoleMessage(message -> Optional.of(message.text())
                .filter(text -> text.contains("Content Security"))
                .ifPresent(troubles::add));
        page.onRequest(request -> Optional.of(request.url())
                .filter(url -> !url.matches("http://127.0.0.1:.*|data:.*"))
                .ifPresent(troubles::add));
        open("/?token=" + Served.TOKEN);
    }

    /** One for all tests of a JVM, with which it ends. */
    private static Browser browser() {
        if (browser == null) {
            BrowserType.LaunchOptions options = new BrowserType.LaunchOptions()
                    .setExecutablePath(Servers.program("chromium"))
                    .setArgs(List.of("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"));
            PlaywrightAssertions.setDefaultAssertionTimeout(60_000);
            browser = Playwright.create().chromium().launch(options);
        }
        return browser;
    }

    void open(String path) {
        page.navigate(server.base + path);
    }

    Locator at(String selector) {
        return page.locator(selector);
    }

    Locator named(AriaRole role, String name) {
        return page.getByRole(role, new Page.GetByRoleOptions().setName(name)).first();
    }

    void follow(String link) {
        named(AriaRole.LINK, link).click();
    }

    void press(String button) {
        named(AriaRole.BUTTON, button).click();
    }

    Locator region(String name) {
        return named(AriaRole.REGION, name);
    }

    @Override
    public void close() {
        page.close();
        server.close();
        assertThat(troubles).isEmpty();
    }
}
