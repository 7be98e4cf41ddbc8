package dev.varve.command.why;

import static dev.varve.command.why.Books.D1;
import static dev.varve.command.why.Books.D2;
import static dev.varve.command.why.Books.D3;
import static dev.varve.command.why.Books.LEDGER;
import static dev.varve.command.why.Books.lines;
import static dev.varve.command.why.Books.report;
import static dev.varve.command.why.Books.revenue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Explanation;
import dev.varve.InvalidRequestException;
import dev.varve.Progress;
import dev.varve.SliceVersion;
import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.Varve;
import dev.varve.WhyRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What can be asked, and what the answer has. */
class WhyTest {
    private static final WhyRequest MONTH = revenue("monthly").since("pack");

    @RegisterExtension
    final Story story = Books.open();

    private void correctAndEdit() {
        report(story);
        story.deliver("sales", D1, "id,region,amount", "1,north,6", "2,south,10")
                .deliver("rates", D3, "rate", "3")
                .model("ledger", "kind: interval; key: id", LEDGER + " where s.amount > 6")
                .run();
    }

    @Test
    void eachCauseHasItsEffectWithoutTheFilesOrAWrite() {
        correctAndEdit();
        story.delete("landing");
        List<String> files = story.lakeFiles();

        assertThat(lines(story, MONTH))
                .containsExactly(
                        "190",
                        "arrived landing/rates_2024-01-03.csv 50",
                        "corrected landing/sales_2024-01-01.csv 2",
                        "edited models/ledger.sql -12",
                        "230");
        assertThat(lines(story, revenue("monthly"))).isEqualTo(lines(story, MONTH));
        assertThat(lines(story, MONTH.by("region")))
                .containsExactly(
                        "north 70",
                        "corrected landing/sales_2024-01-01.csv 2",
                        "edited models/ledger.sql -12",
                        "60",
                        "south 120",
                        "arrived landing/rates_2024-01-03.csv 50",
                        "170");
        assertThat(lines(story, MONTH.where("region = 'south'")))
                .containsExactly("120", "arrived landing/rates_2024-01-03.csv 50", "170");
        assertThat(story.varve().why(WhyRequest.of("ledger").slice(D1)).figures())
                .extracting(figure -> figure.measure() + " " + figure.after())
                .containsExactly("sum(revenue) 20", "count(*) 1");
        assertThat(story.lakeFiles()).isEqualTo(files);
    }

    @Test
    void theAnswerSaysWhichRowsCountAndWhichSlicesAreLeftOut() {
        report(story);
        story.deliver("sales", Story.day(3), "id,region,amount", "1,north,1").run();

        Explanation answer = story.varve().why(revenue("ledger").since("pack").where("id = 1"));

        assertThat(List.of(answer.slices(), answer.leftOut()))
                .containsExactly(List.of(D1, D2, D3), List.of(Story.day(3)));
        assertThat(answer.where()).isEqualTo("id = 1");
    }

    @Test
    void anEditThatOnlyTakesSlicesAwayIsACause() {
        report(story);
        story.model("ledger", "kind: interval; key: id; start: " + D2, LEDGER).run();

        assertThat(lines(story, MONTH))
                .hasSize(3)
                .startsWith("190")
                .endsWith("160")
                .element(1)
                .asString()
                .startsWith("edited models/ledger.sql");
    }

    @Test
    void aCauseComesWithItsRowsOrItsEdit() {
        correctAndEdit();

        List<Explanation.Cause> causes =
                story.varve().why(MONTH.rows()).figures().get(0).causes();

        assertThat(causes.get(1).evidence().rows())
                .extracting(row -> row.get("_change_type") + " " + row.get("amount"))
                .containsExactly("update_preimage 5", "update_postimage 6");
        assertThat(causes.get(2).evidence().diff())
                .contains("\n-" + LEDGER + "\n", "\n+" + LEDGER + " where s.amount > 6\n");
    }

    @Test
    void runsGoInTheirOrderAndAFileThatCameTwiceIsOneCause() {
        report(story);
        story.model("ledger", "kind: interval; key: id", LEDGER.replace("r.rate", "r.rate * 10"))
                .run();
        story.varve().upkeep().tag("between");
        story.deliver("sales", D2, "id,region,amount", "1,north,31").run();
        story.deliver("sales", D2, "id,region,amount", "1,north,32").run();

        assertThat(lines(story, MONTH))
                .containsExactly(
                        "190", "edited models/ledger.sql 1710", "corrected landing/sales_2024-01-02.csv 40", "1940");
        assertThat(lines(story, MONTH.until("between")))
                .containsExactly("190", "edited models/ledger.sql 1710", "1900");
        assertThat(lines(story, revenue("monthly")))
                .containsExactly("1920", "corrected landing/sales_2024-01-02.csv 20", "1940");
        assertThat(story.varve().versions("ledger", D2))
                .extracting(SliceVersion::reason)
                .containsExactly("bronze.sales changed", "bronze.sales changed", "its query changed", "new");
    }

    @Test
    void aWithdrawnFileGivesWayToTheOneBefore() {
        report(story);
        story.source("sales", "key: id, exclude: ['*02.csv']").run();

        assertThat(lines(story, MONTH)).containsExactly("190", "withdrawn landing/sales_2024-01-02.csv -30", "160");
    }

    @Test
    void aNewSliceCountsOnlyIfItIsAskedFor() {
        report(story);
        story.deliver("sales", Story.day(3), "id,region,amount", "1,north,4").run();

        assertThat(lines(story, revenue("ledger").since("pack"))).containsExactly("190", "190");
        assertThat(lines(story, revenue("ledger").since("pack").from(D3)))
                .containsExactly("100", "arrived landing/sales_2024-01-04.csv 8", "108");
    }

    @Test
    void anEditAndTheColumnThatItNeedsAreOneCause() {
        story.model("net", "kind: snapshot", "select rate as revenue from bronze.rates")
                .model("fees", "kind: table", "select sum(revenue) as revenue from net");
        report(story);
        story.model("net", "kind: snapshot", "select rate as revenue, 1 as fee from bronze.rates")
                .model("fees", "kind: table", "select sum(revenue - fee) as revenue from net")
                .run();

        assertThat(lines(story, revenue("fees").since("pack")))
                .containsExactly("2", "edited models/fees.sql (together with net) -1", "1");
    }

    @Test
    void manyFilesOfOneSourceBecomeOneCauseThatCanBeOpened() {
        story.deliverDays("days", 0, 22).source("days", "key: id");
        report(story);
        IntStream.range(0, 21).forEach(day -> story.deliver("days", Story.day(day), "id,v", "1," + (day + 1)));
        story.run();
        WhyRequest all = WhyRequest.of("bronze.days").measure("sum(v)");

        assertThat(lines(story, all)).containsExactly("231", "corrected bronze.days (21 files) 21", "252");
        assertThat(lines(story, all.cause("bronze.days"))).hasSize(23);
    }

    @Test
    void whatAFrozenSliceHoldsBackIsPending() {
        story.model("ledger", "kind: interval; key: id; freeze_after: 1d", LEDGER);
        report(story);
        story.deliver("sales", D1, "id,region,amount", "1,north,6", "2,south,10")
                .deliver("sales", D3, "id,region,amount", "1,south,55")
                .run();

        assertThat(lines(story, MONTH)).containsExactly("190", "corrected landing/sales_2024-01-03.csv 10", "200");
        assertThat(lines(story, revenue("monthly").pending()))
                .containsExactly("200", "corrected landing/sales_2024-01-01.csv 2", "202");
    }

    @Test
    void anEnvironmentIsExplainedAgainstProduction() {
        story.run();
        Story branch = story.model("ledger", "kind: interval; key: id", LEDGER + " where s.id = 1")
                .in("dev");
        branch.run();

        assertThat(lines(branch, revenue("monthly"))).containsExactly("190", "edited models/ledger.sql -20", "170");
        story.promote("dev");
        assertThat(lines(story, revenue("monthly"))).containsExactly("190", "edited models/ledger.sql -20", "170");
    }

    @Test
    void whatAVacuumHasTakenIsUnexplained() {
        story.run();
        story.deliver("sales", D1, "id,region,amount", "1,north,6", "2,south,10")
                .run();
        story.varve().upkeep().vacuum("bronze.sales", Duration.ZERO, Upkeep.Mode.CARRY_OUT);

        Explanation answer = story.varve().why(revenue("monthly"));

        assertThat(lines(answer)).containsExactly("190", "unexplained 2", "192");
        assertThat(answer.warnings()).singleElement().asString().contains("bronze.sales", "vacuum");
    }

    @Test
    void aQueryThatIsNotDeterministicIsSaidToBeSo() {
        story.model("ledger", "kind: interval; key: id", LEDGER.replace("r.rate", "r.rate + random()"));
        report(story);
        story.deliver("sales", D2, "id,region,amount", "1,north,31").run();

        Explanation answer = story.varve().why(MONTH);

        assertThat(answer.figures().get(0).unexplained()).isNotZero();
        assertThat(answer.warnings()).singleElement().asString().contains("not deterministic");
    }

    @Test
    void itCanBeStopped() {
        correctAndEdit();
        Varve impatient = story.varve().reportingTo(new Progress() {
            @Override
            public boolean wantsToStop() {
                return true;
            }
        });

        assertThatThrownBy(() -> impatient.why(MONTH)).hasMessageContaining("was stopped");
    }

    @Test
    void aWrongQuestionIsRefusedWithItsReason() {
        correctAndEdit();
        WhyRequest plain = WhyRequest.of("monthly");

        Map.of(
                        plain.measure("revenue"), "takes an aggregate",
                        plain.measure("max(region)"), "must give a number",
                        plain.measure("sum(revenu)"), "revenu",
                        plain.where("region in (select region from ledger)"), "no other table",
                        plain.by("regoin"), "Did you mean region",
                        plain.slice("2023-01"), "It has 2024-01",
                        plain.since("pakc"), "pack",
                        plain.since("v1").until("v0"), "Swap the two",
                        plain.pending().since("pack"), "Leave out --since")
                .forEach((request, advice) -> assertThatThrownBy(
                                () -> story.varve().why(request))
                        .isInstanceOf(InvalidRequestException.class)
                        .hasMessageContaining(advice));
    }
}
