package dev.varve.command.scaffold;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Story;
import dev.varve.project.FilePattern;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileFamilyTest {
    @RegisterExtension
    final Story story = new Story();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        snap_2020-06-23T13-45-01Z.csv                       | snap_2020-06-25T14-02-33Z.csv   | 2020-06-25
        GL20200623060000.csv GL20200624060000.csv           | GL20200625061502.csv            | 2020-06-25
        x_23062020.csv x_24062020.csv                       | x_01072020.csv                  | 2020-07-01
        x_06-01-2020.csv x_06-02-2020.csv                   | x_06-13-2020.csv                | 2020-06-13
        x 23-Jun-2020.csv                                   | x 1-Jul-2020.csv                | 2020-07-01
        Budget_June_2020.xlsx                               | Budget_July_2020.xlsx           | 2020-07
        x_202005.csv x_202006.csv                           | x_202007.csv                    | 2020-07
        x_200623.csv x_200624.csv                           | x_200625.csv                    | 2020-06-25
        job84712_2020-06-23_9f86d081.csv                    | job84999_2020-06-24_1a2b3c4d.csv | 2020-06-24
        year=2020/month=06/day=23/part-0.parquet            | year=2020/month=06/day=24/part-3.parquet | 2020-06-24
        """)
    void tomorrowsFileMatchesAndHasItsDate(String sofar, String tomorrow, String date) {
        List<FileFamily> families = FileFamily.among(List.of(sofar.split("(?<=\\.csv) ", -1)));

        assertThat(families).hasSize(1);
        assertThat(FilePattern.parse(families.get(0).pattern()).date(tomorrow))
                .as(families.get(0).pattern())
                .contains(Slice.parse(date));
    }

    @Test
    void aHeaderIsFoundBelowAnyPreambleAndEveryTotalIsSkipped() {
        Stream<String> preamble = IntStream.range(0, 30).mapToObj(i -> "Setting " + i + ";on");
        story.land(
                "a_" + D23 + ".csv",
                Stream.concat(
                                preamble,
                                Stream.of(
                                        "item;kind;amount",
                                        "a;x;5",
                                        "b;x;7",
                                        "Total North;;12",
                                        "c;x;1",
                                        "d;x;2",
                                        "Total South;;3",
                                        "Grand Total;;15"))
                        .toArray(String[]::new));
        story.land(
                "a_" + D24 + ".csv",
                Stream.concat(
                                IntStream.range(0, 30).mapToObj(i -> "Setting " + i + ";on"),
                                Stream.of("item;kind;amount", "a;x;5", "b;x;7", "Total East;;12"))
                        .toArray(String[]::new));
        story.write("landing/b.xml", "<r><i v='1'/><i v='2'/></r>");
        story.delete("varve.yaml");
        story.varve().initFrom(story.root().resolve("landing"));
        story.run();

        assertThat(story.rows("select sum(amount), (select sum(v) from bronze.b) from bronze.a"))
                .containsExactly("27 3");
    }
}
