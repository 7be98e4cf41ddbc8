package dev.varve.pipeline.ingest.typing;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypesTest {
    @RegisterExtension
    final Story story = new Story();

    private void deliver(String day, String values) {
        story.deliver(
                "t",
                day,
                Stream.concat(
                                Stream.of("id;v"),
                                Stream.of(values.split("~", -1)).map(value -> "1;" + value))
                        .toArray(String[]::new));
    }

    private String stored() {
        return story.columns("bronze.t").get(1).substring(2) + ": "
                + String.join("~", story.rows("select v from bronze.t order by _slice, _row"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "1~ -2 ~ | long: 1~-2~null",
                "1~007 | string: 1~007",
                "1~+49170 | string: 1~+49170",
                "0x1F | string: 0x1F",
                "1_000 | string: 1_000",
                "1~1e3 | string: 1~1e3",
                "1.5~1e3 | double: 1.5~1000.0",
                "99999999999999999999 | string: 99999999999999999999",
                "TRUE~false | boolean: true~false",
                "NO~true | string: NO~true",
                "99999999999999.99~1.5 | decimal(18,2): 99999999999999.99~1.50",
                "0.30000000000000004 | double: 0.30000000000000004",
                "0.234 | double: 0.234",
                "1.234~0,5 | double: 1234.0~0.5",
                "1,234~1,234,567 | long: 1234~1234567",
                "1 234,50 | double: 1234.5",
                "1'234.5 | double: 1234.5",
                "555 123 | string: 555 123",
                "192.168.100.200 | string: 192.168.100.200",
                "1.5~1,5 | string: 1.5~1,5",
                "NaN~1.5 | string: NaN~1.5",
                "2020-01-31~2020/2/1 | date: 2020-01-31~2020-02-01",
                "2020-02-30 | string: 2020-02-30",
                "1.2.10 | string: 1.2.10",
                "13/01/2020~03/04/2020 | date: 2020-01-13~2020-04-03",
                "1/13/20 5:07 PM | timestamp: 2020-01-13T16:07:00Z",
                "31-Jan-2020~Feb 1, 2020 | date: 2020-01-31~2020-02-01",
                "2020-01-01~2020-01-01T00:00:00.123456+02:00 | timestamp: 2019-12-31T23:00:00Z~2019-12-31T22:00:00.123456Z",
                "2020-01-01 00:00:00.1234567 | string: 2020-01-01 00:00:00.1234567"
            })
    void aColumnIsTypedFromAllItsValues(String values, String expected) {
        story.timezone("Europe/Berlin").source("t", "");
        deliver(D23, values);
        story.run();
        assertThat(stored()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1 | 2.5 | double: 1.0~2.5",
                "1 | 28.0 | long: 1~28",
                "'' | 7 | long: null~7",
                "9007199254740993 | 0.5 | decimal(18,1): 9007199254740993.0~0.5",
                "1.5e-7 | 99999999999999.99 | decimal(38,8): 1.5E-7~99999999999999.99000000",
                "2020-01-01 | 2020-01-02 10:00 | timestamp: 2020-01-01T00:00:00Z~2020-01-02T10:00:00Z",
                "13/01/2020 | 03/04/2020 | date: 2020-01-13~2020-04-03",
                "03/04/2020 | 01/13/2020 | date: 2020-03-04~2020-01-13",
                "0,5 | 1.234 | double: 0.5~1234.0",
                "1,234 | 0.5 | double: 1234.0~0.5"
            })
    void laterDeliveriesWidenAColumnOrGiveItAClue(String first, String second, String expected) {
        story.source("t", "");
        deliver(D23, first);
        deliver(D24, second);
        story.run();
        assertThat(stored().replace("0.00000015", "1.5E-7")).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "'' | 1 | N/A | columns: {v: {type: string}}",
                "'' | 1 | 007 | \"007\" in v is not a long",
                "'' | 1 | 1e3 | is not a long",
                "'' | true | 1 | is not a boolean",
                "'' | 13/04/2020 | 1/2/2020~1/2/2020~1/2/2020~1/2/2020~1/2/2020~4/13/2020 | \"4/13/2020\" in v is not a date",
                "columns: {v: {type: \"decimal(10,2)\"}} | 1 | 0.005 | row 1 (line 2): \"0.005\" in v is not a decimal(10,2)",
                "columns: {v: {type: date}} | 20200101 | 2020-01-01 10:00 | is not a date",
                "'' | '' | 03/04/2020 10:00 | format: \"dd/MM/yyyy HH:mm\"",
                "'' | 1 | 1,234 | Set decimal",
                "delivery: events, event_time: v | 2020-01-01 | 1592870400 | epoch_seconds"
            })
    void aValueThatWouldChangeFailsItsDelivery(String settings, String first, String second, String message) {
        story.source("t", settings);
        deliver(D23, first);
        deliver(D24, second);
        assertThat(story.failure()).startsWith("bronze.t " + D24).contains(message);
        assertThat(story.rows("select count(*) from bronze.t")).containsExactly("1");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "type: double | 0.1234567890123456789~007 | double: 0.12345678901234568~7.0",
                "format: dd/MM/yyyy | 3/4/2020 | date: 2020-04-03",
                "format: epoch_millis | 1592870400123 | timestamp: 2020-06-23T00:00:00.123Z",
                "type: string | 1.50 | string: 1.50"
            })
    void aDeclarationDecides(String declaration, String values, String expected) {
        story.source("t", "columns: {v: {" + declaration + "}}");
        deliver(D23, values);
        story.run();
        assertThat(stored()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1 | 1.5 | double | 1.5",
                "1 | 01234 | string | 01234",
                "1 | 28.0 | double | 28.0",
                "true | NO | string | NO",
                "'' | 7 | long | 7",
                "1e3 | 0.5 | double | 0.5",
                "0.5 | 99999999999999.99 | decimal(18,2) | 99999999999999.99",
                "2020-01-02 | 2020-01-02 03:04:05 | timestamp | 2020-01-02T03:04:05Z",
                "1.234 | 0,5 | double | 0.5",
                "03/04/2020 | 13/04/2020 | date | 2020-04-13"
            })
    void aValueFarDownAFileCountsLikeTheFirst(String usual, String last, String type, String expected) {
        story.source("t", "");
        deliver(D23, (usual + "~").repeat(3_000) + last);
        story.run();
        assertThat(story.columns("bronze.t")).contains("v " + type);
        assertThat(story.rows("select v from bronze.t where _row = 3001")).containsExactly(expected);
    }

    @Test
    void aNumberInQuotesIsRefusedAsTextUntilItsTypeIsDeclared() {
        story.source("t", "").land("t_" + D23 + ".jsonl", "{\"v\": 1}").land("t_" + D24 + ".jsonl", "{\"v\": \"12\"}");
        assertThat(story.failure())
                .contains("\"12\" in v is text in this file, and not a long", "{v: {type: \"long\"}}");
        story.source("t", "columns: {v: {type: long}}").run();
        assertThat(story.rows("select sum(v) from bronze.t")).containsExactly("13");
    }
}
