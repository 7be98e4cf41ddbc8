package dev.varve.pipeline.ingest.format;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each rule is tried on a short file, which Java reads, and far down in a long one, which the engine reads. */
class CsvRowsTest {
    @RegisterExtension
    final Story story = new Story();

    private Story deliver(String settings, String head, int rows, IntFunction<String> row, String... tail) {
        return story.source("t", settings)
                .deliver(
                        "t",
                        D23,
                        Stream.of(Stream.of(head), IntStream.range(1, rows + 1).mapToObj(row), Stream.of(tail))
                                .flatMap(lines -> lines)
                                .toArray(String[]::new));
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 3_000})
    void aStrayDelimiterBeforeAnEmptyLastColumnIsABadRow(int rows) {
        deliver(
                        "on_bad_row: quarantine",
                        "id,amount,fee,note",
                        rows,
                        i -> i + ",10.50,3," + (i % 2 == 0 ? "" : "x"),
                        "0,1,250.00,3,",
                        "-1,2.50,3,")
                .run();
        assertThat(story.rows("select raw from bronze.t__rejects")).containsExactly("0,1,250.00,3,");
        assertThat(story.count("bronze.t")).isEqualTo(rows + 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 3_000})
    void aSpareDelimiterWarnsWhereNoRowEndsEmpty(int rows) {
        assertThat(deliver("", "id,name", rows, i -> i + ",a", "0,b,", "-1,c").warnings())
                .contains("3 fields", "stray delimiter");
        assertThat(story.rows("select name from bronze.t where id = 0")).containsExactly("b");
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 3_000})
    void aDelimiterAfterEveryRowDoesNoHarm(int rows) {
        assertThat(deliver("", "id,name", rows, i -> i + (i % 2 == 0 ? ",a," : ",,"))
                        .warnings())
                .isEmpty();
        assertThat(story.rows("select count(*), count(name) from bronze.t")).containsExactly(rows + " " + rows / 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 3_000})
    void aTotalIsRefusedAndCanBeSkipped(int rows) {
        assertThat(deliver("", "site,amount", rows, i -> "s" + i + ",2", "Total," + 2 * rows)
                        .failure())
                .contains("skip_rows: [\"Total\"]");
        assertThat(story.source("t", "skip_trailing_rows: 1").warnings()).isEmpty();
        assertThat(story.rows("select sum(amount) from bronze.t")).containsExactly("" + 2 * rows);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 3_000})
    void aFooterThatMakesAColumnTextIsToldOf(int rows) {
        assertThat(deliver("", "id,amount", rows, i -> i + ",2", "End of report,")
                        .warnings())
                .contains("End of report", "skip_trailing_rows: 1");
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 3_000})
    void unitsAreToldOfAndCanBeSkipped(int rows) {
        assertThat(deliver("", "id,weight\n,kg", rows, i -> i + ",2.5").warnings())
                .contains("\"kg\"", "skip_after_header: 1");
        assertThat(story.source("t", "skip_after_header: 1").warnings()).isEmpty();
        assertThat(story.columns("bronze.t")).containsExactly("id long", "weight double");
        assertThat(story.count("bronze.t")).isEqualTo(rows);
    }

    @ParameterizedTest
    @ValueSource(strings = {"skip_trailing_rows", "skip_after_header"})
    void aSkippedRowThatLooksLikeDataIsToldOf(String setting) {
        assertThat(deliver(setting + ": 1", "id,amount", 5, i -> i + ",2.5").warnings())
                .contains("looks like data", setting);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 3_000})
    void aRepeatedHeaderIsSkippedWithAWarning(int rows) {
        assertThat(deliver("", "id,name", rows, i -> i + ",a", "id,name", "0,b").warnings())
                .contains("repeats its header in line " + (rows + 2));
        assertThat(story.count("bronze.t")).isEqualTo(rows + 1);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 3_000})
    void dittoMarksThatSwallowRowsAreToldOf(int rows) {
        assertThat(deliver("", "id,name,n", rows, i -> i + ",a,1", "-1,\",1", "-2,\",1", "-3,b,1")
                        .warnings())
                .contains("quote: none");
        story.source("t", "quote: none").run();
        assertThat(story.count("bronze.t")).isEqualTo(rows + 3);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 3_000})
    void commentsEscapesAndPaddingGoWhereTheSourceSaysSo(int rows) {
        deliver(
                        "comment: '#', escape: '\\', trim: true",
                        "# made today\nid,name",
                        rows,
                        i -> i + ",  a  ",
                        "# a \"remark",
                        "-1,\"12\\\" \\\\ C:\\x\"",
                        "-2,\" b \"",
                        "-3,\"x\n# y\"",
                        "-4,c\\,d")
                .run();
        assertThat(story.rows("select name from bronze.t where id < 2 order by id desc"))
                .containsExactly("a", "12\" \\ C:\\x", " b ", "x\n# y", "c,d");
    }

    @Test
    void aFirstLineOfDataIsNotTakenForTheHeader() {
        assertThat(story.source("t", "")
                        .deliver("t", D23, "2020-01-01,rent,9.50", "2020-01-02,food,4.25")
                        .failure())
                .contains("header: false", "header: true");
        story.source("t", "header: false, layouts: [{columns: [day, what, amount]}]")
                .run();
        assertThat(story.rows("select sum(amount) from bronze.t")).containsExactly("13.75");
    }

    @Test
    void aHeaderMayBeDeclaredAndDatesMayHeadNumbers() {
        story.source("t", "header: true")
                .deliver("t", D23, "size,0.5", "a,1.5")
                .source("u", "")
                .deliver("u", D23, "place,2020-01-01", "a,3")
                .run();
        assertThat(List.of(story.count("bronze.t"), story.count("bronze.u"))).containsExactly(1L, 1L);
    }

    @Test
    void aHashBeginsATitleUnlessItsLineFitsTheColumns() {
        story.source("t", "")
                .deliver("t", D23, "# Export, March", "id,name,n", "1,a,2")
                .source("u", "")
                .deliver("u", D23, "#,name", "1,a")
                .run();
        assertThat(story.latest("from bronze.t")).containsExactly("1 a 2");
        assertThat(story.latest("from bronze.u")).containsExactly("1 a");
    }

    @Test
    void aHeaderOfTwoRowsGetsTheSettingThatKeepsTheLowerOne() {
        assertThat(story.source("t", "")
                        .deliver("t", D23, "Site,Sales,Sales", "name,units,euros", "a,1,2.5", "b,2,3.5")
                        .failure())
                .contains("skip_leading_rows: 1")
                .doesNotContain("ragged");
    }

    @Test
    void equalHeadersAreNumberedOnRequest() {
        assertThat(story.source("t", "")
                        .deliver("t", D23, "amount,amount_2,amount", "1,2,3")
                        .failure())
                .contains("duplicate_headers");
        story.source("t", "duplicate_headers: number").run();
        assertThat(story.rows("select amount, amount_2, amount_3 from bronze.t"))
                .containsExactly("1 2 3");
    }

    @Test
    void aDeclaredColumnThatNoFileHasHadIsNotTakenForARenamedOne() {
        story.source("t", "columns: {later: string}")
                .deliver("t", D23, "id", "1")
                .run();
        assertThat(story.deliver("t", D24, "id,desk", "1,2").warnings())
                .contains("desk")
                .doesNotContain("was:");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ,,300                                   | skip_trailing_rows: 1
            Gesamtergebnis,,301                     | skip_trailing_rows: 1
            Total: Ads,x,7~Total: Account,x,7       | skip_trailing_rows: 2
            Total,,7~,,~"Filters:~Year is 2024",,   | skip_trailing_rows: 2
            North Total,,30~South,x,1               | skip_rows
            Total Energies,Paris,5                  |
            """)
    void totalsOfManyKindsAreToldOf(String tail, String advice) {
        for (int rows : List.of(30, 3_000)) {
            List<String> warnings = deliver("", "site,item,amount", rows, i -> "s" + i + ",x,10", tail.split("~", -1))
                    .run()
                    .warnings();
            assertThat(warnings).hasSize(advice == null ? 0 : 1).allMatch(warning -> warning.contains(advice));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"day,text,v~2020-01-01,a,1.5~2020-01-02,,3.5", "name,v~a,$1.00~b,$2.00"})
    void aLastRowWithAGapOrWithoutNumbersLooksLikeDataToo(String lines) {
        assertThat(story.source("t", "skip_trailing_rows: 1")
                        .deliver("t", D23, lines.split("~", -1))
                        .warnings())
                .contains("looks like data");
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 3_000})
    void aSecondHeaderInAnotherOrderFailsTheDelivery(int rows) {
        assertThat(deliver(
                                "on_bad_row: quarantine",
                                "id,debit,credit",
                                rows,
                                i -> "k" + i + ",a,b",
                                "id,credit,debit",
                                "k,b,a")
                        .failure())
                .contains("another order");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1000,Item,0~1001,Item,1                                | header: false
            Name;Max~IBAN;DE12~~Tag;Betrag~01.03.2024;1,50         | skip_leading_rows: 3
            """)
    void aDoubtfulHeaderIsToldOf(String lines, String advice) {
        assertThat(story.source("t", "").deliver("t", D23, lines.split("~", -1)).warnings())
                .contains(advice);
        assertThat(story.source("t", "header: true")
                        .deliver("t", D24, lines.split("~", -1))
                        .warnings())
                .doesNotContain(advice);
    }

    @Test
    void aHeaderOfTwoRowsMayHaveYearsAndEndInAMergedCell() {
        assertThat(story.source("t", "")
                        .deliver("t", D23, "Site,Revenue,,Cost,", ",2023,2024,2023,2024", "a,1,2,3,4")
                        .failure())
                .contains("skip_leading_rows: 1");
    }
}
