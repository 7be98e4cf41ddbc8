package dev.varve.pipeline.quality;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpectationsTest {
    private static final String EVENTS = "delivery: events, event_time: ts";

    @RegisterExtension
    final Story story = new Story();

    private void orders(String settings) {
        story.source("orders", EVENTS).source("customers", "key: id");
        story.model("orders", "kind: interval; " + settings, "select customer, amount from bronze.orders");
        story.deliver("customers", D23, "id,credit,mail", "1,15,a");
        story.deliver(
                "orders",
                D23,
                "ts,customer,amount",
                D23 + "T10:00:00Z,1,10",
                D23 + "T10:00:00Z,2,20",
                D23 + "T10:00:00Z,,1");
    }

    @Test
    void aQuarantinedRowComesBackWhenWhatItReferencesArrives() {
        orders("expect: [{name: known, references: {customer: bronze.customers.id}, else: quarantine}]");
        story.run();
        assertThat(story.rows("select amount from orders order by 1")).containsExactly("1", "10");
        assertThat(story.rows("select reason from orders__rejects")).containsExactly("it fails the expectation known.");

        story.deliver("customers", D23, "id,credit,mail", "1,15,b");
        assertThat(story.builds("orders")).isEmpty();
        story.deliver("customers", D23, "id,credit,mail", "1,15,b", "2,15,c");
        assertThat(story.builds("orders")).containsExactly(D23);

        assertThat(story.count("orders")).isEqualTo(3);
        assertThat(story.varve().reproduce("orders", D23, 0L).identical()).isTrue();
    }

    @Test
    void aSubqueryMayNameTheRowByItsTable() {
        orders(
                "expect: [{check: 'orders.amount <= (select credit from bronze.customers c where c.id = orders.customer)', else: drop}]");
        story.run();
        story.deliver("customers", D23, "id,credit,mail", "1,5,a");

        assertThat(story.rows("select amount from orders")).containsExactly("10");
        story.run();
        assertThat(story.count("orders")).isZero();
    }

    @Test
    void aTableThatOnlyACheckReadsAddsAndRemovesNoSlice() {
        story.source("t", "").source("lookup", "").deliver("t", D23, "id", "1").deliver("t", D24, "id", "1");
        story.deliver("lookup", D24, "id", "1").deliver("lookup", D26, "id", "1");
        story.model("m", "kind: snapshot; expect: [{references: {id: bronze.lookup.id}, else: warn}]", "from bronze.t");

        assertThat(story.builds("m")).containsExactly(D23, D24);
    }

    @Test
    void severalColumnsAreOneKeyAndATableMayReferenceItself() {
        story.source("t", "").deliver("t", D23, "id,region,boss", "1,n,", "2,n,1", "3,s,1");
        story.model(
                "staff", "expect: [{references: {boss: staff.id, region: staff.region}, else: drop}]", "from bronze.t");
        story.run();

        assertThat(story.rows("select id from staff order by 1")).containsExactly("1", "2");
        assertThat(story.varve().reproduce("staff", null, null).identical()).isTrue();
    }

    @Test
    void anAggregateSeesWhatWouldBeStoredEvenIfThatIsNothing() {
        orders("expect: [{check: amount > 100, else: drop}, {name: not empty, check: 'count(*) > 0'}]");
        assertThat(story.failure()).contains("\"not empty\" (count(*) > 0) fails over its 0 rows");

        orders(
                "expect: [{name: adds up, check: 'sum(amount) = (select sum(amount) + 1 from bronze.orders)', else: warn}]");
        RunReport report = story.run();
        assertThat(report.warnings()).containsExactly("orders " + D23 + ": the expectation \"adds up\" fails.");
        assertThat(report.expectations())
                .containsExactly(new RunReport.Checked("orders", D23, "adds up", "warn", 1, true));
    }

    @Test
    void anAggregateSeesAllOfAMergeAndAllFilesOfADelivery() {
        story.source("t", "delivery: delta, key: id, expect: [{name: few, check: 'count(*) < 3'}]");
        story.model("m", "kind: merge; key: id; expect: [{name: light, check: 'sum(v) < 10'}]", "from bronze.t");
        story.deliver("t", D23, "id,v", "1,4", "2,4").run();
        story.deliver("t", D24, "id,v", "2,5").run();

        story.land("t_" + D24 + "_b.csv", "id,v", "3,1");
        assertThat(story.failure()).contains("m null", "light");
        story.land("t_" + D24 + "_c.csv", "id,v", "3,0");
        assertThat(story.failure()).contains("bronze.t " + D24, "few");
    }

    @Test
    void aSourceWaitsForWhatItReferencesAndIsLoadedAgainWhenThatChanges() {
        story.source("a", "expect: [{references: {Customer ID: known.id}, else: quarantine}]")
                .source("customers", "");
        story.model("known", "kind: snapshot", "select id from bronze.customers")
                .model("n", "kind: snapshot", "select count(*) as n from bronze.a");
        story.deliver("a", D23, "Customer ID", "1", "2");
        assertThat(story.run().blocked()).extracting(RunReport.Blocked::table).contains("bronze.a", "n");

        story.deliver("customers", D23, "id", "1").run();
        assertThat(story.rows("select n from n")).containsExactly("1");
        assertThat(story.run().isIdle()).isTrue();
        story.deliver("customers", D23, "id", "1", "2");

        assertThat(story.run().loaded())
                .extracting(RunReport.Loaded::reason)
                .contains("known, which its checks read, changed");
        assertThat(story.rows("select n from n")).containsExactly("2");
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
        assertThat(story.varve().reproduce("bronze.a", D23, 0L).identical()).isTrue();
    }

    @Test
    void aDropIsHeldBackUntilItIsAcceptedAndThenStaysAccepted() {
        story.source("t", "expect: [{max_drop: 20%}]");
        story.deliver("t", D23, "v", "1", "2", "3", "4", "5")
                .deliver("t", D24, "v", "1", "2", "3", "4")
                .deliver("t", D25, "v", "1", "2");
        story.deliver("t", D26, "v", "1", "2", "3", "4");
        assertThat(story.failure())
                .isEqualTo(
                        "bronze.t %s: The expectation \"max_drop: 20%%\" allows a drop of 20%%. It has 2 rows, and %s had 4 rows. Correct the input, or if the drop is real, accept it with: varve run bronze.t --slice %1$s --force"
                                .formatted(D25, D24));

        assertThat(story.run(RunRequest.select("bronze.t").slice(D25).force()).warnings())
                .singleElement()
                .asString()
                .contains("accepted");
        story.deliver("t", D25, "v", "1", "3").run();

        assertThat(story.count("bronze.t")).isEqualTo(15);
    }

    @Test
    void anUnslicedTableIsComparedWithItsLastBuildButAnEraseIsNotHeldUp() {
        story.source("t", "")
                .model("m", "", "from bronze.t")
                .deliver("t", D23, "v", "1", "2")
                .run();
        story.model("m", "expect: [{max_drop: 10%}]", "from bronze.t");
        assertThat(story.run().isIdle()).isTrue();

        story.varve().upkeep().erase("bronze.t", "v", "2", Upkeep.Mode.CARRY_OUT);
        assertThat(story.count("m")).isEqualTo(1);
        story.deliver("t", D24, "v");
        assertThat(story.failure()).contains("It has 0 rows, and before, it had 1 row", "varve run m --force");
    }

    @Test
    void aCheckThatGivesSeveralValuesFails() {
        orders("expect: [{check: 'columns(*) is not null'}]");

        assertThat(story.failure()).contains("one value for each row");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{check: count(*) > 0, else: drop} | else must be fail or warn",
                "{max_drop: 20%, else: quarantine} | else must be fail or warn",
                "{max_drop: 20} | is not a share",
                "{check: v > 0, max_drop: 20%} | exactly one of",
                "{references: bronze.t.v} | write references as",
                "{references: {v: id}} | is not a table's column",
                "{references: {v: bronze.tt.v}} | Did you mean bronze.t?",
                "{references: {v: reader.v}} | m → reader → m",
                "{check: v in (from read_csv('x.csv'))} | Make it a source"
            })
    void aWrongExpectationIsRefusedWithItsLine(String expectation, String message) {
        story.source("t", "")
                .model("m", "expect: [" + expectation + "]", "from bronze.t")
                .model("reader", "", "from m");

        assertThatThrownBy(story::run)
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContainingAll(".sql, line ", message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "select count(*) from m where v < 0 | must be true or false",
                "exists (from m select 1) | fails over its 0 rows",
                "(select count(*) from m) = (select count(*) from bronze.t) | fails over its 0 rows"
            })
    void aSubqueryDoesNotPassByAccident(String check, String message) {
        story.source("t", "")
                .deliver("t", D23, "v", "1")
                .model("m", "expect: [{check: '" + check + "'}]", "select v from bronze.t where v > 5");

        assertThat(story.failure()).contains(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "exists (select 1 from bronze.t where v = t.v) | Give that table an alias",
                "w in (select w from bronze.t) | which has no such column",
                "w::text <> '$today' | Remove the quotes"
            })
    void aNameThatMeansSomethingElseIsWarnedOf(String check, String message) {
        story.source("t", "")
                .deliver("t", D23, "v", "1")
                .model("silver.t", "expect: [{check: \"" + check + "\"}]", "select v, v + 1 as w from bronze.t");

        assertThat(story.warnings()).contains(message);
    }
}
