package dev.varve.pipeline.ingest.typing;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.varve.RunReport;
import dev.varve.Story;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnsTest {
    @RegisterExtension
    final Story story = new Story();

    @Test
    void columnsGoByNameAndDriftIsTold() {
        story.source("t", "")
                .deliver("t", D23, "First Name,b", "a1,b1")
                .deliver("t", D24, "FIRSTNAME,c,b", "a2,c2,b2")
                .deliver("t", D25, " B ,first_name", "b3,a3");
        assertThat(story.run().warnings())
                .hasSize(2)
                .anyMatch(warning -> warning.contains("adds the column c"))
                .anyMatch(warning -> warning.contains("lacks the column c"));
        assertThat(story.rows("select first_name, b, c from bronze.t order by 1"))
                .containsExactly("a1 b1 null", "a2 b2 c2", "a3 b3 null");
    }

    @Test
    void aLostAndAGainedColumnPrintTheLineThatJoinsThem() {
        story.source("t", "").deliver("t", D23, "id,Mail", "1,x").deliver("t", D24, "id,E-Mail Address", "2,y");
        String hint = story.run().warnings().stream()
                .filter(warning -> warning.contains("was:"))
                .findFirst()
                .orElseThrow();
        story.source("t", hint.substring(hint.indexOf("columns:"))).run();
        assertThat(story.rows("select mail from bronze.t order by id")).containsExactly("x", "y");
        assertThat(story.columns("bronze.t")).hasSize(2);
    }

    @Test
    void severalRenamedColumnsArePairedByNameAndThenByPlace() {
        story.source("t", "")
                .deliver("t", D23, "id,Name,Sector", "1,a,b")
                .deliver("t", D24, "id,Security,CIK,GICS Sector", "2,c,7,d");
        String hint = story.run().warnings().stream()
                .filter(warning -> warning.contains("was:"))
                .findFirst()
                .orElseThrow();
        story.source("t", hint.substring(hint.indexOf("columns:"))).run();
        assertThat(story.rows("select name, sector from bronze.t order by id")).containsExactly("a b", "c d");
    }

    @Test
    void aColumnsOwnNameOutranksWhatItWas() {
        story.source("t", "columns: {email: {was: [mail]}}")
                .deliver("t", D23, "mail", "a")
                .deliver("t", D24, "mail,E-Mail", "old,new")
                .deliver("t", D25, "mail", "c")
                .run();
        assertThat(story.rows("select email, mail from bronze.t order by _slice"))
                .containsExactly("a null", "new old", "c null");
    }

    @Test
    void aCommaInAFileOfOneColumnMakesNoHeader() {
        assertThat(story.source("t", "")
                        .deliver("t", D23, "company", "Acme", "Globex", "Foo, Inc", "Bar, Ltd")
                        .failure())
                .contains("row 3", "2 fields");
    }

    @Test
    void headersThatFoldAlikeAreToldApartByTheirSpelling() {
        story.source("t", "")
                .deliver("t", D23, "Growth,Growth %", "100,5")
                .deliver("t", D24, "GROWTH%,growth", "6,200")
                .deliver("t", D25, "Growth %", "7")
                .run();
        assertThat(story.rows("select growth, growth_2 from bronze.t order by _slice"))
                .containsExactly("100 5", "200 6", "null 7");
        assertThat(story.deliver("t", D26, "Growth,Growth", "1,2").failure()).contains("two columns named \"Growth\"");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "on_new_column: fail | id,a,b | new column b",
                "on_missing_column: fail | id | lacks the column a",
                "key: id | a,b | no column id",
                "ragged: bad | x,y | lost its header"
            })
    void driftCanFailADelivery(String setting, String header, String message) {
        story.source("t", setting).deliver("t", D23, "id,a", "1,1").deliver("t", D24, header);
        assertThat(story.failure()).contains("t_2020-06-24.csv", message);
        assertThat(story.columns("bronze.t")).containsExactly("id long", "a long");
    }

    @Test
    void newColumnsAndSurplusFieldsCanBeRescued() {
        story.source("t", "on_new_column: rescue, ragged: allow")
                .deliver("t", D23, "id,a", "1")
                .deliver("t", D24, "id,a,New One", "2,x,\"y\"\"\",z")
                .run();
        assertThat(story.rows("select id, a, _rescued from bronze.t order by id"))
                .containsExactly("1 null null", "2 x {\"new_one\":\"y\\\"\",\"column_4\":\"z\"}");
    }

    @Test
    void quarantineAccountsForEveryRecord() {
        story.source(
                "t",
                "key: id, on_bad_row: quarantine, nulls: [NA], columns: {n: {type: long}}, expect: [{name: small, check: 'coalesce(n, 0) < 50', else: quarantine}]");
        story.deliver(
                "t",
                D23,
                "id,n,s",
                "1,1,a",
                "",
                "2,x,b",
                ",,",
                "3,3",
                "id,n,s",
                "4,4,d,extra",
                ",5,e",
                "1,6,f",
                "7,NA,g,,",
                "8,8,\"a\"b",
                "9,99,i");
        assertThat(story.run().loaded())
                .extracting(RunReport.Loaded::rows, RunReport.Loaded::rejected)
                .containsExactly(tuple(2L, 7L));
        assertThat(story.rows("select _row, raw from bronze.t__rejects order by 1"))
                .containsExactly(
                        "2 2,x,b",
                        "3 3,3",
                        "4 4,4,d,extra",
                        "5 ,5,e",
                        "6 1,6,f",
                        "8 8,8,\"a\"b",
                        "9 {\"id\":9,\"n\":99,\"s\":\"i\"}");
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
    }

    @Test
    void rowsWithoutAHeaderTakeTheLayoutOfTheirLengthAndDate() {
        story.source(
                "t",
                "header: false, on_bad_row: quarantine, layouts: [{columns: [a, b]}, {columns: [a, c, b]}, {columns: [a, b, c], from: 2020-06-25}]");
        story.deliver("t", D24, "a1,b1", "a2,c2,", "a9,x,y,z")
                .deliver("t", D25, "a3,b3,c3")
                .run();
        assertThat(story.rows("select a, b, c from bronze.t order by a"))
                .containsExactly("a1 b1 null", "a2 null c2", "a3 b3 c3");
        assertThat(story.rows("select reason from bronze.t__rejects"))
                .singleElement()
                .asString()
                .contains("4 fields");
    }
}
