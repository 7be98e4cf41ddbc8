package dev.varve.command.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.Story;
import dev.varve.TestReport;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TestRunnerTest {
    @RegisterExtension
    final Story story = new Story().hr();

    /** Runs one test, which is given without its name, and returns why it fails. */
    private String test(String yaml) {
        story.write("tests/a.yaml", "- name: it\n" + yaml.indent(2));
        return story.varve().test(List.of()).tests().get(0).message();
    }

    @Test
    void aLaterStepCorrectsADeliveryInEitherForm() {
        story.source(
                "t",
                "delivery: events, event_time: ts, format: csv, delimiter: ';', decimal: ',', skip_leading_rows: 1, encoding: windows-1252");
        story.model("sums", "kind: interval", "select sum(v) as v, max(who) as who from bronze.t");

        assertThat(test("""
            steps:
              - given:
                  bronze.t: {2020-06-24: [{ts: "2020-06-23T10:00:00Z", v: 1.5, who: Jörg}, {ts: 2020-06-24 10:00:00, v: 0.1}, {ts: 2020-06-24 11:00:00, v: 0.2}]}
                expect:
                  sums: [{_slice: 2020-06-23, v: 1.5, who: Jörg}, {_slice: 2020-06-24, v: 0.3}]
              - given:
                  bronze.t:
                    2020-06-24: |
                      A title
                      ts;v;who
                      2020-06-23 10:00:00;2,5;Änne
                expect:
                  sums: |
                    _slice,v,who
                    2020-06-23,2.5,Änne
            """)).isEmpty();
        assertThat(story.root().resolve("lake")).doesNotExist();
    }

    @Test
    void aFailureShowsTheRowsThatDiffer() {
        assertThat(test("""
            given:
              bronze.employees: {2020-06-23: [{id: 1, code: HR}, {id: 2}, {id: 3, code: IT}]}
              bronze.departments: {2020-06-23: [{code: HR, name: People}, {code: IT, name: Computing}]}
            expect:
              silver.staff: [{id: 1, name: Staff}, {id: 2}, {id: 2}, {id: 3, name: Computing}]
            """)).isEqualTo("""
            tests/a.yaml, line 6: silver.staff lacks 2 rows, and has 1 row that it should not.
                       id  name
              surplus  1   People
              missing  1   Staff
              missing  2   NULL""");
    }

    @Test
    void aGivenModelHasItsRealTypesAndReadsAsItsKindDoes() {
        story.rows("create table rates as select 1.25::decimal(4,2) as rate, {'a': [1]} as detail");
        story.model("history", "kind: scd2; key: id", "select id, name from silver.staff");
        story.model(
                "monthly",
                "kind: snapshot; grain: month",
                "select count(name) * any_value(rate) as n, any_value(detail) as detail, $today as today from silver.staff, rates");
        story.model("seen", "kind: view", "select count(*) as n from silver.staff");

        assertThat(test("""
            date: 2020-07-05
            given:
              silver.staff: [{_slice: 2020-06-23, id: 1}, {_slice: 2020-06-25, id: 1, name: 12}]
              rates: [{rate: 2, detail: {a: [1, 2]}}]
            expect:
              monthly: [{_slice: 2020-06, n: 2, detail: {a: [1, 2]}, today: 2020-07-05}]
              history: [{name: null, _valid_from: 2020-06-23, _valid_to: 2020-06-25}, {name: "12", _valid_from: 2020-06-25}]
              seen: {2020-06-24: [{n: 1}]}
            """)).isEmpty();
    }

    @Test
    void withoutAnyDataTheGivenRowsTellTheTypes() {
        story.delete("landing");
        story.model("older", "", "select id + 1 as next, hired + 1 as day from silver.staff");

        assertThat(test("""
            given: {silver.staff: {2020-06-23: [{id: 1, hired: 2020-01-31}]}}
            expect: {older: [{next: 2, day: 2020-02-01}]}
            """)).isEmpty();
    }

    @Test
    void aStepMayExpectAFailure() {
        story.source("t", "delivery: cdc, key: id, expect: [{name: positive, check: id > 0}]")
                .model("now", "kind: merge; key: id", "select id from bronze.t");

        assertThat(test("""
            steps:
              - given: {bronze.t: {2020-06-23: [{op: I, id: 0}]}}
                fails: {bronze.t: positive}
                expect: {now: []}
              - given: {bronze.t: {2020-06-23: [{op: I, id: 1}, {op: I, id: 2}, {op: D, id: 1}]}}
                expect: {now: [{id: 2}]}
              - fails: {bronze.t: positive}
            """)).isEqualTo("In step 3:\ntests/a.yaml, line 8: bronze.t should have failed, and did not.");
    }

    @Test
    void theLawMustHoldAfterTheLastStep() {
        story.model("dice", "", "select id, random() as r from silver.staff");

        assertThat(test("given: {silver.staff: {2020-06-23: [{id: 1}]}}\nexpect: {dice: [{id: 1}]}"))
                .contains("a run from scratch would leave others", "dice");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "bronze.employees: {2020-06-23: []} | silver.staff: [] | bronze.departments has nothing yet. Give it rows",
                "bronze.employes: {2020-06-23: []} | silver.staff: [] | Did you mean bronze.employees?",
                "bronze.employees: [{id: 1}] | silver.staff: [] | give its rows under a date",
                "silver.staff: {2020-06-23: [{idd: 1}]} | silver.staff: [] | Did you mean id?",
                "silver.staff: {2020-06-23: [{id: 1}]} | silver.staff: [{nmae: a}] | Did you mean name?",
                "silver.staff: {2020-06-23: [{id: 1}]} | silver.staff: [{id: 1.2}] | id is of the type long, which cannot hold 1.2",
                "silver.staff: {2020-06-23: [{id: 1}]} | silver.staff: [] | has 1 row that it should not",
                "silver.staff: {2020-06-23: [{id: 1}]} | silver.staff: [{}, {}] | lacks 2 rows"
            })
    void aMistakeFailsTheTestAndSaysWhatItIs(String given, String expect, String message) {
        assertThat(test("given: {%s}\nexpect: {%s}".formatted(given, expect))).contains(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "given: {} | expects nothing",
                "expects: {} | Did you mean expect?",
                "expect: {silver.staff: } | as a list",
                "expect: {silver.staff: {id: 1}} | Rows go in a list",
                "expect: {silver.staff: [{id:1}]} | space after the colon"
            })
    void aFileThatIsNoTestIsRefused(String yaml, String message) {
        assertThatThrownBy(() -> test(yaml))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContainingAll("tests/a.yaml, line ", message);
    }

    @Test
    void testsAreChosenByNameFileOrTable() {
        story.write(
                "tests/a.yaml", "- {name: one, given: {silver.staff: {2020-06-23: []}}, expect: {silver.staff: []}}");
        story.write(
                "tests/more/b.yml",
                "- {name: two, given: {bronze.employees: {2020-06-23: []}}, expect: {bronze.employees: []}}");

        assertThat(Stream.of("one", "b", "silver.staff")
                        .map(name -> story.varve().test(List.of(name))))
                .allMatch(TestReport::ok)
                .extracting(report -> report.tests().get(0).name())
                .containsExactly("one", "two", "one");
        assertThatThrownBy(() -> story.varve().test(List.of("on"))).hasMessageContaining("Did you mean one?");
    }

    @Test
    void aSlipDoesNotMakeATestPass() {
        story.source("t", "")
                .deliver("t", "2020-06-23", "id,status", "1,paid")
                .model("m", "kind: snapshot", "select id from bronze.t where status <> 'void'");

        assertThat(test("given: {bronze.t: {2020-06-23: [{id: 1, staus: paid}]}}\nexpect: {m: []}"))
                .contains("Did you mean status?");
        assertThat(test("given: {bronze.t: {2020-06-23: [{id: 1, status: paid}]}}\nexpect: {m: {2019-06-23: []}}"))
                .contains("Check the date");
        assertThatThrownBy(() -> test("given: {bronze.t: {2020-06-23: [{id: 1,000}]}}\nexpect: {m: []}"))
                .hasMessageContaining("cut a value in two");
    }
}
