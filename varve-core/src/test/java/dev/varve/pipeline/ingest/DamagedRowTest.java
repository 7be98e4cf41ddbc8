package dev.varve.pipeline.ingest;

import static dev.varve.Story.D23;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Seeds;
import dev.varve.Story;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One row of a random table gains or loses a delimiter, or gains a quote. The outcome is the right rows, a reject, a failure or a warning. */
class DamagedRowTest {
    private static final List<List<String>> COLUMNS = List.of(
            List.of("12", "7", "1500", "-3"),
            List.of("1.5", "20.25", "0.75"),
            List.of("2020-01-31", "2021-06-05"),
            List.of("rent", "two words", "x"));

    @RegisterExtension
    final Story story = new Story();

    private record Damaged(String table, List<String> sound, String line) {}

    static Stream<Random> batches() {
        return new Random(20200626).longs(Seeds.count(1, 15)).mapToObj(Random::new);
    }

    @ParameterizedTest(name = "batch {index}")
    @MethodSource("batches")
    void aDamagedRowIsNeverMisreadInSilence(Random random) {
        List<Damaged> tables = IntStream.range(0, 24)
                .mapToObj(i -> deliver("t" + i + "x", random))
                .toList();
        RunReport report = story.varve().run(RunRequest.all());
        for (Damaged damaged : tables) {
            boolean told =
                    report.failed().stream().anyMatch(failed -> failed.table().equals(damaged.table))
                            || report.warnings().stream().anyMatch(warning -> warning.contains(damaged.table));
            if (!told) {
                // A quote within an unquoted field is text, which no reader can tell from damage.
                assertThat(story.rows("select replace(columns('^c')::varchar, '\"', '') from " + damaged.table
                                        + " order by _row")
                                .toArray())
                        .as(damaged.line)
                        .isEqualTo(damaged.sound.toArray());
            }
        }
    }

    private Damaged deliver(String name, Random random) {
        String delimiter = List.of(",", ";", "\t").get(random.nextInt(3));
        String end = random.nextInt(4) == 0 ? delimiter : "";
        List<List<String>> columns = Stream.generate(() -> COLUMNS.get(random.nextInt(COLUMNS.size())))
                .limit(2 + random.nextInt(4))
                .toList();
        boolean gaps = random.nextBoolean();
        List<List<String>> rows = IntStream.range(0, random.nextInt(3) == 0 ? 1_500 : 30)
                .mapToObj(row -> IntStream.range(0, columns.size())
                        .mapToObj(i -> gaps && i > 0 && random.nextInt(3) == 0
                                ? ""
                                : columns.get(i)
                                        .get(random.nextInt(columns.get(i).size())))
                        .toList())
                .toList();
        List<String> lines = new ArrayList<>(
                rows.stream().map(row -> String.join(delimiter, row) + end).toList());
        int row = List.of(0, rows.size() - 1, random.nextInt(rows.size()), random.nextInt(rows.size()))
                .get(random.nextInt(4));
        StringBuilder line = new StringBuilder(lines.get(row));
        int at = random.nextInt(line.length() + 1);
        switch (random.nextInt(3)) {
            case 0 -> line.insert(at, delimiter);
            case 1 ->
                line.deleteCharAt(
                        line.indexOf(delimiter, at) < 0 ? line.indexOf(delimiter) : line.indexOf(delimiter, at));
            default -> line.insert(at, '"');
        }
        lines.set(row, line.toString());
        lines.add(
                0,
                IntStream.range(0, columns.size())
                        .mapToObj(i -> "c" + i)
                        .collect(joining(delimiter, "", random.nextBoolean() ? end : "")));
        story.source(name, random.nextBoolean() ? "on_bad_row: quarantine" : "")
                .deliver(name, D23, lines.toArray(String[]::new));
        return new Damaged(
                "bronze." + name,
                rows.stream()
                        .map(values -> values.stream()
                                .map(value -> value.isEmpty() ? "null" : value)
                                .collect(joining(" ")))
                        .toList(),
                "%s, with row %s of %s as %s".formatted(lines.get(0), row + 1, rows.size(), line));
    }
}
