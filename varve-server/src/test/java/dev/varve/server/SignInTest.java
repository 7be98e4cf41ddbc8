package dev.varve.server;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.varve.server.Visit.MARKUP;

import dev.varve.Story;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Signing in and out, and what the SQL box keeps meanwhile. */
@Tag("slow")
class SignInTest {
    @RegisterExtension
    final Story story = new Story().hr().timezone("Europe/Berlin");

    @Test
    void twoServersOnOneHostKeepTheirOwnSessionsAndASignedOutPageSaysSo() {
        try (Visit visit = new Visit(story);
                Story other = new Story().hr();
                Served second = new Served(other, "VARVE_TOKEN", "another")) {
            visit.page.navigate(second.base + "/?token=another");
            visit.press("Sign out");
            assertThat(visit.page.getByLabel("Token")).isVisible();
            visit.open("/runs?result=failed");
            assertThat(visit.at("h1")).hasText("Runs");

            visit.page.context().clearCookies();
            assertThat(visit.at("#signed-out")).isVisible();
            assertThat(visit.at("#offline")).isHidden();
            visit.follow("Sign in");
            signIn(visit);
            assertThat(visit.page).hasURL(visit.server.base + "/runs?result=failed");
        }
    }

    private static void signIn(Visit visit) {
        visit.page.getByLabel("Token").fill(Served.TOKEN);
        visit.page.keyboard().press("Enter");
    }

    @Test
    void theSqlBoxKeepsItsQueryAndShowsTextAsTextAndTimesInTheProjectsZone() {
        String query = "select '" + MARKUP + "' as \"<b>\", timestamptz '2020-06-25 10:00:00Z' as t -- </textarea><b>";
        try (Visit visit = new Visit(story)) {
            visit.follow("SQL");
            visit.at("textarea").fill(query);
            visit.page.keyboard().press("Control+Enter");
            assertThat(visit.at(".data td")).hasText(new String[] {MARKUP, "2020-06-25T12:00:00+02:00"});
            assertThat(visit.at("main img, main b")).hasCount(0);

            visit.follow("Runs");
            assertThat(visit.at("h1")).hasText("Runs");
            visit.page.goBack();
            assertThat(visit.at("textarea")).hasValue(query);

            visit.page.context().clearCookies();
            visit.press("Run query");
            visit.follow("Sign in");
            signIn(visit);
            assertThat(visit.at("textarea")).hasValue(query);
        }
    }

    @Test
    void aFormFromElsewhereStartsNothingAndSigningInLeadsNowhereElse() {
        try (Served server = new Served(story)) {
            String cookie = server.call("GET", "/?token=" + Served.TOKEN, "")
                    .header("Set-Cookie")
                    .replaceFirst(";.*", "");
            Assertions.assertThat(List.of(
                            server.call("POST", "/runs", "key=guess", "Cookie", cookie)
                                    .status(),
                            server.call("POST", "/sign-out", "key=guess", "Cookie", cookie)
                                    .status(),
                            server.call("POST", "/api/runs", "", "Cookie", cookie)
                                    .status(),
                            server.call("GET", "/runs", "").status()))
                    .containsExactly(403, 403, 401, 401);
            Assertions.assertThat(server.get("/api/runs").json()).isEmpty();
            Assertions.assertThat(Stream.of("//example.org", "/%5Cexample.org", "https://example.org", "/a%0D%0Ab")
                            .map(next -> server.call(
                                            "POST",
                                            "/sign-in",
                                            "token=" + Served.TOKEN + "&next=" + next,
                                            "Content-Type",
                                            "application/x-www-form-urlencoded")
                                    .header("Location")))
                    .containsOnly("/");
        }
    }
}
