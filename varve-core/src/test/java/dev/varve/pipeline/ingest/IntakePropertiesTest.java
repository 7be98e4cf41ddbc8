package dev.varve.pipeline.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.varve.QueryResult;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Seeds;
import dev.varve.Story;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random tables, saved in random ways, come back exactly. Long ones go through the engine's one pass, and short ones through Java. */
class IntakePropertiesTest {
    private static final long SEED = 20200625;
    private static final List<String> TEXTS = List.of(
            "Käthe Weiß",
            "a,b",
            "a;b",
            "a|b",
            "tab\there",
            "say \"hi\"",
            "two\nlines",
            "two\r\nlines",
            " padded ",
            "007",
            "NO",
            "'",
            "\\",
            "#x",
            "1.5",
            "NULL");

    private enum Type {
        LONG,
        DOUBLE,
        DECIMAL,
        BOOLEAN,
        DATE,
        TIMESTAMP,
        STRING
    }

    private record Value(String written, Object expected) {}

    private record Style(
            String delimiter,
            String lineEnd,
            Charset charset,
            boolean commas,
            boolean grouped,
            String datePattern,
            boolean quoteAll) {
        Style(Random random) {
            this(
                    pick(random, ",", ";", "\t", "|"),
                    pick(random, "\n", "\r\n", "\r"),
                    Charset.forName(pick(random, "UTF-8", "UTF-8", "UTF-16", "windows-1252")),
                    random.nextBoolean(),
                    random.nextBoolean(),
                    pick(random, "yyyy-MM-dd", "dd.MM.yyyy", "M/d/yyyy", "yyyy/MM/dd", "d MMM yyyy"),
                    random.nextInt(4) == 0);
        }

        String number(BigDecimal value) {
            return String.format(
                    commas ? Locale.GERMANY : Locale.US, "%" + (grouped ? "," : "") + "." + value.scale() + "f", value);
        }

        String line(Stream<String> fields) {
            return fields.map(field -> quoteAll || field.matches("(?s).*[,;|\t\"\r\n].*")
                            ? '"' + field.replace("\"", "\"\"") + '"'
                            : field)
                    .collect(joining(delimiter, "", lineEnd));
        }
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** The first row shows each column's type beyond doubt, unless it is to be left without a clue. */
    private static Value value(Type type, Style style, Random random, boolean telling) {
        LocalDateTime time = LocalDateTime.of(
                1990 + random.nextInt(40),
                1 + random.nextInt(12),
                telling ? 28 : 1 + random.nextInt(12),
                random.nextInt(24),
                random.nextInt(60),
                random.nextInt(60));
        BigDecimal number = switch (type) {
            case LONG -> BigDecimal.valueOf(telling ? Long.MIN_VALUE : random.nextLong() >> random.nextInt(64));
            case DECIMAL ->
                new BigDecimal(
                        telling
                                ? "99999999999999.99"
                                : BigDecimal.valueOf(random.nextInt(), 2).toPlainString());
            default ->
                BigDecimal.valueOf(random.nextInt(20_000_000) - 10_000_000L, telling ? 2 : 1 + random.nextInt(4));
        };
        String text = telling ? "text" : TEXTS.get(random.nextInt(TEXTS.size()));
        boolean flag = random.nextBoolean();
        return switch (type) {
            case LONG -> new Value(style.number(number), number.longValue());
            case DOUBLE -> new Value(style.number(number), number.doubleValue());
            case DECIMAL -> new Value(style.number(number), number);
            case BOOLEAN -> new Value(flag ? pick(random, "true", "TRUE") : pick(random, "false", "False"), flag);
            case DATE ->
                new Value(time.format(DateTimeFormatter.ofPattern(style.datePattern, Locale.US)), time.toLocalDate());
            case TIMESTAMP ->
                new Value(
                        time.format(DateTimeFormatter.ofPattern(style.datePattern + " HH:mm:ss", Locale.US)),
                        time.toInstant(ZoneOffset.UTC));
            case STRING -> new Value(text, text);
        };
    }

    static Stream<Random> tables() {
        return randoms(Seeds.count(5, 120));
    }

    static Stream<Random> mangledFiles() {
        return randoms(Seeds.count(2, 25));
    }

    private static Stream<Random> randoms(long count) {
        return new Random(SEED).longs(count).mapToObj(Random::new);
    }

    @ParameterizedTest(name = "table {index}")
    @MethodSource("tables")
    void aTableComesBackExactlyOrATrueAmbiguityIsNamed(Random random) {
        List<Type> types = Stream.generate(() -> Type.values()[random.nextInt(Type.values().length)])
                .limit(1 + random.nextInt(6))
                .toList();
        Style style = new Style(random);
        boolean clueless = random.nextInt(8) == 0;
        List<List<Object>> expected = new ArrayList<>();
        try (Story story = new Story()) {
            for (String day : List.of(Story.D23, Story.D24)) {
                List<List<Value>> rows = IntStream.range(0, random.nextBoolean() ? 1 + random.nextInt(5) : 1_100)
                        .mapToObj(row -> Stream.concat(
                                        Stream.of(new Value("k" + row, "k" + row)),
                                        types.stream()
                                                .map(type -> row > 0 && random.nextInt(10) == 0
                                                        ? new Value("", null)
                                                        : value(
                                                                type,
                                                                style,
                                                                random,
                                                                row == 0
                                                                        && !(clueless
                                                                                && (type == Type.DATE
                                                                                        || type == Type.TIMESTAMP)))))
                                .toList())
                        .toList();
                rows.forEach(
                        row -> expected.add(row.stream().map(Value::expected).toList()));
                save(story, day, rows, style, random);
            }
            RunReport report = story.source("t", "").varve().run(RunRequest.all());
            if (!report.succeeded()) {
                assertThat(clueless && style.datePattern.matches("dd\\..*|M/.*"))
                        .as("only dates without a clue may be refused: %s", report.failed())
                        .isTrue();
                assertThat(report.failed())
                        .allMatch(failed -> failed.message().contains("day or the month first")
                                && failed.message().contains("format"));
                return;
            }
            try (QueryResult result = story.varve()
                    .sql(IntStream.rangeClosed(0, types.size())
                            .mapToObj(i -> "col_" + i)
                            .collect(joining(", ", "select ", " from bronze.t order by _slice, _row")))) {
                List<List<Object>> rows = result.toList();
                assertThat(rows.size()).as("%s", style).isEqualTo(expected.size());
                IntStream.range(0, rows.size())
                        .forEach(i -> assertThat(rows.get(i)).as("%s", style).isEqualTo(expected.get(i)));
            }
        }
    }

    private static void save(Story story, String day, List<List<Value>> rows, Style style, Random random) {
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, rows.get(0).size()).boxed().toList());
        Collections.shuffle(order, random);
        StringBuilder text = new StringBuilder(pick(
                random,
                "",
                "",
                "",
                "sep=" + style.delimiter + style.lineEnd,
                "Export" + style.lineEnd + style.lineEnd));
        text.insert(0, style.charset.equals(UTF_8) && random.nextBoolean() ? "\uFEFF" : "");
        String header = style.line(order.stream().map(i -> pick(random, "col_", "Col ", "COL-") + i));
        text.append(header);
        for (List<Value> row : rows) {
            text.append(style.line(order.stream().map(i -> row.get(i).written)))
                    .append(
                            random.nextInt(2_000) == 0
                                    ? pick(
                                            random,
                                            header,
                                            style.lineEnd,
                                            style.delimiter.repeat(order.size() - 1) + style.lineEnd)
                                    : "");
        }
        byte[] bytes = text.toString().getBytes(style.charset);
        String packing = pick(random, "", "", ".gz", ".zst");
        story.write(
                "landing/t_" + day + ".csv" + packing,
                packing.isEmpty() ? bytes : packing.equals(".gz") ? Story.gzip(bytes) : Zstd.compress(bytes));
    }

    private static final List<String> SAMPLES = List.of(
            "Title\n\nid;name;amount;day\r\n1;\"a \"\"b\"\"\";1.234,50;31.01.2020\r\n2;ü;1e5;Feb 1, 2020 5:07 PM\r\n",
            "{\"id\": 1, \"s\": {\"a\": [1.5, null], \"b\": \"2020-01-01T00:00:00Z\"}}\n{\"id\": -2e3, \"s\": {\"c\": {}}, \"l\": [[]]}\n",
            "[{\"a\": true},\n {\"a\": \"\\u00e4\\ud83d\\ude00\"}]",
            "I,1,a\nU,1,x,b\nD,1,\n",
            "{\"schema\": {\"fields\": [{\"field\": \"after\", \"type\": \"struct\", \"fields\": [{\"field\": \"id\", \"type\": \"bytes\", \"name\": \"org.apache.kafka.connect.data.Decimal\", "
                    + "\"parameters\": {\"scale\": \"2\"}}, {\"field\": \"d\", \"name\": \"io.debezium.time.Date\"}]}]}, \"payload\": {\"op\": \"c\", \"after\": {\"id\": \"AQ==\", \"d\": 18262}}}\n");
    private static final List<String> SETTINGS = List.of(
            "format: csv",
            "format: json",
            "format: json",
            "format: dms, key: id, layouts: [{columns: [id, a]}, {columns: [id, b, a]}]",
            "format: debezium, key: id");
    private static final List<String> NOISE = List.of(
            "\"",
            ",",
            ";",
            "\n",
            "\r",
            "{",
            "}",
            "[",
            "]",
            ":",
            "\\",
            "\0",
            "e",
            "9",
            ".",
            "-",
            " ",
            "null",
            "\uFEFF",
            "9".repeat(500),
            "[".repeat(200),
            "e999");

    /** A run throws nothing for a bad file; a hang would end the build. Each error must be one of ours, which names the file. */
    @ParameterizedTest(name = "file {index}")
    @MethodSource("mangledFiles")
    void aMangledFileLoadsOrFailsByName(Random random) {
        try (Story story = new Story()) {
            for (int i = 0; i < 40; i++) {
                int kind = random.nextInt(SAMPLES.size());
                StringBuilder text = new StringBuilder(SAMPLES.get(kind));
                for (int edits = 1 + random.nextInt(4); edits > 0 && text.length() > 0; edits--) {
                    int at = random.nextInt(text.length());
                    text.replace(
                            at,
                            at + (random.nextInt(20) == 0 ? text.length() : random.nextInt(3)),
                            random.nextInt(4) == 0 ? "" : NOISE.get(random.nextInt(NOISE.size())));
                }
                byte[] bytes = text.toString().getBytes(UTF_8);
                if (bytes.length > 0 && random.nextInt(6) == 0) {
                    bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
                }
                story.source(
                                "t" + i,
                                SETTINGS.get(kind) + pick(random, "", ", on_bad_row: quarantine", ", ragged: allow"))
                        .write("landing/t" + i + "_" + Story.D23, bytes);
            }
            RunReport report = story.varve().run(RunRequest.all());
            assertThat(report.loaded().size() + report.failed().size()).isEqualTo(40);
            report.failed()
                    .forEach(failed ->
                            assertThat(failed.message()).contains("landing/t").doesNotContain("Exception", "Error:"));
        }
    }
}
