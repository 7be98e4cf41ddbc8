package dev.varve.pipeline.plan;

import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A wrong date makes no real slice old. */
class HorizonTest {
    @RegisterExtension
    final Story story = new Story();

    private static String inMonths(int months) {
        return LocalDate.now(ZoneOffset.UTC).plusMonths(months).toString();
    }

    @Test
    void aDeliveryMoreThanAYearAheadWaitsUntilItsTimeComes() {
        story.source("t", "keep: {all: 90d}").deliverDays("t", 0, 3).deliver("t", "2099-01-01", "id,v", "1,99");

        assertThat(story.warnings()).contains("t_2099-01-01.csv waits");
        assertThat(story.latest("select v from bronze.t")).containsExactly("2");
        assertThat(story.varve()
                        .plan(RunRequest.all().date(LocalDate.of(2098, 6, 1)))
                        .loaded())
                .hasSize(1);
    }

    @Test
    void aDeliveryAheadOfTheClockLoadsAndExpiresNothingHereOrDownstream() {
        story.source("t", "keep: {all: 2d}")
                .model("m", "kind: snapshot; sparse: true; keep: {all: 2d}", "from bronze.t");

        story.deliverDays("t", 0, 3).deliver("t", inMonths(6), "id,v", "1,99").run();

        assertThat(Stream.of("bronze.t", "m"))
                .allSatisfy(table -> assertThat(story.rows("select v from " + table + " order by v"))
                        .containsExactly("1", "2", "99"));
    }

    @Test
    void aSliceThatARunAskedForExpiresAndFreezesNothingHereOrDownstream() {
        story.source("t", "")
                .model("m", "kind: snapshot; keep: {all: 3d}", "from bronze.t")
                .model("far", "kind: snapshot; keep: {all: 3d}; freeze_after: 3d", "from m");
        story.deliverDays("t", 0, 3).run();

        assertThat(story.run(RunRequest.all().slice(day(12))).dropped()).isEmpty();
        assertThat(story.run().dropped()).isEmpty();
        assertThat(story.deliver("t", day(0), "id,v", "1,99").builds("far")).containsExactly(day(0));
        assertThat(story.deliverDays("t", 3, 4).run().dropped())
                .extracting(RunReport.Dropped::slice)
                .containsExactly(day(0), day(0));
    }

    @Test
    void minutesAreNoWayToCountDays() {
        assertThatThrownBy(() -> story.source("t", "keep: {all: 6m}").run())
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("6mo");
        story.source("t", "").deliverDays("t", 0, 1);
        assertThatThrownBy(() -> story.model("m", "kind: append; keep: {month_ends: 6m}", "from bronze.t")
                        .run())
                .hasMessageContaining("6mo");
        assertThat(story.model(
                                "m",
                                "kind: snapshot; freeze_after: 3m; read: {bronze.t: 2m}",
                                "select count(*) as n from bronze.t")
                        .warnings())
                .contains("3mo", "2mo");
        assertThat(story.deliverDays("t", 1, 2).warnings()).isEmpty();
    }

    @Test
    void aRangeThatIsTooLongBlamesTheEndThatIsWrong() {
        story.source("t", "")
                .model("m", "kind: snapshot", "from bronze.t")
                .deliverDays("t", 0, 3)
                .run();

        RunRequest farAhead = RunRequest.all().date(LocalDate.parse("2099-01-01"));
        assertThatThrownBy(() -> story.run(RunRequest.all().to("2099-01-01")))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("--date");
        assertThatThrownBy(() -> story.run(RunRequest.all().slice("2099-01-01")))
                .hasMessageContaining("more than 31 days");
        assertThat(story.varve().run(farAhead.to("2099-01-01")).failed())
                .singleElement()
                .asString()
                .contains("Check the date that this run asks for");
        story.run(farAhead.slice("2099-01-01"));
        assertThat(story.failure()).contains("An earlier run asked for 2099-01-01", "varve restore m --version 0");
        story.varve().upkeep().restore("m", 0);
        assertThat(story.deliver("t", "1970-01-01", "id,v", "1,0").failure()).contains("the early ones");
    }

    @Test
    void anEditThatBringsNewerSlicesAgesNoneUntilADeliveryBringsOneMore() {
        String settings = "kind: snapshot; keep: {all: 3d}";
        story.source("t", "")
                .source("u", "")
                .model("m", settings, "from bronze.t")
                .model("far", settings, "from m")
                .deliverDays("t", 0, 3)
                .deliverDays("u", 0, 9)
                .run();

        story.model("m", settings, "select t.* from bronze.t join bronze.u using (id)");

        assertThat(story.varve().plan(RunRequest.all()).dropped()).isEmpty();
        assertThat(story.run().dropped()).isEmpty();
        assertThat(story.run().isIdle()).isTrue();
        story.deliverDays("u", 9, 10).run();
        assertThat(Stream.of("m", "far").map(story::count)).containsExactly(3L, 3L);
    }

    @Test
    void aFileFromLastYearIsToldOfAndCanStillBeExcluded() {
        story.source("t", "keep: {all: 2d}")
                .model("m", "kind: append", "from bronze.t")
                .deliverDays("t", 0, 4)
                .run();

        assertThat(story.deliver("t", "2023-01-05", "id,v", "1,4").warnings()).contains("t_2023-01-05.csv is dated");
        story.source("t", "keep: {all: 2d}, exclude: ['*2023*']")
                .deliverDays("t", 4, 5)
                .run();

        assertThat(story.count("m")).isEqualTo(5);
        assertThat(story.count("bronze.t")).isEqualTo(2);
    }
}
