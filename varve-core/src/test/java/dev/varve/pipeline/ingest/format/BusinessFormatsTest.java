package dev.varve.pipeline.ingest.format;

import static dev.varve.Story.D23;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunRequest;
import dev.varve.Story;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BusinessFormatsTest {
    @RegisterExtension
    final Story story = new Story();

    private static final String FIXED =
            "format: fixed, layouts: [{columns: [id, amount, name], widths: [3, 5, 6]}], columns: {amount: long}";
    private static final Schema ORDER = new Schema.Parser().parse("""
    {"type": "record", "name": "Order", "fields": [{"name": "id", "type": "int"}, {"name": "note", "type": ["null", "string"]},
      {"name": "placed", "type": {"type": "long", "logicalType": "timestamp-millis"}}, {"name": "due", "type": {"type": "int", "logicalType": "date"}},
      {"name": "total", "type": {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}}, {"name": "tags", "type": {"type": "map", "values": "long"}}]}""");

    private static byte[] text(String text) {
        return text.getBytes(UTF_8);
    }

    private static byte[] orders(String codec) throws IOException {
        return Samples.avro(
                ORDER,
                codec,
                List.of(Arrays.asList(7, null, 1_000L, 1, ByteBuffer.wrap(new byte[] {4, -46}), Map.of("a", 1L))));
    }

    private List<String> rows() {
        return story.rows("select columns('^[^_]') from bronze.t order by _file, _row");
    }

    @Test
    void amountsThatASheetStoresAsTextAreToldOf() throws IOException {
        story.source("t", "")
                .write(
                        "landing/t_" + Story.D23 + ".xlsx",
                        Samples.workbook(
                                false,
                                Map.of(
                                        "Sales",
                                        List.of(
                                                List.of("id", "amount"),
                                                List.of("7", "9.50"),
                                                List.of("8", "10.25")))));
        assertThat(story.warnings()).contains("as text in amount").doesNotContain("in id");
    }

    @Test
    void aZipsMembersAreFilesOfItsDelivery() throws IOException {
        story.source("t", "files: 'landing/{column:company}/gl_{date}.zip', delivery: events, event_time: ts")
                .model("m", "kind: interval", "select sum(v) as v from bronze.t");
        for (String company : List.of("007", "north")) {
            story.write(
                    "landing/" + company + "/gl_" + D23 + ".zip",
                    Samples.zip(Map.of(
                            "a/1.csv",
                            text("ts,v\n" + D23 + ",1\n"),
                            "../2.jsonl",
                            text("{\"v\": 2, \"ts\": \"" + D23 + "\"}\n"),
                            "README.txt",
                            text("Hello."),
                            "__MACOSX/._1.csv",
                            new byte[4])));
        }
        story.run();
        assertThat(story.rows("select company, _file from bronze.t where v = 1 order by 1"))
                .first()
                .isEqualTo("007 landing/007/gl_" + D23 + ".zip!/a/1.csv");

        story.write("landing/007/gl_" + D23 + ".zip", Samples.zip(Map.of("1.csv", text("ts,v\n" + D23 + ",10\n"))));
        story.run();
        assertThat(story.rows("select v from m")).containsExactly("13");
        assertThat(story.varve().verify(List.of()).identical()).isTrue();
    }

    @Test
    void membersPicksAmongThem() throws IOException {
        story.source("t", "")
                .write(
                        "landing/t_" + D23 + ".zip",
                        Samples.zip(Map.of("1.csv", text("v\n1\n"), "2.csv", text("v\n1\n"), "logo.png", new byte[9])));
        assertThat(story.failure()).contains("logo.png", "members");
        assertThat(story.source("t", "members: '*.csv'").failure()).contains("same bytes");

        story.source("t", "members: 2.csv").run();
        assertThat(rows()).containsExactly("1");
    }

    @Test
    void pickLastGoesByEachValueOfAColumnInThePath() {
        story.source("t", "files: 'landing/{column:shop}_{date}_v*.csv', pick: last");
        Stream.of("a_%s_v1", "a_%s_v2", "b_%s_v1")
                .forEach(name -> story.land(name.formatted(D23) + ".csv", "v", name.substring(6)));
        story.run();

        assertThat(rows()).containsExactly("a 2", "b 1");
    }

    @Test
    void fixedWidthsTakeTrimmedLinesAndNoShiftedOnes() {
        story.source("t", FIXED)
                .land("t_" + D23 + ".txt", "00100120Käthe", "002  -15Bo")
                .run();
        assertThat(rows()).containsExactly("001 120 Käthe", "002 -15 Bo");

        assertThat(story.land("t_" + D23 + ".txt", "00100120Käthe ", "0200015Bo    ")
                        .failure())
                .contains("13 characters");
        story.source("t", FIXED + ", on_bad_row: quarantine")
                .write("landing/t_" + D23 + ".txt", "00100120Käthe \n002000");
        assertThat(story.failure()).contains("cut off");
    }

    @Test
    void xmlGivesAttributesChildrenAndLists() {
        story.source("t", "").write("landing/t_" + D23 + ".xml", """
        <?xml version="1.0"?><n:Orders xmlns:n="urn:x"><Head/>
          <Order id="1"><Amt Ccy="EUR">1.5</Amt><Line>a</Line><To><City>A&amp;B</City></To></Order>
          <Order id="2"><Amt>2</Amt><Line>b</Line><Line><![CDATA[<c>]]></Line></Order>
        </n:Orders>""");
        assertThat(story.failure()).contains("records", "Orders.Order");

        story.source("t", "records: Orders.Order").run();
        assertThat(story.rows("select id, amt, amt_ccy, line, t.to.city from bronze.t t order by id"))
                .containsExactly("1 1.5 EUR [a] A&B", "2 2.0 null [b, <c>] null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        <a><b><v>1</v></b><b><v>                                                     | cut off
        <!DOCTYPE a [<!ENTITY x SYSTEM "../varve.yaml">]><a><b><v>&x;</v></b></a>    | no DTD
        <a><error>Try again</error></a>                                              | no records under a.b
        """)
    void xmlThatIsNotWholeLoadsNothing(String document, String cause) {
        story.source("t", "records: a.b, on_bad_row: quarantine").write("landing/t_" + D23 + ".xml", document);

        assertThat(story.failure()).contains(cause);
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2"})
    void avroKeepsItsTypes(String codec) throws IOException {
        story.source("t", "").write("landing/t_" + D23 + ".avro", orders(codec));
        story.run();

        assertThat(rows()).containsExactly("7 null 1970-01-01T00:00:01Z 1970-01-02 12.34 {a=1}");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWorkbookOfEitherFormatWithNotesFirst(boolean xls) throws IOException {
        Map<String, List<List<Object>>> sheets = new LinkedHashMap<>();
        sheets.put("Sheet1", List.of(List.of("Sales by day"), List.of("Source:", "the ledger")));
        sheets.put(
                "Data",
                List.of(
                        List.of("id", "day", "ok", "twice", "label"),
                        List.of(1, LocalDate.parse(D23), true, "=A2*2.5", "=\"a\"&\"b\"")));
        story.source("t", "").write("landing/t_" + D23 + (xls ? ".xls" : ".xlsx"), Samples.workbook(xls, sheets));
        assertThat(story.failure()).contains("sheet: \"Data\"");

        story.source("t", "sheet: Data").run();
        assertThat(rows()).containsExactly("1 " + D23 + " true 2.5 ab");
    }

    @ParameterizedTest
    @ValueSource(strings = {"avro", "zip", "xls", "xlsx"})
    void aCutFileLoadsNothing(String extension) throws IOException {
        List<List<Object>> rows = IntStream.range(0, 500)
                .mapToObj(i -> List.<Object>of("n" + i, "x"))
                .toList();
        byte[] whole = extension.equals("avro")
                ? orders("null")
                : extension.equals("zip")
                        ? Samples.zip(Map.of("a.csv", text("v\n1\n")))
                        : Samples.workbook(extension.equals("xls"), Map.of("a", rows));
        List<Integer> lengths = List.of(3, whole.length / 2, whole.length - (extension.equals("xls") ? 4_000 : 20));
        lengths.forEach(length -> story.source("t" + length, "on_bad_row: quarantine")
                .write("landing/t" + length + "_" + D23 + "." + extension, Arrays.copyOf(whole, length)));

        assertThat(story.varve().run(RunRequest.all()).failed())
                .hasSize(3)
                .allMatch(failed -> failed.message().matches("landing/t.*(cut off|not a (whole|workbook)).*"));
    }
}
