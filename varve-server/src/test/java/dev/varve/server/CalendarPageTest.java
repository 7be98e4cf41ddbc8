package dev.varve.server;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.varve.Story.D23;
import static dev.varve.Story.D25;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.LocatorAssertions;
import com.microsoft.playwright.options.ColorScheme;
import dev.varve.Story;
import dev.varve.server.view.State;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Getting about in a table's slices. */
@Tag("slow")
class CalendarPageTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void anHourHasOneNameAndKeepsItsLabelsInViewOnAPhone() {
        story.timezone("Europe/Berlin")
                .source("t", "delivery: events, event_time: ts")
                .deliver("t", D25, "ts", "2020-06-25T14:10:00Z", "2020-06-25T20:00:00Z")
                .model("hours", "kind: interval; grain: hour; sparse: true", "select count(*) as n from bronze.t")
                .run();
        try (Visit visit = new Visit(story)) {
            visit.page.setViewportSize(390, 844);
            visit.open("/tables/hours");
            visit.page.getByLabel("Go to").fill("2020-06-25T12:00");
            visit.press("Go");

            assertThat(visit.at("#slices .notice"))
                    .hasText("There is no slice for 2020-06-25T12. The next is 2020-06-25T14.");
            Stream.of(
                            visit.page.getByLabel("Go to"),
                            visit.at("#chosen"),
                            visit.at(".side").getByText("12:00"),
                            visit.at(".sheet h3"))
                    .forEach(part -> assertThat(part).isInViewport());
            visit.page.keyboard().press("Enter");
            assertThat(visit.at("#standing"))
                    .containsText("An hour is named in UTC. In Europe/Berlin, this one begins at 2020-06-25 16:00:00.");
            assertThat(visit.region("Rows")).containsText("2020-06-25T14:00:00Z");
            visit.at(".steps [rel=next]").click();
            assertThat(visit.at("h1")).containsText("2020-06-25T20");
        }
    }

    @Test
    void arrowsCrossTheYearAndTheChartMarksWhatIsMissingOrRestated() {
        story.source("t", "key: id, every: day")
                .deliverDays("t", -2, 1)
                .deliverDays("t", 2, 4)
                .run();
        story.deliver("t", Story.day(0), "id,v", "1,-40", "2,0").run();
        try (Visit visit = new Visit(story)) {
            visit.open("/tables/bronze.t?at=2023-12-31");
            visit.page.keyboard().press("ArrowDown");
            assertThat(visit.at(":focus")).containsText("2024-01-01");

            assertThat(visit.at(".axis span")).hasText(new String[] {"2", "0"});
            assertThat(visit.at(".plot path.restated")).hasAttribute("d", Pattern.compile("^M2 [^M]*$"));
            assertThat(visit.at(".plot path.missing")).hasAttribute("d", Pattern.compile("^M3 [^M]*$"));
            visit.page.getByLabel("Show").selectOption("v");
            assertThat(visit.at(".axis span")).hasText(new String[] {"3", "-40"});

            visit.open("/tables/bronze.t/slices/2024-01-01");
            assertThat(visit.region("Changes").locator("tbody tr"))
                    .hasText(
                            new String[] {"changed 1 -1 -40", "added 2 0"},
                            new LocatorAssertions.HasTextOptions().setUseInnerText(true));
            assertThat(visit.region("Changes").locator("del")).hasText("-1");
        }
    }

    @Test
    void aWideGraphFitsOrSaysThatItScrollsAndEveryBadgeCanBeRead() {
        story.source("t", "").deliver("t", D23, "v", "1");
        IntStream.range(0, 12)
                .forEach(i -> story.model("m" + i, "kind: view", "from " + (i == 0 ? "bronze.t" : "m" + (i - 1))));
        try (Visit visit = new Visit(story)) {
            visit.page.setViewportSize(1280, 800);
            assertThat(visit.at(".sideways")).isVisible();
            visit.page.getByLabel("Search").fill("+m4");
            assertThat(visit.at(".graph a")).hasCount(6);
            assertThat(visit.at(".sideways")).isHidden();

            for (ColorScheme scheme : List.of(ColorScheme.LIGHT, ColorScheme.DARK)) {
                visit.page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
                Assertions.assertThat(visit.page.evaluate(
                                """
                        states => states.filter(state => {
                          const badge = document.body.appendChild(Object.assign(document.createElement('span'), {className: 'badge ' + state}));
                          const light = colour => {
                            const pen = new OffscreenCanvas(1, 1).getContext('2d');
                            pen.fillStyle = colour;
                            pen.fillRect(0, 0, 1, 1);
                            const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(v => v / 255).map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
                            return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
                          };
                          const [one, other] = [getComputedStyle(badge).color, getComputedStyle(badge).backgroundColor].map(light);
                          return Math.max(one / other, other / one) < 4.5;
                        })""", Stream.of(State.values()).map(State::word).toList()))
                        .isEqualTo(List.of());
            }
        }
    }
}
