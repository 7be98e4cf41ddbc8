package dev.varve.pipeline.ingest.format;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.QueryResult;
import dev.varve.Story;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsTest {
    @RegisterExtension
    final Story story = new Story();

    @ParameterizedTest
    @CsvSource({
        "windows-1252,Käthe Weiß aus Köln",
        "windows-1250,Zażółć gęślą jaźń",
        "windows-1251,Главный офис компании находится в Москве",
        "windows-31j,東京都千代田区にある本社ではたらいています",
        "UTF-16BE,ä",
        "UTF-32,ä"
    })
    void anEncodingIsFound(String encoding, String text) {
        story.source("t", "")
                .write(
                        "landing/t_" + D23 + ".csv",
                        ((encoding.equals("UTF-32") ? "\uFEFF" : "") + "id,text\n1," + text + "\n")
                                .getBytes(Charset.forName(encoding)));
        story.run();
        assertThat(story.rows("select text from bronze.t")).containsExactly(text);
    }

    @Test
    void aCodePageIsFoundEvenIfItShowsLate() {
        story.source("t", "")
                .write(
                        "landing/t_" + D23 + ".csv",
                        ("id,text\n" + "1,plain\n".repeat(100_000) + "2,Weiß\n")
                                .getBytes(Charset.forName("windows-1252")));
        assertThat(story.run().warnings()).singleElement().asString().contains("windows-1252");
        assertThat(story.rows("select text from bronze.t where id = 2")).containsExactly("Weiß");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Report\nid,name\n1,a",
                "Report,\n,\nid,name\n1,a",
                "sep=;\nid;name\n1;a",
                "Sales; all regions\n\nid,name\n1,a",
                "'id','name'\n'1','a'",
                "id,name,\n1,a,",
                "id, name\n1, \"a\""
            })
    void whatStandsAroundATableIsNotPartOfIt(String text) {
        story.source("t", "").deliver("t", D23, text).run();
        assertThat(story.columns("bronze.t")).containsExactly("id long", "name string");
        assertThat(story.rows("select id, name from bronze.t")).containsExactly("1 a");
    }

    @Test
    void twoDelimitersThatFitAlikeAreNotGuessed() {
        assertThat(story.source("t", "")
                        .deliver("t", D23, "name;amount, EUR", "x;1,5")
                        .failure())
                .contains("Set delimiter");
    }

    @Test
    void aBrokenFileFailsItsOwnDeliveryAndSaysWhy() {
        byte[] packed = Story.gzip(IntStream.range(0, 50_000)
                .mapToObj(i -> i + "\n")
                .collect(joining("", "id\n", ""))
                .getBytes(UTF_8));
        story.source("t", "on_bad_row: quarantine").deliver("t", D23, "id", "1");
        story.write("landing/t_2020-01-01.csv.gz", Arrays.copyOf(packed, packed.length - 100));
        story.write("landing/t_2020-01-02.json", "{\"id\": 1}\n{\"id\": ");
        story.land("t_2020-01-03.csv")
                .land("t_2020-01-04.csv", "id", "\"open")
                .land("t_2020-01-05.parquet", "id")
                .land("t_2020-01-06.xlsx", "id")
                .land("t_2020-01-07.json", "{\"a\":".repeat(500) + "1" + "}".repeat(500))
                .land("t_2020-01-08.csv", "a,".repeat(6_000))
                .land("t_2020-01-09.csv", "id", "x".repeat(17 << 20))
                .land("t_2020-01-10.doc", "id");
        assertThat(story.failure().lines())
                .satisfiesExactly(Stream.of(
                                "cut off",
                                "cut off",
                                "no bytes",
                                "never closed",
                                "not a whole Parquet",
                                "not a workbook",
                                "nesting",
                                "5,000 columns",
                                "limit",
                                "Set format")
                        .map(words ->
                                (Consumer<String>) line -> assertThat(line).contains("landing/t_2020-01-", words))
                        .toArray(FormatsTest::consumers));
        assertThat(story.rows("select _slice from bronze.t")).containsExactly(D23);
    }

    @SuppressWarnings("unchecked")
    private static Consumer<String>[] consumers(int size) {
        return (Consumer<String>[]) new Consumer<?>[size];
    }

    @Test
    void jsonIsNestedByNameAndItsStringsAreNeverNumbers() {
        story.source("t", "on_bad_row: quarantine")
                .land(
                        "t_" + D23 + ".json",
                        "[{\"ID\": 1, \"who\": {\"First Name\": \"a\"}, \"tags\": [], \"zip\": \"123\", \"on\": \"2020-01-01\", \"any\": 1}, {\"any\": {\"a\": 1}}]")
                .run();
        story.land(
                        "t_" + D24 + ".jsonl",
                        "{\"id\": 9007199254740993, \"who\": {\"age\": 3, \"firstName\": \"b\"}, \"tags\": [{\"n\": 1.5}]}",
                        "{oops}",
                        "{\"id\": \"4\"}",
                        "{\"id\": 5, \"id\": 6}")
                .run();
        assertThat(story.columns("bronze.t"))
                .containsExactly(
                        "id long",
                        "who struct<first_name:string,age:long>",
                        "tags array<struct<n:double>>",
                        "zip string",
                        "on date",
                        "any string");
        assertThat(story.rows("select id, who.first_name, who.age, tags[1].n, \"any\" from bronze.t order by id"))
                .containsExactly("1 a null null 1", "9007199254740993 b 3 1.5 null", "null null null null {\"a\":1}");
        assertThat(story.rows("select _row from bronze.t__rejects order by 1")).containsExactly("2", "3", "4");
    }

    @Test
    void aStructGainsFieldsWithoutItsOldFilesBeingRewritten() {
        story.source("t", "")
                .land("t_" + D23 + ".json", "{\"who\": {\"name\": \"a\"}}")
                .run();
        List<String> before = story.lakeFiles();
        story.land("t_" + D24 + ".json", "{\"who\": {\"age\": 3}}").run();
        assertThat(story.varve().history("bronze.t").get(0).metrics()).containsEntry("numRemovedFiles", "0");
        assertThat(story.lakeFiles()).containsAll(before);
        assertThat(story.rows("select who.age from bronze.t order by _slice")).containsExactly("null", "3");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3_000})
    void parquetKeepsItsTypesInSmallFilesAndLarge(int rows) {
        try (QueryResult result = story.varve().sql("""
                select i::int as "Row Id", 1.1::float as f, 1.50::decimal(5,2) as d, '007' as code, '2020-01-01' as text, '\\x00\\xFF'::blob as bytes, timestamptz '2020-01-01 10:00:00.5Z' as t,
                  {a: 1, b: ['x', null]} as s, map {1: date '2020-01-01'} as m, 'nan'::double as n from range(%d) t(i)""".formatted(rows))) {
            result.writeParquet(story.write("landing/t_" + D23 + ".parquet", ""));
        }
        story.source("t", "").run();
        assertThat(story.columns("bronze.t"))
                .containsExactly(
                        "row_id long",
                        "f double",
                        "d decimal(5,2)",
                        "code string",
                        "text string",
                        "bytes binary",
                        "t timestamp",
                        "s struct<a:long,b:array<string>>",
                        "m map<long,date>",
                        "n double");
        assertThat(story.rows("select f, d, code, hex(bytes), t, s, m, n from bronze.t where row_id = 1 and _row = 2"))
                .containsExactly("1.1 1.50 007 00FF 2020-01-01T10:00:00.500Z {a=1, b=[x, null]} {1=2020-01-01} NaN");
    }

    @Test
    void aWorkbookGivesWhatItsCellsShow() throws IOException {
        try (OutputStream file = Files.newOutputStream(story.write("landing/t_" + D23 + ".xlsx", ""));
                Workbook book = new Workbook(file, "test", "1.0")) {
            book.newWorksheet("Cover").value(0, 0, "nothing here");
            Worksheet sheet = book.newWorksheet("Data");
            sheet.value(0, 0, "Monthly report");
            List<String> header = List.of("n", "day", "time", "zip", "text", "flag", "empty");
            IntStream.range(0, header.size()).forEach(i -> sheet.value(2, i, header.get(i)));
            sheet.value(3, 0, 0.1);
            sheet.value(3, 1, LocalDate.of(2020, 1, 31));
            sheet.style(3, 1).format("dd.mm.yyyy").set();
            sheet.value(3, 2, LocalDateTime.of(2020, 1, 31, 10, 20, 30));
            sheet.style(3, 2).format("yyyy-mm-dd hh:mm").set();
            sheet.value(3, 3, 1234);
            sheet.style(3, 3).format("00000").set();
            sheet.value(3, 4, "123");
            sheet.value(3, 5, true);
        }
        story.source("t", "sheet: Data").run();
        assertThat(story.columns("bronze.t"))
                .containsExactly(
                        "n double",
                        "day date",
                        "time timestamp",
                        "zip string",
                        "text string",
                        "flag boolean",
                        "empty string");
        assertThat(story.latest("from bronze.t"))
                .containsExactly("0.1 2020-01-31 2020-01-31T10:20:30Z 01234 123 true null");
        assertThat(story.source("t", "sheet: Dat").failure()).contains("Cover, Data");
    }
}
