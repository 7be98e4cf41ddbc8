package dev.varve.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.SliceInfo;
import dev.varve.Slices;
import dev.varve.Story;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.Month;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CalendarTest {
    @RegisterExtension
    final Story story = new Story()
            .set("calendar", "{week_starts: sunday, year_starts: april}")
            .source("gl", "delivery: events, event_time: posted")
            .deliver(
                    "gl",
                    "2024-04-01",
                    "posted,amount",
                    "2023-12-30,1",
                    "2023-12-31,2",
                    "2024-03-31,4",
                    "2024-04-01,8");

    private List<String> totals(String header) {
        story.model("m", header, "select sum(amount) as total from bronze.gl having total > 0")
                .run();
        return story.rows("select _slice, total from m order by 1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        week    | 2023-12-24 1, 2023-12-31 2, 2024-03-31 12 | 2023-W52..2024-W14
        quarter | 2023-10-01 3, 2024-01-01 4, 2024-04-01 8  | 2023-Q3..2024-Q1
        year    | 2023-04-01 7, 2024-04-01 8                | 2023..2024
        """)
    void slicesFollowTheCalendar(String grain, String rows, String slices) {
        assertThat(String.join(", ", totals("kind: interval; grain: " + grain))).isEqualTo(rows);
        assertThat(Slices.fold(
                        story.varve().slices("m").stream().map(SliceInfo::slice).toList()))
                .isEqualTo(slices);
    }

    @ParameterizedTest
    @CsvSource({"wtd, 4, 12", "qtd, 4, 8", "ytd, 7, 8"})
    void aReadToDateFollowsTheCalendar(String read, int inMarch, int inApril) {
        assertThat(totals("kind: interval; start: 2024-03-31; read: {bronze.gl: " + read + "}"))
                .containsExactly("2024-03-31 " + inMarch, "2024-04-01 " + inApril);
    }

    @ParameterizedTest
    @ValueSource(strings = {"2023-Q4", "2024-02-29"})
    void aSliceIsAskedForByItsNameOrADateInIt(String asked) {
        totals("kind: interval; grain: quarter");

        assertThat(Story.built(story.run(RunRequest.select("m").slice(asked).force()), "m"))
                .singleElement()
                .asString()
                .startsWith("2023-Q4");
        assertThat(story.varve().lineage("m", asked, null).slice()).isEqualTo("2023-Q4");
    }

    @Test
    void anEditOfTheCalendarRebuildsOnlyTheModelsThatUseIt() {
        story.model("months", "kind: interval; grain: month", "select count(*) as n from bronze.gl");
        totals("kind: interval; grain: year");

        assertThat(story.set("calendar", "{year_starts: january}").run().built())
                .extracting(RunReport.Built::table)
                .containsOnly("m");
        assertThat(story.rows("select _slice, total from m order by 1"))
                .containsExactly("2023-01-01 3", "2024-01-01 12");
    }

    @Test
    void filesAreNamedByTheCalendarsQuarters() {
        story.source("plan", "files: \"landing/plan_{date:yyyy'Q'Q}.csv\"")
                .land("plan_2023Q4.csv", "n", "1")
                .set("publish", "{out: {files: \"out/{date:yyyy-'Q'Q}.csv\", tables: bronze.plan}}")
                .run();
        story.varve().publish(List.of());

        assertThat(story.rows("select _slice from bronze.plan")).containsExactly("2024-01-01");
        assertThat(story.root().resolve("out/2023-Q4.csv")).exists();
    }

    @Test
    void aMonthIsNotMadeOfWeeks() {
        story.model("weeks", "kind: interval; grain: week", "from bronze.gl");

        assertThatThrownBy(() -> story.model("months", "kind: interval; grain: month", "from weeks")
                        .run())
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("week");
    }

    @Test
    void aCalendarThatCannotBeIsRefused() {
        assertThatThrownBy(() -> story.set("calendar", "{year_starts: apirl}").run())
                .hasMessageContainingAll("year_starts", "april");
    }

    @ParameterizedTest
    @EnumSource(DayOfWeek.class)
    void everyWeekHasOneNameThatLeadsBackToIt(DayOfWeek first) {
        BusinessCalendar calendar = new BusinessCalendar(first, Month.JANUARY);
        Slice start = calendar.grain(Grain.Unit.WEEK).at(LocalDateTime.of(2000, 1, 1, 0, 0));

        assertThat(Stream.iterate(start, week -> week.plus(1)).limit(1500))
                .allMatch(week -> calendar.parse(week.toString()).equals(week)
                        && Slice.stored(week.key()).equals(week));
    }
}
