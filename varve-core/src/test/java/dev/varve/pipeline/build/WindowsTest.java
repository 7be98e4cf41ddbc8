package dev.varve.pipeline.build;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WindowsTest {
    @RegisterExtension
    final Story story = new Story().timezone("Europe/Berlin").source("t", "delivery: events, event_time: ts");

    private List<String> counts(String table) {
        return story.rows("select n from " + table + " order by _slice");
    }

    @Test
    void aMarginIsExactOverEventsAndTakesWholeSlicesOfAModel() {
        story.model("days", "kind: interval", "from bronze.t");
        story.model(
                "exact",
                "kind: interval; read: {bronze.t: {before: 30m, after: 30m}}",
                "select count(*) as n from bronze.t");
        story.model("whole", "kind: interval; read: {days: {before: 30m}}", "select count(*) as n from days");
        story.deliver("t", D23, "ts", D23 + " 23:29:59", D23 + " 23:30:00").run();
        story.deliver("t", D24, "ts", D24 + " 00:29:59", D24 + " 00:30:00");

        assertThat(story.builds("exact")).containsExactly(D23, D24);
        assertThat(counts("exact")).containsExactly("3", "3");
        assertThat(counts("whole")).containsExactly("2", "4");
    }

    @Test
    void theMonthAndTheYearBeginInTheProjectsZone() {
        story.model("mtd", "kind: interval; sparse: true; read: {bronze.t: mtd}", "select count(*) as n from bronze.t");
        story.model("ytd", "kind: interval; sparse: true; read: {bronze.t: ytd}", "select count(*) as n from bronze.t");
        story.deliver(
                        "t",
                        D23,
                        "ts",
                        "2019-12-31 23:59:00",
                        "2020-01-01 00:00:00",
                        "2020-01-31 12:00:00",
                        "2020-02-01 00:30:00")
                .run();

        assertThat(counts("mtd")).containsExactly("1", "1", "2", "1");
        assertThat(counts("ytd")).containsExactly("1", "1", "2", "3");
    }
}
