package dev.varve.pipeline.build;

import static dev.varve.Story.built;
import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunningTotalTest {
    private static final String TOTAL =
            "select (coalesce((select total from total), 0) + coalesce((select sum(v) from bronze.t), 0))::bigint as total";
    private static final String SETTINGS = "kind: interval; read: {total: previous}; columns: {total: long}";

    @RegisterExtension
    final Story story =
            new Story().source("t", "delivery: events, event_time: ts").model("total", SETTINGS, TOTAL);

    /** Lands one file with an event on each day from the first on. */
    private void values(int... values) {
        story.deliver(
                "t",
                day(0),
                Stream.concat(
                                Stream.of("ts,v"),
                                IntStream.range(0, values.length).mapToObj(i -> day(i) + "T10:00:00Z," + values[i]))
                        .toArray(String[]::new));
    }

    private void event(int delivered, int happened, int value) {
        story.deliver("t", day(delivered), "ts,v", day(happened) + "T10:00:00Z," + value);
    }

    private List<String> totals() {
        return story.rows("select total from total order by _slice");
    }

    @Test
    void aCorrectionRunsForwardAndStopsWhereTheValuesAgree() {
        IntStream.range(0, 5).forEach(i -> event(i, i, 1));
        story.run();
        event(1, 1, 3);
        event(3, 3, -1);
        assertThat(story.varve().plan(RunRequest.all()).built())
                .extracting(RunReport.Built::slice)
                .containsExactly(day(1), day(2), day(3), day(4));

        RunReport report = story.run();

        assertThat(built(report, "total")).containsExactly(day(1), day(2), day(3));
        assertThat(report.spared()).isEqualTo(1);
        assertThat(totals()).containsExactly("1", "4", "5", "4", "5");
        assertThat(story.run().isIdle()).isTrue();
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
        assertThat(story.varve().reproduce("total", day(2), 0L).identical()).isTrue();
        assertThat(story.varve().lineage("total", day(2)).inputs())
                .extracting(input -> input.table() + " " + input.slice())
                .containsExactly("bronze.t " + day(2), "total " + day(1));
    }

    @Test
    @Tag("slow")
    void aBackfillGoesOnAcrossItsCommits() {
        values(IntStream.range(0, 520).map(i -> 1).toArray());
        story.run();

        assertThat(story.varve().history("total")).hasSizeGreaterThan(1);
        assertThat(totals()).endsWith("519", "520");
        assertThat(story.run().isIdle()).isTrue();
    }

    @Test
    void aSliceWaitsForTheOneBeforeIt() {
        values(1, 1, -5, 1);
        RunReport partial = story.run(RunRequest.all().slice(day(1)));
        assertThat(partial.blocked())
                .singleElement()
                .extracting(RunReport.Blocked::reason)
                .asString()
                .contains(day(0) + " is not built");

        story.model("total", SETTINGS + "; expect: [{check: total > 0}]", TOTAL);
        RunReport failed = story.varve().run(RunRequest.all());

        assertThat(failed.failed()).extracting(RunReport.Failed::slice).containsExactly(day(2));
        assertThat(failed.blocked()).extracting(RunReport.Blocked::slice).containsExactly(day(3));
        assertThat(totals()).containsExactly("1", "2");
    }

    @Test
    void whatARangeLeftStaleIsBuiltByTheNextRun() {
        IntStream.range(0, 3).forEach(i -> event(i, i, 1));
        story.run();
        event(0, 0, 5);
        story.run(RunRequest.all().to(day(0)));

        assertThat(story.builds("total")).containsExactly(day(1), day(2));
        assertThat(totals()).containsExactly("5", "6", "7");
    }

    @Test
    void aLaterStartBeginsTheTotalAnew() {
        values(1, 2, 4);
        story.run();
        story.model("total", SETTINGS + "; start: " + day(1), TOTAL).run();

        assertThat(totals()).containsExactly("2", "6");
    }

    @Test
    void anEraseReachesEveryLaterSlice() {
        IntStream.range(0, 4).forEach(i -> event(i, i, i == 0 ? 1000 : 1));
        story.model("total", SETTINGS + "; freeze_after: 1d", TOTAL).run();

        story.varve().upkeep().erase("bronze.t", "v", "1000", Upkeep.Mode.CARRY_OUT);

        assertThat(totals()).containsExactly("0", "1", "2", "3");
    }

    @Test
    void anEraseFollowsAChainThatKeepHasCut() {
        IntStream.range(0, 4).forEach(i -> event(i, i, List.of(1000, 100, 1, 1).get(i)));
        story.model("total", SETTINGS + "; freeze_after: 1d; keep: {all: 2d}", TOTAL)
                .run();
        Upkeep upkeep = story.varve().upkeep();

        assertThat(upkeep.erase("bronze.t", "v", "1000", Upkeep.Mode.CARRY_OUT)
                        .report()
                        .failed())
                .isEmpty();
        assertThat(story.rows("select total from total order by _slice")).containsExactly("101", "102");
        assertThat(upkeep.erase("bronze.t", "v", "100", Upkeep.Mode.CARRY_OUT)
                        .report()
                        .failed())
                .isEmpty();
        assertThat(story.rows("select total from total order by _slice")).containsExactly("1", "2");
    }

    @Test
    void aColumnThatIsNotDeclaredIsNotSeen() {
        values(1);
        story.model("total", SETTINGS, "select 1::bigint as total, (select max(m.n) from total m) as n from bronze.t");

        assertThat(story.failure()).contains("declared with a type");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "kind: interval; read: {total: previous} | columns: {total: {type: long}}",
                "kind: table; read: {total: previous}; columns: {total: long} | stores no slices",
                "kind: interval; read: {total: 1d}; columns: {total: long} | total: previous",
                "kind: interval; read: {total: previous, bronze.t: previous}; columns: {total: long} | only for the model itself",
                "kind: interval; read: {total: previous}; columns: {total: long}; keep: {all: 9d} | freeze_after"
            })
    void aWrongSettingSaysWhatToWrite(String settings, String message) {
        story.model("total", settings, TOTAL);

        assertThatThrownBy(story::run)
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aColumnThatIsNotDeclaredDoesNotFallToTheOuterRow() {
        values(1, 2);
        story.model(
                "total",
                SETTINGS,
                "select coalesce((select total from total), 0) + 1 as total, coalesce((select n from total), 0) + n as n from (select count(*) as n from bronze.t)");

        assertThat(story.failure()).contains("may read n of its own slice before", "n: long");
    }

    @Test
    void aRunThatLeavesLaterSlicesBehindSaysSo() {
        values(1, 2, 3);
        story.model("total", SETTINGS, TOTAL).run();

        assertThat(story.run(RunRequest.all().select("total").slice(day(1)).force())
                        .warnings())
                .anyMatch(warning -> warning.contains("--from " + day(2) + " --force"));
    }
}
