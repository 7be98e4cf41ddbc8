package dev.varve.command.why;

import static dev.varve.command.why.Books.D1;
import static dev.varve.command.why.Books.D2;
import static dev.varve.command.why.Books.D3;
import static dev.varve.command.why.Books.LEDGER;
import static dev.varve.command.why.Books.lines;
import static dev.varve.command.why.Books.report;
import static dev.varve.command.why.Books.revenue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each sort of cause is found and named, through each kind of model. */
class CausesTest {
    @RegisterExtension
    final Story story = Books.open();

    private List<String> since(String table) {
        return lines(story, revenue(table).since("pack"));
    }

    @Test
    void aViewAMacroAndAVariableAreEachAnEdit() {
        story.set("vars", "{fee: 0}").write("macros/scale.sql", "create macro scaled(x) as x;");
        story.model("counted", "kind: view", "select * from bronze.sales")
                .model("net", "kind: snapshot", "select scaled(amount) - $fee as revenue from counted");
        report(story);
        story.set("vars", "{fee: 1}").run();
        story.write("macros/scale.sql", "create macro scaled(x) as 2 * x;");
        story.run();
        story.model("counted", "kind: view", "select * from bronze.sales where id = 1")
                .run();

        assertThat(since("net"))
                .containsExactly(
                        "95",
                        "edited varve.yaml (var fee) -4",
                        "edited macros/scale.sql (macro scaled) 95",
                        "edited models/counted.sql -19",
                        "167");
    }

    @Test
    void aCorrectionReachesARunningTotalAHistoryAndAMerge() {
        story.source("paid", "delivery: events, event_time: ts")
                .deliver("paid", D1, "id,ts,amount", "1," + D1 + "T10:00:00Z,5")
                .deliver("paid", D2, "id,ts,amount", "1," + D2 + "T10:00:00Z,7", "2," + D2 + "T10:00:00Z,1")
                .model(
                        "total",
                        "kind: interval; read: {total: previous}; columns: {revenue: long}",
                        "select (coalesce(sum(amount), 0) + coalesce((select revenue from total), 0))::bigint as revenue from bronze.paid")
                .model("history", "kind: scd2; key: id", "select id, amount * 2 as revenue from bronze.sales")
                .model(
                        "newest",
                        "kind: merge; key: id; order_by: ts",
                        "select id, ts, amount as revenue from bronze.paid")
                .model("copied", "kind: append", "select amount as revenue from bronze.paid");
        report(story);
        story.deliver("paid", D1, "id,ts,amount", "1," + D1 + "T10:00:00Z,6", "3," + D1 + "T10:00:00Z,100")
                .deliver("sales", D2, "id,region,amount", "1,north,5")
                .run();
        String corrected = "corrected landing/paid_2024-01-01.csv ";

        assertThat(lines(story, revenue("total").slice(D2))).containsExactly("13", corrected + 101, "114");
        assertThat(since("copied")).containsExactly("13", corrected + 101, "114");
        assertThat(since("newest")).containsExactly("8", corrected + 100, "108");
        assertThat(since("history")).containsExactly("190", "corrected landing/sales_2024-01-02.csv -60", "130");
    }

    @Test
    void aFreeTableHasChanged() {
        story.varve().sql("create table factor as select 1 as times").close();
        story.model("scaled", "kind: table", "select sum(revenue * times) as revenue from ledger, factor");
        report(story);
        story.varve().sql("update factor set times = 3").close();
        story.run();

        assertThat(since("scaled")).containsExactly("190", "changed factor 380", "570");
    }

    @Test
    void aPinnedSliceDoesNotSeeACorrection() {
        story.deliver("rates", D2, "rate", "4").run();
        story.run(RunRequest.select("ledger").slice(D3).pin("bronze.rates", D1));
        report(story);
        story.deliver("rates", D2, "rate", "5").run();

        assertThat(since("monthly")).containsExactly("250", "corrected landing/rates_2024-01-02.csv 30", "280");
        assertThat(lines(story, revenue("ledger").slice(D3).since("v0")))
                .containsExactly("200", "edited ledger (the pins) -100", "100");
    }

    @Test
    void aRenamedTableIsFollowed() {
        report(story);
        story.delete("models/ledger.sql");
        story.model("journal", "kind: interval; key: id; was: ledger", LEDGER)
                .model(
                        "monthly",
                        "kind: interval; grain: month",
                        "select region, sum(revenue) as revenue from journal group by region")
                .deliver("sales", D2, "id,region,amount", "1,north,31")
                .run();

        assertThat(since("monthly")).containsExactly("190", "corrected landing/sales_2024-01-02.csv 2", "192");
        assertThat(since("journal")).isEqualTo(since("monthly"));
    }

    @Test
    void aSourcesSettingsAreAnEdit() {
        report(story);
        story.source("sales", "key: id, nulls: ['10']").run();

        assertThat(since("monthly")).containsExactly("190", "edited bronze.sales -20", "170");
    }
}
