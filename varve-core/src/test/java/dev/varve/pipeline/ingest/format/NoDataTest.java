package dev.varve.pipeline.ingest.format;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What would pass for rows of data, and is none. */
class NoDataTest {
    @RegisterExtension
    final Story story = new Story();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        a,$5.00;b,$7.00;Transactions Total,$12.00        | ".* Total"             | 2
        a,5;b,7;*,12;c,1;d,2;*,3;**,15                   | "[*]", "[*][*]"        | 4
        Total,12;a,5;b,7                                 | "Total"                | 2
        a,5;b,7;Total 2024,12;c,1;d,1;e,1;f,1            | "Total [0-9]+"         | 6
        """)
    void aTotalFailsUntilItIsSkipped(String rows, String regexes, long left) {
        story.source("t", "").deliver("t", D23, ("item,amount;" + rows).split(";", -1));
        assertThat(story.failure()).contains("skip_rows: [" + regexes + "]");

        assertThat(story.source("t", "skip_rows: [" + regexes + "]").warnings()).isEmpty();
        assertThat(story.count("bronze.t")).isEqualTo(left);
        assertThat(story.source("t", "skip_rows: []").warnings()).isEmpty();
        assertThat(story.count("bronze.t")).isEqualTo(rows.split(";", -1).length);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 300})
    void aNewGroupsTotalIsFoundAmongThoseThatAreSkipped(int rows) {
        story.source("t", "skip_rows: [A Total, Grand Total]")
                .deliver(
                        "t",
                        D23,
                        ("dept,amount;" + "A,1;".repeat(rows) + "A Total," + rows + ";" + "C,4;".repeat(rows)
                                        + "C Total," + 4 * rows + ";D,1;D,1;D,1;Grand Total,9")
                                .split(";", -1));
        assertThat(story.failure()).contains("C Total", "\".* Total\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"id,site,amount;1,a,10;2,b,20;2,Total,30", "site,amount;North,100;South,50;,150"})
    void aLastRowThatMayBeATotalIsToldOf(String lines) {
        assertThat(story.source("t", "").deliver("t", D23, lines.split(";", -1)).warnings())
                .contains("skip_trailing_rows: 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {" (1)", " - Copy", "_corrected", "_1430"})
    void anExportThatWasSavedAgainIsNotAddedToTheFirst(String mark) {
        story.source("t", "files: \"landing/t_{date}*.csv\"")
                .land("t_" + D23 + ".csv", "id,n", "1,1")
                .land("t_" + D23 + mark + ".csv", "id,n", "1,2");
        assertThat(story.failure()).contains("pick");
        story.source("t", "files: \"landing/t_{date}*.csv\", pick: last").run();
        assertThat(story.rows("select n from bronze.t")).containsExactly("2");
    }

    @Test
    void theAfternoonsExportIsTheLast() {
        story.source("t", "files: \"landing/t_{date}*.csv\", pick: last");
        Stream.of("12-05AM", "11-30AM", "02-15PM", "12-40PM")
                .forEach(time -> story.land("t_" + D23 + "_" + time + ".csv", "id,made", "1," + time));
        story.run();
        assertThat(story.rows("select made from bronze.t")).containsExactly("02-15PM");
    }

    @Test
    void aCompanyWhoseFileIsLateIsToldOf() {
        story.source("t", "files: \"landing/{column:company}/{date}.csv\"")
                .land("acme/" + D23 + ".csv", "id,n", "1,1")
                .land("beta/" + D23 + ".csv", "id,n", "1,2")
                .land("acme/" + Story.D24 + ".csv", "id,n", "1,3");
        assertThat(story.warnings()).contains("no file for beta");
        assertThat(story.land("beta/" + Story.D24 + ".csv", "id,n", "1,4").warnings())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Q4 2023,Q1 2024", "P12-2023,P01-2024", "Jan,Feb"})
    void aPeriodBeforeItsYearHasNoOrderAsText(String earlier, String later) {
        story.source("t", "delivery: delta, key: id, order_by: period")
                .deliver("t", D23, "id,period", "1," + earlier, "1," + later);
        assertThat(story.failure()).contains("order_by", "type");
    }

    @Test
    void eurosWithThreeDigitsAfterAPointMayBeThousands() {
        story.source("t", "columns: {amount: double}").deliver("t", D23, "id,amount", "1,€1.200", "2,€950");
        assertThat(story.failure()).contains("decimal");
    }

    @Test
    void aTotalAtTheEndOfALongFileIsFoundAndAFirmOfThatNameIsNone() {
        story.source("t", "")
                .deliver(
                        "t",
                        D23,
                        Stream.of(
                                        Stream.of("item,amount"),
                                        Stream.generate(() -> "a,2").limit(3_000),
                                        Stream.of("Total,6000"))
                                .flatMap(lines -> lines)
                                .toArray(String[]::new));
        assertThat(story.failure()).contains("skip_rows");

        assertThat(story.deliver("t", D23, "item,amount", "Shell,5", "BP,7", "Total Energies,9")
                        .warnings())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        id~name;1~a;2~b              | delimiter
        0001Y00001940;0002N00001580  | widths
        created_at;2024-01-01        |
        order_id;ord_1;ord_2         |
        """)
    void linesThatAreNotSplitFail(String lines, String setting) {
        story.source("t", "").deliver("t", D23, lines.split(";", -1));

        if (setting != null) {
            assertThat(story.failure()).contains(setting);
            story.source("t", "header: true");
        }
        assertThat(story.run().loaded()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "_060000,_134501,2,time of day",
        "T06-00,T06-01,2,time of day",
        "_a,_b,1,same bytes",
        "_0001,_0002,2,",
        "_part0100,_part0200,2,"
    })
    void twoExportsOfOneDayAreNotAddedUnasked(String one, String other, int v, String cause) {
        story.source("t", "").land("t_" + D23 + one + ".csv", "v", "1").land("t_" + D23 + other + ".csv", "v", "" + v);

        if (cause != null) {
            assertThat(story.failure()).contains(cause, "pick");
            story.source("t", "pick: all");
        }
        story.run();
        assertThat(story.count("bronze.t")).isEqualTo(2);
    }

    @Test
    void aFileThatAloneLacksItsLineEndMayBeCut() {
        story.source("t", "")
                .source("u", "")
                .deliver("t", D23, "v", "100")
                .write("landing/u_" + D23 + ".csv", "v\n100");
        story.run();
        Stream.of("t", "u").forEach(source -> story.write("landing/" + source + "_" + D24 + ".csv", "v\n10"));

        assertThat(story.run().warnings()).singleElement().asString().contains("t_" + D24, "cut off");
    }

    @Test
    void aFileThatDiffersOnlyInDigitsIsToldOfUnlessAnotherSourceReadsIt() {
        story.source("a", "files: 'landing/shop1_{date}.csv'").source("b", "files: 'landing/shop2_{date}.csv'");
        Stream.of(1, 2).forEach(shop -> story.deliver("shop" + shop, D23, "v", "1"));
        assertThat(story.warnings()).isEmpty();

        assertThat(story.deliver("shop3", D23, "v", "1").warnings()).contains("shop3");
    }

    @Test
    void anHourInANameIsInTheSourcesZone() {
        story.source("t", "files: 'landing/t_{date:yyyyMMdd-HH}.csv', timezone: Europe/Berlin")
                .land("t_20240701-01.csv", "v", "1")
                .run();

        assertThat(story.rows("select _slice from bronze.t")).containsExactly("2024-06-30T23:00:00Z");
    }
}
