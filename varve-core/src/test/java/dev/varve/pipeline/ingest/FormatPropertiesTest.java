package dev.varve.pipeline.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.QueryResult;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Seeds;
import dev.varve.Story;
import dev.varve.pipeline.ingest.format.Samples;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.avro.SchemaBuilder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A ledger in random spellings of business systems comes back exactly from each format, and not at all from a file that is cut off. */
class FormatPropertiesTest {
    private static final List<String> NAMES = List.of("id", "payee", "amount", "booked", "logged");
    private static final List<String> PAYEES = List.of("Käthe & Co", "a <b>", "東京", "x;y", "007", "😀 two  spaces");
    private static final int WIDTH = 36;

    /** For each, how a positive and a negative amount are written. */
    private static final List<List<String>> AMOUNTS = List.of(
            List.of("%s", "-%s"),
            List.of("%s", "(%s)"),
            List.of("%s", "%s-"),
            List.of("$%s", "-$%s"),
            List.of("%s €", "-%s €"));

    @RegisterExtension
    final Story story = new Story();

    static Stream<Arguments> ledgers() {
        return LongStream.range(0, Seeds.count(1, 12))
                .boxed()
                .flatMap(seed -> Stream.of("zip", "txt", "xml", "avro", "xls", "xlsx")
                        .map(format -> Arguments.of(format, seed)));
    }

    @ParameterizedTest
    @MethodSource("ledgers")
    void aLedgerComesBackExactlyOrNotAtAll(String format, long seed) throws IOException {
        Random random = new Random(new Random(seed * 31 + format.hashCode()).nextLong());
        Locale locale = random.nextBoolean() ? Locale.GERMANY : Locale.US;
        List<String> signs = AMOUNTS.get(random.nextInt(AMOUNTS.size()));
        List<List<Object>> written = new ArrayList<>();
        List<List<Object>> expected = new ArrayList<>();
        for (int row = random.nextBoolean() ? 3 + random.nextInt(5) : 1_100; row > 0; row--) {
            String payee = written.isEmpty() ? "text" : PAYEES.get(random.nextInt(PAYEES.size()));
            BigDecimal amount = BigDecimal.valueOf(random.nextInt() >> random.nextInt(32), 2);
            LocalDateTime time = LocalDateTime.ofEpochSecond(
                    random.nextInt(1 << 30), random.nextInt(1_000_000) * 1_000, ZoneOffset.UTC);
            written.add(List.of(
                    "k" + row,
                    payee,
                    signs.get(amount.signum() < 0 ? 1 : 0).formatted(String.format(locale, "%,.2f", amount.abs())),
                    time.format(DateTimeFormatter.ofPattern(
                            locale.equals(Locale.US) ? "MMMM d, yyyy" : "d. MMMM yyyy", locale)),
                    time.format(DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSSSSS")) + random.nextInt(10)));
            expected.add(List.of("k" + row, payee, amount, time.toLocalDate(), time.toInstant(ZoneOffset.UTC)));
        }
        byte[] bytes = save(format, written);
        String settings = "locale: %s, columns: {amount: \"decimal(12,2)\", logged: timestamp%s}"
                        .formatted(locale.getLanguage(), format.equals("avro") ? ", booked: date" : "")
                + switch (format) {
                    case "txt" ->
                        ", format: fixed, layouts: [{columns: %s, widths: %s}]"
                                .formatted(
                                        NAMES, NAMES.stream().map(any -> WIDTH).toList());
                    case "xml" -> ", records: Ledger.Entry";
                    default -> "";
                };
        int cut = 1 + random.nextInt(format.startsWith("xls") ? bytes.length / 2 : format.equals("txt") ? WIDTH : 15);
        story.source("whole", settings).write("landing/whole_" + Story.D23 + "." + format, bytes);
        story.source("cut", settings)
                .write(
                        "landing/cut_" + Story.D23 + "." + format,
                        Arrays.copyOf(bytes, format.equals("xls") ? cut : bytes.length - 1 - cut));

        RunReport report = story.varve().run(RunRequest.all());

        assertThat(report.failed())
                .singleElement()
                .satisfies(failed -> assertThat(failed.message()).contains("landing/cut_", "cut off"));
        try (QueryResult result =
                story.varve().sql("select " + String.join(", ", NAMES) + " from bronze.whole order by _row")) {
            assertThat(result.toList()).isEqualTo(expected);
        }
    }

    private static byte[] save(String format, List<List<Object>> rows) throws IOException {
        List<List<Object>> withHeader = Stream.concat(Stream.of(List.<Object>copyOf(NAMES)), rows.stream())
                .toList();
        return switch (format) {
            case "zip" ->
                Samples.zip(Map.of(
                        "ledger.csv",
                        lines(withHeader.stream()
                                .map(row -> row.stream().map(Object::toString).collect(joining("|"))))));
            case "txt" ->
                lines(rows.stream()
                        .map(row -> row.stream()
                                .map(Object::toString)
                                .map(field -> " ".repeat(WIDTH - field.codePointCount(0, field.length())) + field)
                                .collect(joining())));
            case "xml" ->
                rows.stream()
                        .map(row -> IntStream.range(1, NAMES.size())
                                .mapToObj(i -> "<%s>%s</%1$s>"
                                        .formatted(
                                                NAMES.get(i),
                                                row.get(i)
                                                        .toString()
                                                        .replace("&", "&amp;")
                                                        .replace("<", "&lt;")))
                                .collect(joining("", "<Entry id='" + row.get(0) + "'>", "</Entry>\n")))
                        .collect(joining("", "<Ledger>", "</Ledger>"))
                        .getBytes(UTF_8);
            case "avro" ->
                Samples.avro(
                        SchemaBuilder.record("Entry")
                                .fields()
                                .requiredString("id")
                                .requiredString("payee")
                                .requiredString("amount")
                                .requiredString("booked")
                                .requiredString("logged")
                                .endRecord(),
                        "deflate",
                        rows);
            default -> Samples.workbook(format.equals("xls"), Map.of("Ledger", withHeader));
        };
    }

    private static byte[] lines(Stream<String> lines) {
        return lines.collect(joining("\r\n", "", "\r\n")).getBytes(UTF_8);
    }
}
