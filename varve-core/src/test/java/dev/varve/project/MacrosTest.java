package dev.varve.project;

import static dev.varve.Story.D23;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.RunReport;
import dev.varve.Story;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MacrosTest {
    @RegisterExtension
    final Story story = new Story(Map.of("REGION", "o'brien'); --"));

    private void macros(String text) {
        story.write("macros/all.sql", text);
    }

    private List<String> builtTables() {
        return story.run().built().stream()
                .map(built -> built.table() + ": " + built.reason())
                .toList();
    }

    @Test
    void aVariableIsALiteralOfItsOwnType() {
        story.set(
                "vars",
                "{n: 3, big: 3000000000, vat: 0.19, since: 2020-06-24, on: true, zip: 007, code: '12', region: '${REGION}', ids: [1, 2], none: null}");
        story.model(
                "t",
                "",
                "select $N as n, $big as big, $vat as vat, $since - $n as since, $on as o, $zip as zip, $code as code, $region as region, 2 in $ids as has, $none is null as none");
        story.run();

        assertThat(story.columns("t"))
                .containsExactly(
                        "n integer",
                        "big long",
                        "vat decimal(3,2)",
                        "since date",
                        "o boolean",
                        "zip string",
                        "code string",
                        "region string",
                        "has boolean",
                        "none boolean");
        assertThat(story.rows("select * exclude (_inserted_at) from t"))
                .containsExactly("3 3000000000 0.19 2020-06-21 true 007 12 o'brien'); -- true true");
    }

    @Test
    void anEditRebuildsOnlyTheUsersAndReproduceUsesWhatWas() {
        story.set("vars", "{vat: 10}").source("t", "").deliver("t", D23, "v", "1");
        macros(
                "create macro outer_one(x) as cents(x) + $vat;\ncreate or replace temp macro cents(x) as x * 100; create macro unused() as 1");
        story.model("seen", "kind: view", "select outer_one(v) as v from bronze.t")
                .model("a", "", "from seen");
        story.model("b", "", "select v from bronze.t");
        story.run();

        macros(
                "-- Moved.\ncreate macro cents(x) as x  *  100; create macro outer_one(x) as cents(x) + $vat; create macro unused() as 2;");
        assertThat(builtTables()).isEmpty();
        macros("create macro cents(x) as x * 1000; create macro outer_one(x) as cents(x) + $vat");
        assertThat(builtTables()).containsExactly("a: the macro cents changed");
        story.set("vars", "{vat: 20, other: 1}");
        assertThat(builtTables()).containsExactly("a: $vat changed");

        assertThat(story.rows("select a.v, seen.v, cents($other) from a, seen")).containsExactly("1020 1020 1000");
        assertThat(story.varve().reproduce("a", null, 0L).identical()).isTrue();
    }

    @Test
    void aTableThatOnlyAMacroReadsIsAnInput() {
        story.source("t", "")
                .source("rates", "")
                .deliver("t", D23, "v", "1", "5")
                .deliver("rates", D23, "rate", "2");
        story.model("rates", "kind: view", "from bronze.rates");
        macros("""
            create macro converted(x) as x * (select rate from rates), (x, y) as converted_by(x, y);
            create macro converted_by(x, y) as x * y;
            create macro above(least_v) as table select v from bronze.t where v > least_v;
            """);
        story.model("a", "kind: snapshot", "select converted(v) as v, converted(v, 3) as w from above(2)");
        story.run();
        story.deliver("rates", D23, "rate", "4").deliver("t", D23, "v", "1", "6");
        story.run();

        assertThat(story.rows("select v, w from a")).containsExactly("24 18");
        assertThat(story.rows("select converted(v) from above(5)")).containsExactly("24");
        assertThat(story.varve().project().inputs("a")).containsExactly("bronze.t", "rates");
    }

    @Test
    void aPlainMacroUsesOnlyItsArguments() {
        macros("create macro twice(x) as x * 2");
        story.source("t", "")
                .model("a", "", "select twice(v) as v from bronze.t")
                .deliver("t", D23, "v,w", "1,1");
        story.run();
        story.deliver("t", D23, "v,w", "1,2");

        assertThat(builtTables()).isEmpty();
    }

    @Test
    void todayMakesItsUsersStaleEachDayAndWarnsOfNothingAgain() {
        story.source("t", "").deliverDays("t", 0, 12);
        story.model("ages", "kind: snapshot", "select $today - $slice as age, now() is null as never from bronze.t");
        assertThat(story.runOn("2024-02-01").warnings()).hasSize(1);
        assertThat(story.runOn("2024-02-01").isIdle()).isTrue();

        RunReport next = story.runOn("2024-02-02");

        assertThat(next.built()).hasSize(12).allMatch(built -> built.reason().equals("$today changed"));
        assertThat(next.warnings()).isEmpty();
        assertThat(story.rows("select max(age) from ages")).containsExactly("32");
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "create macro f(x) as x + nothing | select f(1) as v | macros/all.sql, line 2: in the macro f",
                "create macro f(x) as x + 1 | select f('a'::text) as v | f (macros/all.sql, line 2)",
                "create macro f(x) as x::int | select f(s) as v from (values ('a')) t(s) | f (macros/all.sql, line 2)"
            })
    void anErrorInsideAMacroNamesItsFile(String macro, String query, String message) {
        macros("\n" + macro);
        story.model("a", "", query);

        assertThat(story.failure()).contains(message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{} | select 1 | macros/all.sql, line 1: a file of macros holds only",
                "{} | create macro f(x) as x; attach 'x' | holds only",
                "{} | create macro lower(x) as x | DuckDB has a function lower",
                "{} | create macro f(x) as x; create macro F(y) as y | also defined",
                "{} | create macro f(x) as g(x); create macro g(x) as f(x) | f → g → f",
                "{} | create macro f(x) as x create macro g(x) as x | End each macro with a semicolon",
                "{} | create macro f(x) as (from read_csv('x.csv')) | Make it a source",
                "{vat: 1} | create macro f(x) as x * $vta | Did you mean $vat?",
                "{} | create macro f(x) as $slice | has no value in a",
                "{today: 1} | | Varve gives $today its value",
                "{a-b: 1} | | cannot name a variable",
                "{ids: [1, a]} | | mixes texts",
                "{v: } | | v needs a value"
            })
    void aMistakeIsRefusedBeforeAnythingRuns(String vars, String macros, String message) {
        macros(macros == null ? "" : macros);
        story.set("vars", vars).model("a", "", "select f(1) as v");

        assertThatThrownBy(story::run)
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(message);
    }
}
