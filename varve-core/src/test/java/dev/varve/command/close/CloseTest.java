package dev.varve.command.close;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.Periods;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Status;
import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.WhyRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CloseTest {
    private static final String MARCH = "2024-03";
    private static final String TOTALS = "select _slice, total from months order by 1";

    @RegisterExtension
    final Story story = new Story()
            .source("gl", "delivery: events, event_time: posted")
            .model("days", "kind: interval; sparse: true", "select amount from bronze.gl")
            .model("months", "kind: interval; grain: month", "select sum(amount)::bigint as total from days");

    private Story post(String day, int amount) {
        return story.deliver("gl", day, "posted,amount", day + "," + amount);
    }

    private Periods.Report close(String... selectors) {
        return story.varve().periods().close(MARCH, List.of(selectors));
    }

    private void closeMarch() {
        post("2024-03-30", 10);
        post("2024-04-01", 1).run();
        close();
    }

    private Status.Table status(String table) {
        return story.varve().status().tables().stream()
                .filter(each -> each.table().equals(table))
                .findAny()
                .orElseThrow();
    }

    @Test
    void aCorrectionIsHeldBackToldOnceAndRestatedAfterAReopen() {
        closeMarch();

        assertThat(post("2024-03-30", 12).warnings()).contains("days 2024-03-30 is closed, so a change is held back");
        assertThat(post("2024-04-01", 2).warnings()).isEmpty();
        assertThat(post("2024-03-30", 13).warnings()).contains("held back");
        assertThat(story.rows(TOTALS)).containsExactly("2024-03-01 10", "2024-04-01 2");
        assertThat(status("months").pending()).containsExactly(MARCH);
        assertThat(story.varve()
                        .why(WhyRequest.of("months").slice(MARCH).pending())
                        .figures()
                        .get(0)
                        .after())
                .isEqualByComparingTo("13");

        story.varve().periods().reopen(MARCH, List.of());
        story.run();
        assertThat(story.rows(TOTALS)).containsExactly("2024-03-01 13", "2024-04-01 2");
        assertThat(close().tag()).isEqualTo("close-2024-03.2");
        assertThat(story.rows(SqlRequest.of(TOTALS).at("close-2024-03"))).contains("2024-03-01 10");
    }

    @Test
    void neitherAnEditNorForceChangesAClosedSliceAndNoneIsAdded() {
        closeMarch();
        post("2024-03-31", 5)
                .model("days", "kind: interval; sparse: true", "select 2 * amount as amount from bronze.gl");

        story.run(RunRequest.select("*").force().allowLoss());

        assertThat(story.rows("select _slice, amount from days order by 1"))
                .containsExactly("2024-03-30 10", "2024-04-01 2");
        assertThat(status("days").pending()).containsExactly("2024-03-30", "2024-03-31");
    }

    @ParameterizedTest
    @ValueSource(strings = {"kind: interval; grain: quarter", "kind: snapshot", "kind: table"})
    void anEditThatWouldTakeAClosedSliceAwayFails(String header) {
        closeMarch();
        story.model("months", header, "select sum(amount)::bigint as total from days");

        assertThat(story.varve().run(RunRequest.all().allowLoss()).failed())
                .singleElement()
                .asString()
                .contains("closed slices 2024-03", "varve reopen");
        assertThat(story.rows(TOTALS)).contains("2024-03-01 10");
    }

    @Test
    void aCloseWaitsForWhatIsStaleAndThenChangesNothing() {
        post("2024-03-30", 10).run();
        post("2024-03-30", 11);
        List<String> files = story.lakeFiles();

        assertThatThrownBy(this::close)
                .hasMessageContainingAll(
                        "cannot be closed yet", "bronze.gl 2024-03-30 is stale", "months 2024-03 is stale");
        assertThat(story.lakeFiles()).isEqualTo(files);
    }

    @ParameterizedTest
    @CsvSource({
        "2999-01, has not ended",
        "2020, nothing to close",
        "2024-Q5, no such quarter",
        "2024-03-30T10, is an hour"
    })
    void aPeriodThatCannotBeClosedIsRefused(String period, String why) {
        post("2024-03-30", 10).run();

        assertThatThrownBy(() -> story.varve().periods().close(period, List.of()))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(why);
    }

    @Test
    void anEditOfTheTimeZoneFailsWhatIsClosed() {
        closeMarch();

        assertThat(story.timezone("Asia/Tokyo").varve().run(RunRequest.all()).failed())
                .hasSize(2)
                .allMatch(failed -> failed.message().contains("closed in the time zone UTC"));
    }

    @Test
    void aColumnIsRenamedOnlyWithWas() {
        closeMarch();
        String query = "select sum(amount)::bigint as net from days";

        assertThat(story.model("months", "kind: interval; grain: month", query).failure())
                .contains("{net: {was: total}}");
        story.model("months", "kind: interval; grain: month; columns: {net: {was: total}}", query)
                .run();
        assertThat(story.rows("select sum(net) from months")).containsExactly("11");
    }

    @Test
    void aModelIsRenamedOnlyWithWas() {
        closeMarch();
        story.delete("models/months.sql");

        assertThat(story.model(
                                "totals",
                                "kind: interval; grain: month",
                                "select sum(amount)::bigint as total from days")
                        .failure())
                .contains("was: months");
        assertThat(story.model("totals", "kind: interval; grain: month", "select count(*) as n from days")
                        .warnings())
                .contains("not closed: totals");
    }

    @Test
    void aSliceThatWouldBeAddedIsPendingWithItsAmount() {
        story.source("chart", "every: sometimes")
                .model("balance", "kind: snapshot; grain: month", "select sum(n) as n from bronze.chart");
        story.deliver("chart", "2024-02-05", "n", "100").run("+balance");
        close("balance");

        assertThat(story.deliver("chart", "2024-04-05", "n", "1")
                        .run("+balance")
                        .warnings())
                .singleElement()
                .asString()
                .contains("balance 2024-03 is closed");
        assertThat(story.varve()
                        .why(WhyRequest.of("balance").pending())
                        .figures()
                        .get(0)
                        .after())
                .isEqualByComparingTo("201");
        assertThat(close("balance").pending()).containsEntry("balance", List.of(MARCH));
    }

    @Test
    void aSelectorClosesAModelWithItsInputsAndNoOther() {
        post("2024-03-30", 10)
                .model("other", "kind: interval", "select count(*) as n from bronze.gl")
                .run();

        assertThat(close("months").tables()).containsOnlyKeys("days", "months");
    }

    @Test
    void itSurvivesARenameARestoreAndAPromotion() {
        closeMarch();
        post("2024-03-30", 12);
        story.delete("models/months.sql");
        story.model(
                "totals",
                "kind: interval; grain: month; was: months",
                "select sum(amount)::bigint + 100 as total from days");
        story.in("dev").run();
        story.promote("dev");
        assertThat(story.rows("select total from totals order by _slice")).containsExactly("10", "101");

        story.varve().upkeep().restore("days", 0);
        story.run();

        assertThat(List.of(status("totals").closed(), status("days").closed()))
                .containsExactly(List.of(MARCH), List.of("2024-03-30"));
        assertThat(story.rows("select amount from days order by _slice")).containsExactly("10", "1");
    }

    @Test
    void aRestoreThatWouldChangeAClosedSliceIsRefused() {
        post("2024-03-30", 9).run();
        closeMarch();

        assertThatThrownBy(() -> story.varve().upkeep().allowingLoss().restore("months", 0))
                .hasMessageContaining("closed");
    }

    @Test
    void theClosedPartOfAHistoryStays() {
        story.source("staff", "key: id")
                .model("history", "kind: scd2; key: id; sparse: true", "select id, team from bronze.staff");
        story.deliver("staff", "2024-03-30", "id,team", "1,a")
                .deliver("staff", "2024-04-02", "id,team", "1,b")
                .run("+history");
        close("history");

        story.deliver("staff", "2024-03-30", "id,team", "1,x")
                .deliver("staff", "2024-04-02", "id,team", "1,c")
                .run("+history");

        assertThat(story.rows("select team, _valid_from from history order by 2"))
                .containsExactly("a 2024-03-30", "c 2024-04-02");
    }

    @Test
    void anEraseReachesAClosedSliceAndLetsNoCorrectionIn() {
        story.deliver("gl", "2024-03-30", "posted,who,amount", "2024-03-30,ann,10", "2024-03-30,bob,5")
                .run();
        close();
        story.deliver("gl", "2024-03-30", "posted,who,amount", "2024-03-30,ann,11", "2024-03-30,bob,5")
                .run();

        story.varve().upkeep().erase("bronze.gl", "who", "bob", Upkeep.Mode.CARRY_OUT);

        assertThat(story.rows(TOTALS)).containsExactly("2024-03-01 10");
        assertThat(status("months").closed()).containsExactly(MARCH);
    }

    @Test
    void onlyClosedSlicesGoOutAndEachRestatementGetsItsOwnFile() throws IOException {
        story.set("publish", "{out: {files: 'out/{date}.csv', tables: months, only: closed, restate: version}}");
        closeMarch();
        story.varve().publish(List.of());
        for (int amount : List.of(10, 12)) {
            story.varve().periods().reopen(MARCH, List.of());
            post("2024-03-30", amount).run(RunRequest.select("*").force());
            assertThat(story.varve().publish(List.of()).published()).isEmpty();
            close();
            story.varve().publishAll(List.of());
        }

        assertThat(story.root().resolve("out").toFile().list())
                .containsExactlyInAnyOrder("2024-03.csv", "2024-03_v2.csv");
        assertThat(Files.readAllLines(story.root().resolve("out/2024-03.csv"))).endsWith("10");
        assertThat(Files.readAllLines(story.root().resolve("out/2024-03_v2.csv")))
                .endsWith("12");
    }
}
