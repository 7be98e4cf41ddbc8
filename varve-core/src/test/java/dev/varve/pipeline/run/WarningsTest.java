package dev.varve.pipeline.run;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.Progress;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.SqlRequest;
import dev.varve.Story;
import dev.varve.Verification;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A doubtful number comes with a warning, and the warning comes once. */
class WarningsTest {
    @RegisterExtension
    final Story story = new Story();

    private void frozenAmounts() {
        story.source("t", "")
                .model("m", "kind: append; freeze_after: 1d", "select v as amount from bronze.t")
                .deliverDays("t", 0, 4);
        story.model("total", "", "select sum(amount) as total from m").run();
    }

    @Test
    void aColumnThatFrozenSlicesLackIsNamedToTheReadersThatReadThem() {
        frozenAmounts();
        story.model("m", "kind: append; freeze_after: 1d", "select v as euros from bronze.t")
                .model("total", "", "select sum(euros) as total from m");
        story.model("heads", "", "select count(*) as n from m")
                .model("last", "kind: append; start: " + day(3), "select euros from m");

        assertThat(story.run().warnings())
                .hasSize(2)
                .last()
                .asString()
                .contains("total uses euros", day(0) + ".." + day(2), "frozen");
        assertThat(story.deliverDays("t", 4, 5).warnings()).isEmpty();
        assertThat(story.varve().verify(List.of()).frozen())
                .extracting(Verification.Difference::slice, Verification.Difference::detail)
                .containsExactly(
                        tuple(day(0), "the query changed"),
                        tuple(day(1), "the query changed"),
                        tuple(day(2), "the query changed"));
    }

    @Test
    void soIsOneThatOnlyFrozenSlicesStillHave() {
        frozenAmounts();

        assertThat(story.model("m", "kind: append; freeze_after: 1d", "select v as euros from bronze.t")
                        .warnings())
                .contains("total uses amount", "no longer gives", day(3));
        assertThat(story.deliverDays("t", 4, 5).warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kind: table                           | select _slice, count(*) as n from bronze.t group by 1              | m selects _slice
            kind: snapshot                        | with f as (select id, t._file from bronze.t) select * from f       | m selects _file
            kind: table                           | select current_date - date '2024-01-01' as age from bronze.t       | m uses current_date
            kind: snapshot                        | select id from bronze.t where now() > '2024-01-01'                 | m uses now()
            kind: snapshot                        | select row_number() over () as n from bronze.t                     |
            kind: table                           | select _slice as day, v from bronze.t                              |
            kind: table                           | select * from bronze.t where _slice > '2000-01-01' order by v, _row |
            kind: table                           | select v from (select v, _row from bronze.t) where _row = 1        |
            kind: merge; key: id; order_by: _slice | select id, v, _slice from bronze.t                                |
            kind: table                           | select 'now()' as today, id as now from bronze.t -- current_date   |
            """, quoteCharacter = '`')
    void aLostSystemColumnAndTheClockAreToldOfOnce(String settings, String query, String warning) {
        story.source("t", "").model("m", settings, query).deliverDays("t", 0, 1);

        assertThat(story.run().warnings()).hasSize(warning == null ? 0 : 1).allMatch(text -> text.startsWith(warning));
        assertThat(story.deliverDays("t", 1, 2).warnings()).isEmpty();
    }

    @Test
    void aQueryAsOfADaySaysWhereItFallsBackOrPassesOverAFailure() {
        story.hr()
                .source("log", "delivery: delta, key: id")
                .deliver("log", D23, "id", "1")
                .deliver("log", D24, "id,v", "1");
        story.deliver("departments", D26, "code,name", "HR,a", "HR,b").failure();

        assertThat(warningsAsOf("bronze.departments", D25)).isEmpty();
        assertThat(warningsAsOf("bronze.employees", D25))
                .containsExactly(
                        "bronze.employees has no delivery for 2020-06-25, so an earlier one is used (2020-06-24).");
        assertThat(warningsAsOf("bronze.departments", "latest"))
                .singleElement()
                .asString()
                .contains("as of " + D25, D26 + " failed");
        assertThat(warningsAsOf("bronze.log", D25)).singleElement().asString().contains(D24 + " failed");
    }

    private List<String> warningsAsOf(String table, String slice) {
        List<String> warnings = new ArrayList<>();
        Progress listener = new Progress() {
            @Override
            public void warning(String text) {
                warnings.add(text);
            }
        };
        story.varve()
                .reportingTo(listener)
                .sql(SqlRequest.of("from " + table).asOf(slice))
                .close();
        return warnings;
    }

    @Test
    void oneCauseIsOneReasonAndAllItsSlicesAreCounted() {
        story.source("t", "delivery: delta, key: id")
                .model("m", "kind: snapshot", "from bronze.t")
                .deliverDays("t", 0, 24)
                .run();

        RunReport plan =
                story.source("t", "delivery: delta, key: id, nulls: NA").varve().plan(RunRequest.all());

        assertThat(plan.built())
                .extracting(RunReport.Built::reason)
                .containsOnly("bronze.t " + day(0) + ".." + day(23) + " changed");
        assertThat(plan.warnings()).singleElement().asString().contains("24 of its 24 slices");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kind: interval                        | select sum(v) as v from bronze.t                                 | none of its inputs has events
            kind: snapshot                        | select sum(v) as v from bronze.t where _slice >= $slice - 7      | earlier slices
            kind: snapshot; read: {bronze.t: 7d}  | select sum(v) as v from bronze.t where _slice >= $slice - 7      |
            kind: snapshot                        | select h.v from bronze.t join h using (id)                       | every version
            kind: snapshot                        | select h.v from bronze.t join h using (id) where _valid_to is null |
            description: x                        | from bronze.t\\n-- kind: snapshot                                | stands in a comment
            """)
    void aQueryThatSeesOtherRowsThanItSeemsToIsToldOf(String settings, String query, String warning) {
        story.source("t", "")
                .deliverDays("t", 0, 2)
                .model("h", "kind: scd2; key: id", "from bronze.t")
                .model("m", settings, query.replace("\\n", "\n"));
        assertThat(story.run().warnings()).hasSize(warning == null ? 0 : 1).allMatch(text -> text.contains(warning));
    }

    @Test
    void anEventInTheWrongYearIsToldOf() {
        story.source("e", "delivery: events, event_time: ts")
                .deliver("e", D23, "ts", D23 + "T10:00:00Z", "2019-06-23T10:00:00Z");
        assertThat(story.model("m", "kind: interval", "select count(*) as n from bronze.e")
                        .varve()
                        .run(RunRequest.select("bronze.e"))
                        .warnings())
                .isEmpty();
        assertThat(story.varve().plan(RunRequest.all()).warnings())
                .singleElement()
                .asString()
                .contains("no events in 2019-06-24..2020-06-22");
    }

    @Test
    void exportsOfSeveralDaysUnderAPatternWithoutADateAreToldOf() {
        assertThat(story.source("t", "files: landing/t_*.csv")
                        .deliverDays("t", 0, 2)
                        .warnings())
                .contains("one delivery", "{date}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"t_2024-1-2.csv", "t_2024-01-02.CSV", "t_2024-01-01 (1).csv", "t_2024-01-01 - Copy.csv"})
    void aFileThatThePatternNearlyMatchesIsToldOfUntilItIsExcluded(String name) {
        assertThat(story.source("t", "files: 'landing/t_{date}.csv'")
                        .deliverDays("t", 0, 1)
                        .land(name, "id,v", "1,1")
                        .warnings())
                .contains(name, "nearly");
        assertThat(story.source("t", "files: 'landing/t_{date}.csv', exclude: '" + name + "'")
                        .warnings())
                .isEmpty();
    }
}
