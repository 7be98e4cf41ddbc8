package dev.varve.pipeline.ingest.typing;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.LoadMode;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Seeds;
import dev.varve.Story;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that can be read in two ways. */
class ReadingsTest {
    @RegisterExtension
    final Story story = new Story();

    private Story deliver(String settings, int rows, String usual, String last) {
        return story.source("t", settings)
                .deliver(
                        "t",
                        D23,
                        "id;v",
                        IntStream.range(1, rows).mapToObj(i -> i + ";" + usual).collect(joining("\n")),
                        "0;" + last);
    }

    private List<String> last() {
        return story.rows("select v from bronze.t where id = 0");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 3_000})
    void aPointBeforeThreeDigitsNeedsAClueUnlessCommasPartTheFields(int rows) {
        assertThat(deliver("", rows, "1.250", "-3.000").failure()).contains("decimal: \",\"");
        story.source("t", "decimal: ','")
                .source("u", "")
                .deliver("u", D23, "id,v", "0,-3.125")
                .run();
        assertThat(last()).containsExactly("-3000");
        assertThat(story.rows("select v from bronze.u")).containsExactly("-3.125");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.250      | 2,5        | 2.5
            -1,5       | +50,00     | 50.0
            01.02.2018 | 02.03.2018 | 2018-03-02
            01/02/2018 | 25/03/2018 | 2018-03-25
            1.5        | +49170123456 | +49170123456
            """)
    void theLastRowIsReadAlikeInShortFilesAndLong(String usual, String last, String expected) {
        for (int rows : List.of(3, 3_000)) {
            deliver("", rows, usual, last).run();
            assertThat(last()).containsExactly(expected);
            story.delete("lake");
        }
    }

    @Test
    void aYearThatMayComeFirstNeedsItsFormat() {
        assertThat(deliver("", 2, "24/03/15", "24/03/28").failure()).contains("yy/MM/dd");
        story.source("t", "columns: {v: {format: yy/MM/dd}}").run();
        assertThat(last()).containsExactly("2024-03-28");
    }

    @Test
    void aShortYearStaysLastWhereTheDatesLieCloseThatWay() {
        deliver("", 2, "15/03/20", "28/03/20").run();
        assertThat(last()).containsExactly("2020-03-28");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 3_000})
    void codesThatBecomeOneNumberAreToldOf(int rows) {
        assertThat(deliver("", rows, "3.1", "3.10").warnings()).contains("3.1 and 3.10", "string");
        assertThat(story.source("t", "columns: {v: string}").warnings()).isEmpty();
        assertThat(last()).containsExactly("3.10");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 3_000})
    void aColumnsZoneComesBeforeItsSourcesAndASkippedTimeIsToldOf(int rows) {
        story.timezone("Asia/Tokyo");
        assertThat(deliver("timezone: Europe/Berlin", rows, "2020-03-28 02:30", "2020-03-29 02:30")
                        .warnings())
                .contains("2020-03-29", "timezone");
        assertThat(last()).containsExactly("2020-03-29T01:30:00Z");
        assertThat(story.source("t", "timezone: Europe/Berlin, columns: {v: {timezone: America/New_York}}")
                        .warnings())
                .isEmpty();
        assertThat(last()).containsExactly("2020-03-29T06:30:00Z");
    }

    @Test
    void aLateFileThatContradictsABorrowedReadingHasItReadAgain() {
        story.source("t", "")
                .deliver("t", D24, "id;v", "0;03/04/2020")
                .deliver("t", D25, "id;v", "1;25/04/2020")
                .run();
        assertThat(last()).containsExactly("2020-04-03");
        story.deliver("t", D23, "id;v", "2;04/25/2020").run();
        assertThat(last()).containsExactly("2020-03-04");
        assertThat(story.run().isIdle()).isTrue();
    }

    static IntStream seeds() {
        return IntStream.range(0, (int) Seeds.count(4, 60));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theOrderInWhichFilesComeMakesNoDifference(int seed) {
        Random random = new Random(seed * 7919L);
        List<String> values = random.nextBoolean()
                ? List.of("03/04/2020", "03/04/2020", "25/04/2020", "04/25/2020")
                : List.of("1.250", "1,250", "2,5", "2.5");
        String delimiter = random.nextBoolean() ? ";" : ",";
        List<String> days = new ArrayList<>(List.of(D23, D24, D25, D26));
        Collections.shuffle(days, random);
        try (Story atOnce = new Story().source("t", "")) {
            story.source("t", "");
            for (String day : days) {
                String text = "id%sv\n1%1$s\"%s\"".formatted(delimiter, values.get(random.nextInt(values.size())));
                atOnce.deliver("t", day, text);
                story.deliver("t", day, text).varve().run(RunRequest.all());
            }
            RunReport fresh = atOnce.varve().run(RunRequest.all());
            assertThat(story.varve().run(RunRequest.all()).succeeded()).isEqualTo(fresh.succeeded());
            if (fresh.succeeded()) {
                String query = "select _slice, v from bronze.t order by 1";
                assertThat(story.rows(query)).isEqualTo(atOnce.rows(query));
            }
        }
    }

    @Test
    void aFreeTableHasNoSettingsAndSoLoadsWithAWarning() {
        Path file = story.write("bank.csv", "id;v\n1;-3.125\n");
        assertThat(String.join(
                        "",
                        story.varve()
                                .load("scratch.bank", List.of(file), LoadMode.APPEND)
                                .warnings()))
                .contains("decimal");
        assertThat(story.rows("select v from scratch.bank")).containsExactly("-3.125");
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 3_000})
    void aDateAloneBeginsInTheProjectsZoneBeforeAndAfterItsColumnWidens(int rows) {
        deliver("timezone: America/New_York", rows, "2020-03-01", "2020-03-01")
                .timezone("Europe/Berlin")
                .run();
        story.deliver("t", D24, "id;v", "1;2020-03-01 10:00\n".repeat(rows) + "0;2020-03-01")
                .run();
        assertThat(last()).containsExactly("2020-02-29T23:00:00Z", "2020-02-29T23:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(ints = {30, 3_000})
    void oneNumberWithTheOtherMarkIsToldOf(int rows) {
        assertThat(deliver("", rows, "70.25", "1,25").warnings()).contains("only numbers in v");
    }

    @Test
    void aCorrectedFileTakesBackTheClueThatItGaveItsSibling() {
        story.source("t", "")
                .land("t_" + D23 + "_1.csv", "id;d;n", "1;03/04/2020;1,234")
                .land("t_" + D23 + "_2.csv", "id;d;n", "2;25/04/2020;1,5")
                .run();
        assertThat(story.rows("select d, n from bronze.t where id = 1")).containsExactly("2020-04-03 1.234");

        story.land("t_" + D23 + "_2.csv", "id;d;n", "2;04/25/2020;1,500.5").run();
        assertThat(story.rows("select d, n from bronze.t order by id"))
                .containsExactly("2020-03-04 1234.0", "2020-04-25 1500.5");
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
    }
}
