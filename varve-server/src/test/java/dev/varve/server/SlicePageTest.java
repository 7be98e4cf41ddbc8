package dev.varve.server;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static dev.varve.server.Visit.MARKUP;

import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.Varve;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class SlicePageTest {
    @RegisterExtension
    final Story story = new Story(environment()).set("lake", lake()).hr();

    Map<String, String> environment() {
        return Map.of();
    }

    String lake() {
        return "lake";
    }

    @Test
    void aFailedSliceIsFoundExplainedAndRebuiltWithAnotherSourcesWaitingFile() {
        story.deliver("employees", D25, "id,code", "1,HR", MARKUP + ",IT").failure();
        try (Visit visit = new Visit(story, environment())) {
            assertThat(visit.at(".graph .blocked")).containsText("silver.staff");
            visit.at(".graph .failed").click();
            visit.at(".calendar a[tabindex='0']").focus();
            visit.page.keyboard().press("ArrowUp");
            assertThat(visit.at(".sheet output")).hasText(D24 + ": fresh, 3 rows");
            visit.page.keyboard().press("ArrowDown");
            visit.page.keyboard().press("Enter");
            assertThat(visit.at("h1 .badge")).hasText("failed");
            assertThat(visit.at("#standing .message")).containsText("landing/employees_" + D25 + ".csv");
            assertThat(visit.at("#standing .message")).containsText(MARKUP);

            story.deliver("employees", D25, "id,code", "1,HR", "2,IT")
                    .deliver("departments", D25, "code,name", "HR,Talent", "IT,Computing");
            visit.press("Rebuild");
            assertThat(visit.at("h1 .badge")).hasText("succeeded");
            visit.follow("silver.staff " + D25);
            assertThat(visit.at("h1 .badge")).hasText("fresh");
            assertThat(visit.at(".tree")).containsText("landing/employees_" + D25 + ".csv");
            assertThat(visit.at("#changes")).containsText("0 added, 1 removed, 1 changed");
        }
        Assertions.assertThat(story.staff(D25)).containsExactly("1 Talent", "2 Computing");
    }

    @Test
    void aBlockedSliceShowsItsOwnCauseAndFollowsItsMending() {
        story.deliver("employees", D25, "id,code", "1,HR", "first,IT")
                .deliver("employees", D26, "id,code", "1,HR", "second,IT")
                .failure();
        try (Visit visit = new Visit(story, environment())) {
            visit.open("/tables/silver.staff/slices/" + D25);
            assertThat(visit.at("#standing .notice.blocked")).containsText("bronze.employees " + D25 + " failed");
            assertThat(visit.at("#standing .notice.failed")).containsText("first");
            assertThat(visit.at("#standing")).not().containsText("second");

            story.deliver("employees", D25, "id,code", "1,HR").varve().run(RunRequest.select("bronze.employees"));
            assertThat(visit.at("h1 .badge")).hasText("stale");
            assertThat(visit.at("#standing .message")).hasText("new");

            visit.open("/tables/silver.staff/slices/" + D23);
            story.deliver("employees", D23, "id,code", "1,IT").varve().run(RunRequest.select("bronze.employees"));
            assertThat(visit.at("#standing .notice.stale")).containsText("bronze.employees");
        }
    }

    @Test
    void aReceiptLeadsToTheVersionThatWasReadUntilTheLogExpires() {
        story.run();
        for (int correction = 0; correction < 11; correction++) {
            story.deliver("employees", D23, "id,code", (10 + correction) + ",HR")
                    .run("bronze.employees");
        }
        try (Visit visit = new Visit(story, environment())) {
            visit.open("/tables/silver.staff/slices/" + D23);
            visit.follow("bronze.employees " + D23);
            assertThat(visit.at("h1 .badge")).hasText("version 0");
            visit.follow("Query this version");
            visit.press("Run query");
            assertThat(visit.region("Result")).containsText("IT");

            try (Varve later =
                    Varve.open(story.root(), environment(), Clock.offset(Clock.systemUTC(), Duration.ofDays(60)))) {
                later.upkeep().vacuum(null, null, Upkeep.Mode.CARRY_OUT);
            }
        }
        try (Visit visit = new Visit(story, environment())) {
            visit.open("/tables/silver.staff/slices/" + D23);
            assertThat(visit.at("#standing")).containsText("2 rows");
            assertThat(visit.at("#receipt .notice")).containsText("bronze.employees: the receipt ends here");
            assertThat(visit.at(".tree")).containsText("landing/departments_" + D23);
            Assertions.assertThat(visit.server
                            .get("/api/tables/silver.staff/lineage?slice=" + D23)
                            .json()
                            .findValuesAsText("gone"))
                    .containsOnlyOnce("true");

            visit.open("/tables/bronze.employees/slices/" + D23 + "?version=0");
            assertThat(visit.at("#receipt .notice")).containsText("Version 0 of bronze.employees is gone");
        }
    }

    @Test
    void aDroppedSliceThatAReceiptNamesStillOpens() {
        story.run();
        story.source("employees", "key: id, keep: {all: 1d}")
                .deliver("employees", D26, "id,code", "1,HR")
                .runOn("2020-06-27");
        try (Visit visit = new Visit(story, environment())) {
            visit.open("/tables/silver.staff/slices/" + D23);
            visit.follow("bronze.employees " + D23);
            assertThat(visit.at("#standing")).containsText("It has been dropped since");
            assertThat(visit.at(".tree")).containsText("landing/employees_" + D23);
        }
    }

    @Test
    void aWeeksReceiptIsFoldedAndMarksAFallbackFarUpstream() {
        story.deliverDays("rates", 0, 2)
                .deliverDays("rates", 3, 8)
                .deliverDays("sales", 0, 8)
                .source("rates", "key: id")
                .source("sales", "key: id")
                .model(
                        "daily",
                        "kind: snapshot",
                        "select s.v * r.v as v from bronze.sales s join bronze.rates r using (id)")
                .model("weekly", "kind: interval; read: {daily: 7d}", "select sum(v) as v from daily")
                .run("+weekly");
        try (Visit visit = new Visit(story, environment())) {
            visit.open("/tables/weekly/slices/2024-01-08");
            assertThat(visit.at(".tree").first()).containsText("daily 2024-01-02..2024-01-08");
            assertThat(visit.at("#receipt .notice")).hasText("bronze.rates: 2024-01-03 fell back on 2024-01-02");
        }
    }

    @Test
    void aSliceThatReadAnEarlierSnapshotHasFallenBack() {
        story.deliverDays("rates", 0, 2)
                .deliverDays("sales", 0, 3)
                .source("rates", "key: id")
                .source("sales", "key: id")
                .model("clean", "kind: snapshot", "select id, v from bronze.rates")
                .model("daily", "kind: snapshot", "select s.v * r.v as v from bronze.sales s join clean r using (id)")
                .run("+daily");
        try (Visit visit = new Visit(story, environment())) {
            visit.open("/tables/daily/slices/2024-01-02");
            assertThat(visit.at("h1 .badge")).hasText("fresh");
            visit.open("/tables/daily/slices/2024-01-03");
            assertThat(visit.at("h1 .badge")).hasText("fallen back");
            assertThat(visit.at("#receipt .notice")).hasText("clean: 2024-01-03 fell back on 2024-01-02");
        }
    }

    @Test
    void rejectsAreCountedPagedAndShownInFullAsText() {
        String longRow = MARKUP + "x".repeat(500) + "the end";
        story.source("departments", "key: code, on_bad_row: quarantine")
                .deliver(
                        "departments",
                        D25,
                        Stream.concat(
                                        Stream.of("code,name", "HR," + MARKUP, longRow),
                                        IntStream.range(0, 60)
                                                .boxed()
                                                .flatMap(i -> Stream.of("short" + i, "D" + i + ",fine")))
                                .toArray(String[]::new));
        try (Visit visit = new Visit(story, environment())) {
            visit.press("Run everything");
            assertThat(visit.at("h1 .badge")).hasText("rows left out");
            assertThat(visit.region("Rejected rows")).containsText("61");
            visit.open("/tables/bronze.departments");
            assertThat(visit.at("h1")).containsText("61 rejects");
            visit.at(".calendar .rejects").click();
            assertThat(visit.region("Changes")).containsText(MARKUP);
            visit.region("Rejects").locator("summary").click();
            Assertions.assertThat(visit.region("Rejects").innerText()).contains(longRow);
            assertThat(visit.at("main img, main b")).hasCount(0);
            visit.follow("Next");
            assertThat(visit.at("#part")).containsText("Rows 51 to 61 of 61");
        }
    }
}
