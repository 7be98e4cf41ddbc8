package dev.varve.project;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.InvalidRequestException;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Status;
import dev.varve.Story;
import dev.varve.Varve;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProjectTest {
    @RegisterExtension
    final Story story = new Story();

    private void assertRefused(String... words) {
        List<String> before = story.lakeFiles();
        assertThatThrownBy(story::run)
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContainingAll(words);
        assertThat(story.lakeFiles()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "delivry: full | Did you mean delivery?",
                "delivery: ful | Did you mean full?",
                "delivery: delta | needs a key",
                "delivery: events | needs event_time",
                "valid_for: 3 days | not a length of time",
                "header: false | needs layouts",
                "columns: {a: {type: strng}} | Did you mean string?",
                "columns: {a: {type: decimal(10,2)}} | in quotes",
                "columns: {a: {format: '%d.%m.%Y'}} | not a date pattern",
                "key: [a], key: b | given twice",
                "encoding: utf-9 | not an encoding",
                "files: 'x_{day}.csv' | neither {date}",
                "delivery: delta, key: a, delete_when: 'a) or (b' | not one SQL condition",
                "files: '${NOT_SET}/x.csv' | no NOT_SET"
            })
    void aWrongSourceIsRefusedWithItsLine(String settings, String message) {
        story.source("t", settings);
        assertRefused("varve.yaml, line 2", message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "kind: snapsot | select 1 | line 2 | Did you mean snapshot?",
                "kind: table | select * from silver.staf | line 4 | Did you mean silver.staff?",
                "kind: table | select from from | line 4 | syntax error",
                "kind: table | select $slice | line 4 | has no slices",
                "kind: table | from read_csv('x.csv') | line 4 | Make it a source",
                "kind: table | delete from silver.staff | line 4 | not a SELECT",
                "kind: table | from gold.x | line 4 | read: {gold.x: previous}",
                "columns: {a: lnog} | select 1 as a | line 2 | Did you mean long?",
                "materialized: table | select 1 as a | line 2 | Use kind.",
                "team: finance | select 1 as a | line 2 | Choose from change_feed, cluster_by,",
                "kind: merge | from silver.staff | line 2 | needs a key",
                "kind: append | from silver.staff, bronze.employees | line 2 | follows",
                "kind: table; sparse: true | select 1 | line 3 | does not apply",
                "kind: snapshot; read: {silver.stuff: 2d} | from silver.staff | line 3 | Did you mean silver.staff?"
            })
    void aWrongModelIsRefusedWithItsLine(String settings, String query, String line, String message) {
        story.hr().model("gold.x", settings, query);
        assertRefused("models/gold/x.sql, " + line, message);
    }

    @Test
    void theEnvironmentsValuesStayText() {
        story.write("varve.yaml", "lake: ${LAKE:-lake}\nsources:\n  t:\n    files: ${IN}/t.csv\n");
        story.write("in: #/t.csv", "a\n1\n");
        try (Varve varve = Varve.open(story.root(), Map.of("IN", "in: #"))) {
            assertThat(varve.run(RunRequest.all()).loaded()).hasSize(1);
        }
    }

    @Test
    void anOrphanIsListedCannotBeReadAndCanBeDropped() {
        story.hr()
                .model("gold.size", "", "select count(*) as n from silver.staff")
                .run();
        assertThatThrownBy(() -> story.rows("drop table silver.staff")).isInstanceOf(InvalidRequestException.class);
        story.delete("models/silver/staff.sql");
        assertRefused("silver.staff is an orphan");
        story.delete("models/gold/size.sql");
        assertThat(story.varve().status().tables())
                .extracting(Status.Table::table, Status.Table::kind)
                .contains(tuple("silver.staff", "orphan"));
        story.rows("drop table silver.staff");
        assertThat(story.root().resolve("lake/silver/staff")).doesNotExist();
    }

    @Test
    void aModelDoesNotWriteOverAFreeTable() {
        story.rows("create table m as select 1 as precious");
        story.model("m", "", "select 2 as a");
        assertRefused("a free table");
    }

    @Test
    void selectorsReachInputsAndReaders() {
        story.hr()
                .model("gold.size", "", "select count(*) as n from silver.staff")
                .model("gold.other", "", "select 1 as a");
        assertThat(story.run("+silver.staff").built())
                .extracting(RunReport.Built::table)
                .containsOnly("silver.staff");
        assertThat(story.run("bronze.employees+").built())
                .extracting(RunReport.Built::table)
                .containsOnly("gold.size");
        assertThat(story.run("gold.*").built())
                .extracting(RunReport.Built::table)
                .containsOnly("gold.other");
        assertThatThrownBy(() -> story.run("gold.sise")).hasMessageContaining("Did you mean gold.size?");
    }

    @Test
    void awkwardNamesAndValuesStayText() {
        story.source("t", "files: \"landing/o'x; [[]1] 100%_{date}.csv\"")
                .land("o'x; [1] 100%_" + D23 + ".csv", "Order,\"a\"\"b); drop\",file_index", "'); --,$slice,7");
        story.model("m", "kind: snapshot", "select *, '$slice' as literal from bronze.t")
                .run();
        assertThat(story.rows("select \"order\", a_b_drop, file_index, literal from m"))
                .containsExactly("'); -- $slice 7 $slice");
    }

    @Test
    void initWritesAProjectThatRunsAndOverwritesNothing() {
        assertThatThrownBy(story.varve()::init).hasMessageContaining("exists already");
        story.delete("varve.yaml");
        story.varve().init();
        assertThat(story.run().built()).isNotEmpty();
    }

    @Test
    void initFromAFolderFindsFamiliesAndTheSettingsThatTheyNeed() {
        story.land("Sales 06-23-2020.csv", "id,zip,day", "1,12345,03/04/2020")
                .land("Sales 06-24-2020.csv", "id,zip,day", "2,01234,03/04/2020", "3,1,,x")
                .land("Sales 06-25-2020.csv")
                .land("codes.json", "{\"a\": 1}")
                .land("notes.pdf", "x")
                .land("README.txt", "Sales, by day", "Ask the shop")
                .delete("varve.yaml");
        story.varve().initFrom(story.root().resolve("landing"));
        assertThat(story.run().loaded())
                .extracting(RunReport.Loaded::table, RunReport.Loaded::slice, RunReport.Loaded::rejected)
                .containsExactlyInAnyOrder(
                        tuple("bronze.sales", D23, 0L),
                        tuple("bronze.sales", D24, 1L),
                        tuple("bronze.codes", null, 0L));
        assertThat(story.columns("bronze.sales")).containsExactly("id long", "zip string", "day string");
    }

    @Test
    void initFromAFolderWritesTheSettingsForWhatStandsAroundTheRows() throws IOException {
        story.land("costs.csv", "site,amount,amount", "a,1.5,2", "b,2.5,3", "Total,4.0,5")
                .land("bank.csv", "2020-01-01,rent,9.50", "2020-01-02,food,4.25")
                .land("loads.csv", "id,weight", ",kg", "1,2.5", "2,3.5")
                .land("pages.json", "{\"items\": [{\"id\": 1}, {\"id\": 2}]}")
                .land("years.csv", "day,note", "24/03/15,x", "24/03/28,y")
                .delete("varve.yaml");
        story.varve().initFrom(story.root().resolve("landing"));
        assertThat(story.warnings()).isEmpty();
        assertThat(story.rows("select sum(amount), sum(amount_2) from bronze.costs"))
                .containsExactly("4.0 5");
        assertThat(story.rows("select sum(column_3) from bronze.bank")).containsExactly("13.75");
        assertThat(story.rows("select sum(weight) from bronze.loads")).containsExactly("6.0");
        assertThat(story.rows("select sum(id) from bronze.pages")).containsExactly("3");
        assertThat(story.rows("select max(day) from bronze.years")).containsExactly("2024-03-28");
        assertThat(Files.readString(story.root().resolve("varve.yaml"))).doesNotContain("not all of one type");
    }

    @Test
    void initFromAFolderSkipsNoRowThatCouldBeData() {
        String rows = "2024-03-02,Shop,10.50\n".repeat(30).strip();
        story.land("a.csv", "day,text,amount", "Pending,Shop,12.50", rows, "2024-03-31,Refund,(12.50)")
                .land("b.csv", "day,text,amount", rows, "2024-03-31,Smith, John,12.50")
                .land("order.json", "{\"id\": 5, \"lines\": [{\"n\": 1}, {\"n\": 2}]}")
                .delete("varve.yaml");
        story.varve().initFrom(story.root().resolve("landing"));
        assertThat(story.run().loaded())
                .extracting(loaded -> loaded.rows() + loaded.rejected())
                .containsExactlyInAnyOrder(32L, 31L, 1L);
    }
}
