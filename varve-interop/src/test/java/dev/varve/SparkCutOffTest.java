package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.law.Readers;
import dev.varve.law.SmallValues;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class SparkCutOffTest {
    @RegisterExtension
    final Story story = SmallValues.define(new Story().set("engine", "spark"), "table");

    @Test
    void eachQueryUsesTheColumnsThatItDoesOnDuckDb() {
        List<Readers.Reader> readers =
                Stream.concat(Readers.COMMON.stream(), Readers.SPARK.stream()).toList();
        IntStream.range(0, readers.size())
                .forEach(i -> story.model("v" + i, "kind: view", readers.get(i).query())
                        .model("r" + i, "", "select hash(struct(*)) as h from v" + i));
        assertThat(IntStream.range(0, readers.size()))
                .allSatisfy(i -> assertThat(
                                story.varve().columnInputs("r" + i, "h").inputs())
                        .extracting(ColumnLineage::column)
                        .as(readers.get(i).query())
                        .containsExactlyInAnyOrderElementsOf(readers.get(i).columns()));
    }

    @Test
    void smallSlicesShareOneJobAndKeepTheirOwnRowsAndFailures() {
        story.delete("models/t.sql");
        story.withoutSource("raw")
                .source("days", "")
                .deliverDays("days", 0, 5)
                .deliver("days", Story.day(2), "id,v", "1,2", "1,3")
                .model(
                        "m",
                        "kind: snapshot; key: id; expect: [{check: v <> 3, else: warn}]",
                        "select id, v, $slice as day from bronze.days where v <> 1")
                .model("total", "kind: snapshot", "select count(*) as n from m");

        assertThat(story.failure()).contains(Story.day(2), "comes in 2 rows").hasLineCount(1);
        assertThat(story.rows("select v, day(day), _sources[1].slice[-1] from m order by _slice"))
                .containsExactly("0 1 1", "3 4 4", "4 5 5");
        assertThat(story.rows("select count(distinct _inserted_at) from m")).containsExactly("1");
        assertThat(story.rows("select n from total order by _slice")).containsExactly("1", "0", "1", "1");

        story.deliverDays("days", 2, 3).run();
        assertThat(story.run(RunRequest.select("m").force()).built()).hasSize(5).allMatch(RunReport.Built::unchanged);
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
    }

    @Test
    void valuesThatLookAlikeAreToldApart() {
        story.model(
                "t",
                "",
                "select k, cast(d as double) as d, l, map('s', s) as m, array(timestamp_micros(a)) as times from bronze.raw");
        Stream.of("k", "d", "l", "m", "times")
                .forEach(column -> story.model("of_" + column, "", "select count(%s) as n from t".formatted(column)));
        deliver("0.0", "a, b", "null", 1).run();
        assertThat(deliver("-0.0", "a\", \"b", "\"null\"", 2).run().built())
                .extracting(RunReport.Built::table)
                .containsExactlyInAnyOrder("t", "of_d", "of_l", "of_m", "of_times");
        assertThat(story.run(RunRequest.select("t").force()).built())
                .singleElement()
                .matches(RunReport.Built::unchanged);
        assertThat(story.run().isIdle()).isTrue();
    }

    @Test
    void aChangedFigureIsExplainedOnSpark() {
        String sum = "select sum(k * size(l)) as n from bronze.raw";
        story.model("t", "", sum);
        deliver("0.0", "a", "null", 1).run();
        deliver("0.0", "a\", \"b", "null", 1)
                .model("t", "", sum.replace("k *", "pmod(13, 10) *"))
                .run();

        assertThat(story.varve()
                        .why(WhyRequest.of("t").measure("sum(n)"))
                        .figures()
                        .get(0)
                        .causes())
                .extracting(cause -> cause.kind() + " " + cause.effect())
                .containsExactly("corrected 1", "edited 4");
    }

    private Story deliver(String number, String items, String text, int micros) {
        return story.land(
                "raw_" + Story.D23 + ".jsonl",
                "{\"k\": 1, \"d\": \"%s\", \"l\": [\"%s\"], \"s\": %s, \"a\": %s}"
                        .formatted(number, items, text, micros));
    }
}
