package dev.varve.server;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.varve.Story.D23;

import com.microsoft.playwright.options.AriaRole;
import dev.varve.Story;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class TablePageTest {
    @RegisterExtension
    final Story story = new Story().hr();

    @Test
    void aLargeProjectIsSearchedFilteredAndDrawnAroundOneTable() {
        IntStream.range(0, 45)
                .forEach(i ->
                        story.model("gold.m" + i, "kind: view", "from " + (i < 2 ? "silver.staff" : "gold.m" + i % 2)));
        story.source("silent", "")
                .source("late", "fresh_within: 1d")
                .deliver("late", D23, "id", "1")
                .run();
        try (Visit visit = new Visit(story)) {
            assertThat(visit.at(".graph")).hasCount(0);
            assertThat(visit.at("#tables tbody tr").first()).containsText("bronze.late overdue");
            assertThat(visit.at("#tables tbody tr").nth(1)).containsText("bronze.silent never delivered");
            visit.follow("1 overdue");
            assertThat(visit.at("#tables tbody tr")).hasCount(1);

            visit.page.getByLabel("State").last().selectOption("");
            visit.page.getByLabel("Schema").selectOption("bronze");
            assertThat(visit.at("#tables tbody tr")).hasCount(4);
            visit.page.getByLabel("Schema").selectOption("");
            visit.page.getByLabel("Search").fill("+gold.m7");
            assertThat(visit.at(".graph a")).hasCount(5);
            visit.at(".graph").getByText("silver.staff").click();
            assertThat(visit.named(AriaRole.LIST, "Reads")).hasText("bronze.departments bronze.employees");
            assertThat(visit.named(AriaRole.LIST, "Read by")).hasText("gold.m0 gold.m1");
        }
    }

    @Test
    void aViewShowsItsQueryItsColumnsAndWhereTheyComeFrom() {
        story.source("departments", "key: code, columns: {name: {description: What it is called}}")
                .model("gold.names", "kind: view", "select upper(name) as shout from silver.staff")
                .run();
        try (Visit visit = new Visit(story)) {
            visit.follow("gold.names");
            assertThat(visit.at("pre")).containsText("upper(name)");
            assertThat(visit.named(AriaRole.TABLE, "Columns")).containsText("shout string");
            visit.follow("shout");
            assertThat(visit.region("Made from")).containsText("bronze.departments name");
            visit.follow("bronze.departments");
            assertThat(visit.named(AriaRole.ROW, "name string")).containsText("What it is called");
        }
    }

    @Test
    void onAPhoneTheCalendarOpensAtWhatMattersAndJumpsToADate() {
        story.deliver("employees", "2019-02-01", "id,code", "1,HR")
                .deliver("employees", "2020-11-30", "id,code", "oops,HR")
                .failure();
        try (Visit visit = new Visit(story)) {
            visit.page.setViewportSize(390, 844);
            for (String path : List.of("/", "/runs", "/tables/bronze.employees")) {
                visit.open(path);
                Assertions.assertThat(visit.page.evaluate("document.documentElement.scrollWidth"))
                        .as(path)
                        .isEqualTo(390);
            }
            assertThat(visit.at("#facts .message")).isInViewport();
            Assertions.assertThat(visit.at(".calendar .failed").boundingBox().x).isBetween(0.0, 375.0);

            visit.page.getByLabel("Go to").fill("2019-01-15");
            visit.press("Go");
            assertThat(visit.at(":focus")).containsText("2019-02-01: fresh, 1 row");
        }
    }

    @Test
    void anEnvironmentIsChosenComparedAndQueried() {
        story.run();
        story.model(
                        "silver.staff",
                        "kind: snapshot; key: id",
                        "select e.id, upper(d.name) as name from bronze.employees e left join bronze.departments d using (code)")
                .in("dev")
                .run();
        try (Visit visit = new Visit(story)) {
            visit.follow("Environments");
            visit.follow("dev");
            assertThat(visit.region("silver.staff")).containsText("name changed in 8 rows");
            assertThat(visit.at("ins").first())
                    .hasText(visit.at("del").first().innerText().toUpperCase(Locale.ROOT));
            visit.follow("Query");
            visit.at("textarea").fill("select min(name) from silver.staff");
            visit.press("Run query");
            assertThat(visit.at(".data td")).hasText("COMPUTING");
        }
    }
}
