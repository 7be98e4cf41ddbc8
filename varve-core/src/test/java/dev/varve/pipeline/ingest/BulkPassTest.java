package dev.varve.pipeline.ingest;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Seeds;
import dev.varve.Story;
import dev.varve.shared.text.Json;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A large file with a few unusual rows goes through the engine. It must give what Java gives for the same rows in small files. */
class BulkPassTest {
    private static final int ROWS = 1_600;
    private static final List<String> COLUMNS = List.of("id", "n", "x", "day", "ts", "flag", "text");

    /** In JSON's spelling. */
    private static final List<String> UNUSUAL = List.of(
            "null",
            "\"\"",
            "\" 7 \"",
            "\"x\"",
            "\"007\"",
            "-0",
            "7.0",
            "1e2",
            "12345678901234567890",
            "0.1234567890123456789",
            "\"1,5\"",
            "true",
            "\"TRUE\"",
            "\"NA\"",
            "NaN",
            "\"2020-02-30\"",
            "\"2020-03-29 02:30:00\"",
            "\"2020-06-23T10:00:00+09:00\"",
            "\"a\\nb\"",
            "\"a\\r\\\"b\\\"\\u0000\"",
            "20200623",
            "[1]",
            "{\"a\": 1}");

    @RegisterExtension
    final Story story = new Story().timezone("Europe/Berlin");

    static LongStream seeds() {
        return LongStream.range(0, Seeds.count(3, 120));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theRowsAndTheRejectsAreThoseOfSmallFiles(long seed) {
        Random random = new Random(seed * 7_919);
        boolean json = seed % 2 == 0;
        String settings = pick(
                        random,
                        "on_bad_row: quarantine",
                        "on_bad_row: quarantine, ragged: allow",
                        "on_bad_row: quarantine, on_new_column: rescue",
                        "on_bad_row: fail")
                + pick(random, "", ", key: id", ", nulls: [NA]", ", columns: {x: 'decimal(8,2)', n: long}");
        for (String day : List.of(D23, D24)) {
            List<List<String>> rows = new ArrayList<>();
            for (int id = 0; id < ROWS; id++) {
                rows.add(new ArrayList<>(List.of(
                        "" + id,
                        "" + id % 50,
                        id + ".25",
                        "\"2020-06-23\"",
                        "\"2020-06-23 10:00:00\"",
                        "" + (id % 3 == 0),
                        id % 5 == 4 ? "null" : "\"a, b\"")));
            }
            Set<Integer> misshapen = new HashSet<>();
            for (int left = random.nextInt(4); left > 0; left--) {
                int row =
                        List.of(5, ROWS - 1, 1_000, 1_001 + random.nextInt(500)).get(random.nextInt(4));
                if (random.nextInt(3) == 0) {
                    misshapen.add(row);
                } else {
                    rows.get(row).set(random.nextInt(COLUMNS.size()), UNUSUAL.get(random.nextInt(UNUSUAL.size())));
                }
            }
            List<String> lines = IntStream.range(0, ROWS)
                    .mapToObj(row -> (misshapen.contains(row)
                                    ? damage(line(rows.get(row), json), json, random)
                                    : line(rows.get(row), json))
                            + (row % 700 == 699 ? "\n" : ""))
                    .toList();
            land("large_" + day, lines, json);
            land("small_" + day + "_1", lines.subList(0, ROWS / 2), json);
            land("small_" + day + "_2", lines.subList(ROWS / 2, ROWS), json);
        }
        RunReport report = story.source("large", settings)
                .source("small", settings)
                .varve()
                .run(RunRequest.all());

        assertThat(outcome("bronze.large", "_row", report))
                .as(settings)
                .isEqualTo(outcome(
                        "bronze.small",
                        "_row + if(_file like '%%\\_2.%%' escape '\\', %d, 0)".formatted(ROWS / 2),
                        report));
    }

    private List<String> outcome(String table, String row, RunReport report) {
        List<String> outcome = new ArrayList<>();
        report.failed().stream()
                .filter(failed -> failed.table().equals(table))
                .forEach(failed -> outcome.add("failed " + failed.slice()));
        if (report.loaded().stream().anyMatch(loaded -> loaded.table().equals(table))) {
            outcome.addAll(story.columns(table));
            outcome.addAll(story.rows(
                    "select _slice, %s, md5(t::text) from (select _slice, _row, _file, row(*columns('^([a-z]|_rescued)')) as t from %s) order by 1, 2"
                            .formatted(row, table)));
        }
        if (story.varve().tables().contains(table + "__rejects")) {
            outcome.addAll(story.rows(
                    "select _slice, %s, split_part(reason, ' came before', 1), raw from %s__rejects order by 1, 2"
                            .formatted(row, table)));
        }
        return outcome;
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static String line(List<String> values, boolean json) {
        if (json) {
            return IntStream.range(0, values.size())
                    .mapToObj(i -> "\"" + COLUMNS.get(i) + "\": " + values.get(i))
                    .collect(joining(", ", "{", "}"));
        }
        return values.stream()
                .map(value -> value.equals("null")
                        ? ""
                        : value.startsWith("\"") ? Json.parse(value).asText().replace("\0", "") : value)
                .map(field -> field.matches("(?s).*[,\"\r\n].*") ? '"' + field.replace("\"", "\"\"") + '"' : field)
                .collect(joining(","));
    }

    private static String damage(String line, boolean json, Random random) {
        return json
                ? pick(
                        random,
                        line.substring(1),
                        line + " 1",
                        "[1]",
                        line.replace("\"n\"", "\"N\""),
                        line.replace("\"n\"", "\"x\""),
                        line.replace("\"n\"", "\"new\""),
                        "{\"text\": \"t\", \"id\": -1}")
                : pick(
                        random,
                        line + ",",
                        line + ",1",
                        line + ",,,,,1",
                        line.replaceFirst(",[^,]*", ""),
                        "9999",
                        line.replaceFirst(",", ",,"));
    }

    private void land(String name, List<String> lines, boolean json) {
        story.land(
                name + (json ? ".jsonl" : ".csv"),
                Stream.concat(json ? Stream.empty() : Stream.of(String.join(",", COLUMNS)), lines.stream())
                        .toArray(String[]::new));
    }

    /** The rows that Java converts get a file of their own, which shows who converted which. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "csv | %s,%s | 9000,x | 9001 | 9002, 7 ",
                "jsonl | {\"id\": %s, \"n\": %s} | {\"id\": 9000, \"n\": \"x\"} | { | {\"id\": 9002, \"n\": 7e0}"
            })
    void onlyTheUnusualRowsGoThroughJava(
            String extension, String usual, String badValue, String badShape, String unusual) {
        List<String> lines = new ArrayList<>(extension.equals("csv") ? List.of("id,n") : List.of());
        IntStream.range(0, ROWS).forEach(id -> lines.add(usual.formatted(id, id)));
        lines.addAll(
                1_200,
                List.of(badValue, "", badShape, unusual.replace(" 7", " +7").replace("+7e0", "7e0")));
        story.source("t", "on_bad_row: quarantine, columns: {n: long}")
                .land("t_" + D23 + "." + extension, lines.toArray(String[]::new))
                .run();

        assertThat(story.rows("select raw from bronze.t__rejects order by _row"))
                .containsExactly(badValue, badShape);
        assertThat(story.rows(
                        "select count(*) from read_parquet('%s/lake/bronze/t/*/*.parquet', filename = true) group by filename order by 1"
                                .formatted(story.root())))
                .containsExactly("1", String.valueOf(ROWS));
    }
}
