package dev.varve.pipeline.ingest.typing;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each value is read in a short file, which Java converts, and in a long one, which the engine does. */
class BusinessSpellingsTest {
    @RegisterExtension
    final Story story = new Story();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        timezone: Europe/London, columns: {v: {format: d MMM yyyy HH:mm z}} | 1 Jul 2024 09:00 BST;1 Jul 2024 09:00 PST | 2024-07-01T08:00:00Z;2024-07-01T17:00:00Z
        timezone: Asia/Kolkata                     | 2024-07-01 09:00:00 IST;2024-07-01 09:00 CEST | 2024-07-01T03:30:00Z;2024-07-01T07:00:00Z
        columns: {v: timestamp}                    | 2024-07-01 20:46:48.3386179                   | 2024-07-01T20:46:48.338617Z
        trim: false                                | 2024-07-01 20:46:48.338617000000              | 2024-07-01T20:46:48.338617Z
        locale: de                                 | 15. März 2024;1. Okt. 2024;2-Mrz-2024         | 2024-03-15;2024-10-01;2024-03-02
        locale: fr, columns: {v: {format: d MMM yyyy}} | 1 févr. 2024;2 juil 2024                  | 2024-02-01;2024-07-02
        trim: false                                | 1,50;250,00-;-,01;(12,50);0,00-               | 1.5;-250.0;-0.01;-12.5;0.0
        trim: false                                | 5;(12);7-                                     | 5;-12;-7
        trim: false                                | (12);(13)                                     | (12);(13)
        columns: {v: 'decimal(10,2)'}              | $1,200.00;-$5.00;($7.50);$-1.25;3.00          | 1200.00;-5.00;-7.50;-1.25;3.00
        columns: {v: 'decimal(10,2)'}              | 12,50 €;1.200,00- €                           | 12.50;-1200.00
        columns: {v: 'decimal(5,3)'}               | 3.5%;-10 %                                    | 0.035;-0.100
        columns: {v: 'decimal(5,3)'}               | 3.5%;0;0.04                                   | 0.035;0.000;0.040
        locale: fr                                 | 1er mars 2024;2 mars 2024                     | 2024-03-01;2024-03-02
        columns: {v: {format: epoch_millis}}       | 1719824400123;1641600000                      | 2024-07-01T09:00:00.123Z;1970-01-20T00:00:00Z
        """)
    void aValueIsReadAsItIsMeant(String settings, String written, String meant) {
        List<String> values = List.of(written.split(";", -1));
        for (String source : List.of("few", "many")) {
            int rows = source.equals("few") ? values.size() : 1_200;
            story.source(source, settings)
                    .deliver(
                            source,
                            D23,
                            Stream.concat(
                                            Stream.of("n|v"),
                                            IntStream.range(0, rows)
                                                    .mapToObj(i ->
                                                            i % values.size() + "|" + values.get(i % values.size())))
                                    .toArray(String[]::new));
        }
        story.run();

        assertThat(story.rows("select v from bronze.few order by n")).containsExactly(meant.split(";", -1));
        assertThat(story.rows("select v from (select distinct n, v from bronze.many) order by n"))
                .containsExactly(meant.split(";", -1));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        columns: {v: {format: yyyy-MM-dd HH:mm z}} | 2024-07-01 09:00 IST | several meanings
        columns: {v: {format: epoch_millis}}       | 1709287200           | epoch_seconds
        columns: {v: {format: epoch_micros}}       | 1709287200000        | epoch_millis
        columns: {v: double}                       | $5.00;€6.00          | in $ and in €
        key: v                                     | 12;1.23457E+15       | spreadsheet
        """)
    void aValueThatWouldMisleadFails(String settings, String written, String cause) {
        story.source("t", settings)
                .deliver(
                        "t",
                        D23,
                        Stream.concat(
                                        Stream.of("n|v"),
                                        Stream.of(written.split(";", -1)).map(value -> "x|" + value))
                                .toArray(String[]::new));

        assertThat(story.failure()).contains(cause);
    }

    @Test
    void aCurrencyIsSettled() {
        story.source("t", "columns: {v: double}")
                .deliver("t", D23, "v", "$5.50")
                .run();

        assertThat(story.deliver("t", D24, "v", "€5.50").failure()).contains("in $ and in €");
    }

    @Test
    void finerTimesAreCutWithOneWarning() {
        story.source("t", "delivery: events, event_time: ts")
                .deliver("t", D23, "ts", D23 + " 10:00:00.1234567", D23 + " 10:00:00.7654321");

        assertThat(story.run().warnings()).singleElement().asString().contains("are cut");
    }

    @Test
    void aFractionBesideItTellsAGroupedNumber() {
        story.source("t", "")
                .deliver("t", D23, "clicks,cost", "\"25,881\",1661.67")
                .run();

        assertThat(story.rows("select clicks from bronze.t")).containsExactly("25881");
    }

    @Test
    void wordsForNullAreToldOfHoweverMany() {
        story.source("t", "")
                .deliver(
                        "t",
                        D23,
                        Stream.of(
                                        Stream.of("id,v"),
                                        Stream.generate(() -> "x,NULL").limit(1_100),
                                        Stream.of("x,N/A", "x,5"))
                                .flatMap(lines -> lines)
                                .toArray(String[]::new));

        assertThat(story.warnings()).contains("nulls: [\"N/A\", \"NULL\"]");
    }

    @Test
    void aLeadingUnderscoreYieldsItsNameUnlessItIsDeclared() {
        story.source("t", "")
                .deliver("t", D23, "_id,id,_synced", "1,2,3")
                .model("m", "", "select _synced from bronze.t");
        assertThat(story.failure()).contains("leading underscore", "synced");
        assertThat(story.rows("select id, id_2 from bronze.t")).containsExactly("2 1");
        assertThat(story.source("t", "key: _id")
                        .source("u", "key: _id")
                        .deliver("u", D23, "_id,id", "1,2")
                        .failure())
                .contains("columns: {_id: {}}");

        story.withoutSource("u")
                .source("t", "key: _id, columns: {_id: {}, _synced: long}")
                .model("m", "", "from bronze.t")
                .run();
        assertThat(story.rows("select _id, id, _synced from m")).containsExactly("1 2 3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    columns: {v: 'decimal(6,3)'}         | 3.5%          | 4          | has no percent sign
    columns: {v: double}                 | 4             | 3.5%       | has no percent sign
    columns: {v: {format: epoch_millis}} | 1719824400123 | 1719824411 | epoch_seconds
    delivery: delta, key: n, order_by: v | 1.9           | 1.10       | may be versions
    """)
    void oneValueInAnotherUnitFailsItsDelivery(String settings, String usual, String odd, String cause) {
        for (int rows : List.of(2, 30_000)) {
            story.source("t", settings)
                    .deliver(
                            "t",
                            D23,
                            Stream.concat(
                                            Stream.of("n,v"),
                                            IntStream.rangeClosed(1, rows)
                                                    .mapToObj(i -> i + "," + (i == rows ? odd : usual)))
                                    .toArray(String[]::new));

            assertThat(story.failure()).contains(cause);
        }
    }
}
