package dev.varve.pipeline.build;

import static dev.varve.Story.day;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Seeds;
import dev.varve.Story;
import dev.varve.law.RandomQueries;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A batch equals its slices one by one. */
class SliceBatchTest {
    private static final int DAYS = 4;
    private static final int QUERIES = 12;
    private static final String TYPED = "columns: {k: long, a: long, day: date}";

    @RegisterExtension
    final Story story = new Story();

    /** The rows of one statement were inserted at one time. */
    private boolean isBatched(String table) {
        return story.rows("select count(distinct _inserted_at) = 1 and count(distinct _slice) > 1 from " + table)
                .equals(List.of("true"));
    }

    private List<String> rows(int model) {
        return story.rows("select _slice, q::varchar from (select * exclude (_inserted_at) from r%s) q order by all"
                .formatted(model));
    }

    /** A query may fail for a slice, and must then fail either way. */
    private void assertSameOneByOne(List<String> queries) {
        IntStream.range(0, queries.size())
                .forEach(i -> story.model("r" + i, "kind: interval; start: " + day(0), queries.get(i)));
        RunRequest all = RunRequest.select("*").date(LocalDate.parse(day(DAYS - 1)));
        Set<String> failed = failed(story.varve().run(all.to(day(DAYS - 1))));
        Map<Integer, List<String>> together = IntStream.range(0, queries.size())
                .boxed()
                .filter(i -> !failed.contains("r" + i))
                .collect(toMap(i -> i, this::rows));
        assertThat(together.keySet()).anyMatch(i -> isBatched("r" + i));

        RunRequest models = RunRequest.select(
                        together.keySet().stream().map(i -> "r" + i).toList())
                .date(LocalDate.parse(day(DAYS - 1)))
                .force();
        IntStream.range(0, DAYS)
                .forEach(i -> assertThat(story.varve().run(models.slice(day(i))).failed())
                        .isEmpty());

        SoftAssertions.assertSoftly(softly -> together.forEach(
                (i, rows) -> softly.assertThat(rows).as(queries.get(i)).isEqualTo(rows(i))));
    }

    private static Set<String> failed(RunReport report) {
        return report.failed().stream().map(RunReport.Failed::table).collect(toSet());
    }

    static LongStream seeds() {
        return Seeds.of(1, 12);
    }

    private Story days(String... values) {
        story.source("t", "");
        IntStream.range(0, values.length).forEach(i -> story.deliver("t", day(i), ("v," + values[i]).split(",", -1)));
        return story;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    key: v                               | v                                  | The key v = 2 comes in 2 rows
    expect: [{check: v <> 2}]            | v                                  | fails for 2 rows
    expect: [{check: 'count(*) < 2'}]    | v                                  | fails over its 2 rows
    description: none                    | if(v = 2, error('no two'), v) as v | no two
    """)
    void aFailureBelongsToItsSlice(String setting, String item, String message) {
        days("1", "2,2", "3", "4").model("m", "kind: snapshot; " + setting, "select " + item + " from bronze.t");

        assertThat(story.varve().run(RunRequest.all()).failed())
                .singleElement()
                .asString()
                .contains(day(1), message);
        assertThat(story.rows("select v from m order by 1")).containsExactly("1", "3", "4");
    }

    @Test
    void eachSliceHasItsOwnRejectsCountsAndSources() {
        days("1", "2,2", "3")
                .deliver("t", day(4), "v", "5")
                .model(
                        "m",
                        "kind: snapshot; expect: [{check: v <> 2, else: quarantine}, {check: 'sum(v) < 3', else: warn}]",
                        "select v, $slice as day from bronze.t");

        RunReport report = story.run();

        assertThat(isBatched("m")).isTrue();
        assertThat(story.rows("select v, day(day), _sources[1].slice[-1] from m order by _slice"))
                .containsExactly("1 1 1", "3 3 3", "3 4 3", "5 5 5");
        assertThat(report.built()).extracting(RunReport.Built::rejected).containsExactly(0L, 2L, 0L, 0L, 0L);
        assertThat(report.expectations())
                .extracting(RunReport.Checked::unmet)
                .containsExactly(0L, 0L, 2L, 1L, 0L, 1L, 0L, 1L, 0L, 1L);
    }

    @Test
    void theCutOffSparesEachSliceThatComesOutTheSame() {
        days("1", "2", "3,4", "5")
                .model("m", "kind: snapshot", "select v, v as w from bronze.t")
                .model("reader", "kind: snapshot", "select v, w from m")
                .run();

        // In the third slice, each column alone keeps its values.
        story.model(
                "m",
                "kind: snapshot",
                "select v, case v when 2 then 0 when 3 then 4 when 4 then 3 else v end as w from bronze.t");

        assertThat(story.run().built())
                .filteredOn(built -> built.table().equals("reader"))
                .extracting(RunReport.Built::slice)
                .containsExactly(day(1), day(2));
        assertThat(story.varve().verify(List.of()).differences()).isEmpty();
    }

    @Test
    void verifyFindsTheOneSliceThatDiffers() {
        days("1", "2", "3", "4")
                .model("m", "kind: snapshot", "select v from bronze.t")
                .run();

        story.model("m", "kind: snapshot", "select nullif(v, 3) as v from bronze.t")
                .deliver("t", day(1), "v", "7");

        assertThat(story.varve().verify(List.of()).differences())
                .extracting(each -> each.table() + " " + each.slice())
                .containsExactly("bronze.t " + day(1), "m " + day(2));
    }

    @Test
    void aNewReaderOfTheOrderHasTheSlicesBuiltOneByOne() {
        days("1,3,2", "5,4,6", "7,8")
                .model("m", "kind: snapshot", "select v from bronze.t")
                .run();
        story.run(RunRequest.select("m").slice(day(1)).force());

        assertThat(story.model("listed", "kind: snapshot", "select string_agg(v, '') as all_of from m")
                        .builds("m"))
                .hasSize(3);
        assertThat(story.rows("select all_of from listed order by _slice")).containsExactly("132", "546", "78");
        assertThat(story.run().isIdle()).isTrue();
    }

    @Test
    void anOrderAtTheEndIsKept() {
        days("1,3,2", "5,4,6", "7,8")
                .model("m", "kind: snapshot", "select v from bronze.t order by v desc")
                .run();

        assertThat(story.rows("select v from m where _slice = '" + day(1) + "'"))
                .containsExactly("6", "5", "4");
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void randomQueries(long seed) {
        RandomQueries random = new RandomQueries(new Random(new SplittableRandom(seed).nextLong()));
        story.source("events", "delivery: events, event_time: day, " + TYPED)
                .source("exports", "valid_for: 9d, " + TYPED)
                .source("lookup", "files: landing/lookup.csv, delivery: static, " + TYPED)
                .land("lookup.csv", "k,a,day", "1,1,", "2,,")
                .model("recent", "kind: view", "select k, a from bronze.events where a < 2")
                .model("days", "kind: interval; read: {bronze.events: 2d}", "select k, a from bronze.events")
                .write("macros/doubled.sql", "create macro doubled(x) as x * 2;");
        IntStream.range(0, DAYS)
                .forEach(i -> story.deliver(
                        "events",
                        day(i),
                        random.rows(day(Math.max(0, i - random.random().nextInt(2))))));
        story.deliver("events", day(DAYS), "k,a,day", "0,0," + day(0), "1,," + day(DAYS - 1));
        IntStream.of(0, 1, 3).forEach(i -> story.deliver("exports", day(i), random.rows(day(i))));

        assertSameOneByOne(
                Stream.concat(Stream.of("select k, a from bronze.exports"), Stream.generate(() -> random.query(2)))
                        .filter(query -> query.matches("(?s).*(events|exports|recent|days)\\b.*"))
                        .limit(QUERIES)
                        .toList());
    }
}
