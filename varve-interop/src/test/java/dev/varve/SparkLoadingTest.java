package dev.varve;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Deliveries of several files give the same lake and the same report on Spark as embedded. Each Parquet file is a part of its own here, so all that
 * crosses files crosses tasks.
 */
@Tag("slow")
class SparkLoadingTest {
    private static final List<List<String>> VALUES = List.of(
            List.of("1", "2", "30"),
            List.of("1.5", "2.25"),
            List.of("3.10", "4.2"),
            List.of("3.1"),
            List.of("1,5", "2"),
            List.of("12345678901234567890"),
            List.of("2020-06-23"),
            List.of("2020-06-23 10:00:00"),
            List.of("03/04/2020"),
            List.of("25/04/2020", "03/04/2020"),
            List.of("true", "false"),
            List.of("text", ""),
            List.of(""));
    private static final List<String> HEADERS = List.of("growth", "Growth %", "Unit Price", "unitprice", "note");

    /** Holds Spark open between the stories. */
    private static final Story KEEPER = onSpark();

    @RegisterExtension
    final Story here = new Story().timezone("Europe/Berlin");

    @RegisterExtension
    final Story there = onSpark();

    private static Story onSpark() {
        return new Story().timezone("Europe/Berlin").set("spark", "{conf: {spark.sql.files.maxPartitionBytes: 1k}}");
    }

    @BeforeAll
    static void startSpark() {
        KEEPER.source("t", "engine: spark").deliver("t", D23, "a", "1").run();
    }

    @AfterAll
    static void stopSpark() {
        KEEPER.close();
    }

    private void source(String settings) {
        here.source("t", settings);
        there.source("t", "engine: spark, " + settings);
    }

    private void land(String name, String... lines) {
        here.land("t_" + name, lines);
        there.land("t_" + name, lines);
    }

    private static List<String> outcome(Story story) {
        RunReport report = story.varve().run(RunRequest.all());
        List<String> outcome = new ArrayList<>(report.warnings());
        report.failed().forEach(failed -> outcome.add(failed.toString()));
        report.expectations().forEach(unmet -> outcome.add(unmet.toString()));
        for (String table : story.varve().tables()) {
            if (Files.isDirectory(story.root().resolve("lake/" + table.replace('.', '/')))) {
                outcome.addAll(story.columns(table));
                outcome.addAll(story.rows(
                        "select columns(lambda c: c <> '_inserted_at')::text from " + table + " order by all"));
            }
        }
        return outcome;
    }

    private List<String> agreed() {
        List<String> expected = outcome(here);
        assertThat(outcome(there)).isEqualTo(expected);
        return expected;
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("seeds", 12));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void filesThatDifferInTheirColumnsLoadAlike(long seed) {
        Random random = new Random(seed * 7_919);
        source(pick(
                random,
                List.of(
                        "on_bad_row: quarantine",
                        "on_bad_row: quarantine, key: id",
                        "on_bad_row: fail",
                        "on_bad_row: quarantine, on_new_column: rescue")));
        Map<String, List<String>> usual = new HashMap<>();
        for (String name : List.of(D23 + "_a", D23 + "_b", D23 + "_c", D24 + "_a", D24 + "_b", D23 + "_b")) {
            List<String> headers =
                    HEADERS.stream().filter(any -> random.nextInt(3) > 0).toList();
            List<List<String>> values = headers.stream()
                    .map(header -> random.nextInt(6) == 0
                            ? pick(random, VALUES)
                            : usual.computeIfAbsent(header, any -> pick(random, VALUES)))
                    .toList();
            int first = random.nextInt(3) * 1_100;
            int rows = pick(random, List.of(3, 30, 1_103));
            int odd = random.nextInt(3) == 0 ? rows - 1 : -1;
            boolean json = seed % 3 == 0;
            List<String> lines = new ArrayList<>(
                    json
                            ? List.of()
                            : List.of("id"
                                    + headers.stream()
                                            .map(header -> "," + header)
                                            .collect(joining())));
            for (int row = 0; row < rows; row++) {
                StringJoiner line = (json ? new StringJoiner(",", "{", "}}") : new StringJoiner(","))
                        .add((json ? "\"id\":" : "") + (first + row));
                if (json) {
                    line.add("\"in\":{\"n\":" + row);
                }
                for (int i = 0; i < headers.size(); i++) {
                    line.add((json ? "\"" + headers.get(i) + "\":" : "") + "\""
                            + pick(random, row == odd ? pick(random, VALUES) : values.get(i)) + "\"");
                }
                lines.add(line.toString());
            }
            land(name + (json ? ".jsonl" : ".csv"), lines.toArray(String[]::new));
            if (name.equals(D24 + "_b")) {
                agreed();
            }
        }
        assertThat(agreed()).isNotEmpty();
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Test
    void checksSeeAllFilesAndOtherTablesAndMacros() {
        for (Story story : List.of(here, there)) {
            story.write("macros/small.sql", "create macro small(n) as n < 100;");
            story.rows("create table shops as select 'north' as shop");
        }
        source("""
                key: id, on_bad_row: quarantine, change_feed: true, expect: [
                  {name: known, check: "shop in (select shop from shops)", else: quarantine}, {name: small, check: "small(n)", else: drop},
                  {name: enough, check: "count(*) > 5", else: warn}]""".replace("\n", " "));
        land(D23 + "_a.csv", "id,shop,n", "1,north,1", "2,south,2");
        land(D23 + "_b.csv", "id,shop,n", "1,north,3", "3,north,400", "4,north,5");
        assertThat(agreed()).anyMatch(line -> line.contains("came before, in row 1 of landing/t_" + D23 + "_a.csv"));
        assertThat(there.rows("select id from bronze.t order by 1")).containsExactly("1", "4");

        land(D23 + "_b.csv", "id,shop,n", "4,north,5.5");
        agreed();
        land(D23 + "_b.csv", "id,shop,n", "4,north,6.5");
        agreed();
        assertThat(there.varve().verify(List.of()).differences()).isEmpty();

        source("expect: [{name: once, check: 'count(*) over (partition by shop) < 2', else: drop}]");
        agreed();
        assertThat(there.rows("select id from bronze.t")).containsExactly("2");
    }

    @Test
    void aLakeSwitchesEitherWayWithoutAReloadAndACorrectionRewritesOnlyItsFile() {
        String settings = "delivery: events, event_time: ts, columns: {local: timestamp_ntz}";
        source(settings);
        land(D23 + "_a.csv", "ts,local", "2020-06-22 23:30:00,2020-03-29 02:30:00");
        land(D23 + "_b.csv", "ts,local", "2020-06-23 10:00:00,2020-03-29 02:31:00");
        agreed();
        List<Path> before = there.files("lake/bronze/t", "parquet");
        land(D23 + "_b.csv", "ts,local", "2020-06-23 11:00:00,2020-03-29 02:31:00");
        agreed();
        assertThat(there.files("lake/bronze/t", "parquet")).hasSize(before.size() + 1);

        assertThat(here.source("t", "engine: spark, " + settings).run().loaded())
                .isEmpty();
        assertThat(there.source("t", settings).run().loaded()).isEmpty();
        assertThat(there.varve().verify(List.of()).differences()).isEmpty();
    }

    @Test
    void anErasedKeyStaysOutOfEveryFile() {
        source("delivery: delta, key: id");
        land(D23 + "_a.csv", "id,name", "1,secret", "2,other");
        agreed();
        Stream.of(here, there)
                .forEach(story -> story.varve().upkeep().erase("bronze.t", "name", "secret", Upkeep.Mode.CARRY_OUT));
        land(D24 + "_a.csv", "id,name", "3,secret", "4,other");
        land(D24 + "_b.csv", "id,name", "3,renamed");
        agreed();
        assertThat(there.rows("select id from bronze.t order by 1")).containsExactly("2", "4");
    }
}
