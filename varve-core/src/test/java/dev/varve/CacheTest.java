package dev.varve;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static dev.varve.Story.D26;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.lake.workspace.Services;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.run.RunSpec;
import dev.varve.pipeline.run.Runs;
import dev.varve.shared.sql.PackedOutlines;
import dev.varve.shared.sql.QueryOutline;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Packer;
import dev.varve.shared.text.Unpacker;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever state the lake's cache is in, a run comes out as it would without one. */
class CacheTest {
    private static final String NOTE = "lake/_varve/cache/index";

    @RegisterExtension
    final Story story = new Story().hr();

    /** Runs as a new process would. */
    private RunReport cold(Map<String, String> environment, RunRequest request) {
        try (Varve varve = Varve.open(story.root(), environment)) {
            return varve.run(request);
        }
    }

    private RunReport cold() {
        return cold(Map.of(), RunRequest.all());
    }

    private void settle() {
        story.run();
        story.run();
        assertThat(story.root().resolve(NOTE)).exists();
        assertThat(cold().built()).isEmpty();
    }

    static Stream<Named<Consumer<Story>>> changes() {
        return Stream.of(
                Named.of("a new file", story -> story.deliver("employees", D25, "id,code", "1,HR")),
                Named.of(
                        "a correction of the same size",
                        story -> story.deliver("employees", D23, "id,code", "1,IT", "2,HR")),
                Named.of(
                        "an edited model",
                        story -> story.model(
                                "silver.staff", "kind: snapshot", "select id, 'x' as name from bronze.employees")),
                Named.of("a new model", story -> story.model("m", "kind: table", "select 1 as one")),
                Named.of("a setting", story -> story.source("employees", "key: id, columns: {id: string}")),
                Named.of("a table that is gone", story -> story.delete("lake/silver/staff")));
    }

    @ParameterizedTest
    @MethodSource("changes")
    void aChangeAfterAnIdleRunIsSeen(Consumer<Story> change) {
        settle();
        change.accept(story);
        RunReport report = cold();
        assertThat(report.built().size() + report.failed().size()).isPositive();
    }

    @Test
    void aNightParsesAndOpensOnlyWhatHasNews() {
        story.source("news", "").deliver("news", D23, "id", "1").model("of_news", "kind: snapshot", "from bronze.news");
        settle();
        story.deliver("news", D24, "id", "2");
        // Nothing that the run does not open can stop it.
        story.write("lake/silver/staff/_varve.cache", "damaged");
        story.delete("lake/_varve/cache/outlines");

        assertThat(Story.built(cold(), "of_news")).containsExactly(D24);
        assertThat(story.root().resolve("lake/_varve/cache/outlines")).doesNotExist();
    }

    @Test
    void aModelThatIsNotParsedIsNoOrphanAndKeepsItsInputsOrder() {
        story.source("news", "keep: {all: 2d}")
                .deliverDays("news", 0, 2)
                .model("plain", "kind: snapshot", "select id from bronze.employees")
                .model("listed", "kind: snapshot", "select string_agg(id, '') as ids from plain")
                .model("both", "kind: snapshot", "select count(*) as n from plain, bronze.news");
        settle();
        story.deliverDays("news", 2, 4);

        RunReport report = cold();

        assertThat(report.warnings()).noneMatch(warning -> warning.contains("orphan"));
        assertThat(report.built()).extracting(RunReport.Built::table).containsOnly("both");
        assertThat(report.dropped()).hasSize(2);
    }

    @Test
    void aFailureOfAnInputThatIsLeftOutStillBlocks() {
        settle();
        story.deliver("employees", D24, "id,code", "1,IT", "1,HR");
        story.varve().run(RunRequest.select("bronze.employees"));

        assertThat(cold(Map.of(), RunRequest.select("silver.staff")).blocked()).isNotEmpty();
    }

    @Test
    void aFreeTableThatIsMadeAgainIsSeen() {
        story.rows("create table rates as select 1 as rate");
        story.model("m", "kind: table", "from rates");
        settle();
        story.rows("drop table rates");
        story.rows("create table rates as select 2 as rate");

        cold();

        assertThat(story.rows("select rate from m")).containsExactly("2");
    }

    @Test
    void theRestOfAMonthIsBuiltAsItsDaysCome() {
        story.source("budget", "files: 'landing/budget_{date:yyyy-MM}.csv', delivery: events, event_time: due")
                .land("budget_2020-06.csv", "due", "2020-06-25", "2020-06-27")
                .model("m", "kind: interval", "from bronze.budget");
        IntStream.range(0, 3).forEach(any -> story.runOn(D25));

        assertThat(Story.built(story.runOn("2020-06-27"), "m")).containsExactly(D26, "2020-06-27");
    }

    @Test
    void anotherRequestIsPlannedInFull() {
        settle();
        assertThat(cold(Map.of(), RunRequest.select("silver.staff").force()).built())
                .isNotEmpty();
        assertThatThrownBy(() -> cold(Map.of(), RunRequest.select("silver.stuff")))
                .hasMessageContaining("silver.stuff");
    }

    @Test
    void aVariableFromTheEnvironmentCounts() {
        story.set("vars", "{n: '${N:-1}'}").model("m", "kind: table", "select $n as n");
        settle();
        assertThat(Story.built(cold(Map.of("N", "2"), RunRequest.all()), "m")).hasSize(1);
    }

    @Test
    void aVariableThatOnlyAnotherCommandNeedsMayBeUnset() {
        story.set("jobs", "{nightly: {cron: '0 6 * * *', on_failure: '${HOOK}'}}");
        story.run();
        assertThat(story.run().built()).isEmpty();
    }

    @Test
    void aWarningIsRepeatedByEachRun() {
        settle();
        story.land("employees_2020-13-45.csv", "id,code");
        List<String> warnings = cold().warnings();
        assertThat(warnings).isNotEmpty();
        assertThat(cold().warnings()).isEqualTo(warnings);
        assertThat(cold().warnings()).isEqualTo(warnings);
    }

    @Test
    void aModelOfTodayIsBuiltAgainTomorrow() {
        story.model("m", "kind: table", "select $today as today");
        settle();
        try (Services services = new Services(Map.of(), Clock.offset(Clock.systemUTC(), Duration.ofDays(1)))) {
            RunLog runLog = new RunLog();
            Runs.run(
                    services.files(story.root()),
                    services,
                    RunSpec.EVERYTHING,
                    runLog,
                    new ProgressAdapter(Progress.NONE));
            assertThat(runLog.entries(RunLog.Outcome.BUILT)).hasSize(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cut", "flipped", "stale", "deleted"})
    void aDamagedCacheChangesNoResult(String damage) throws IOException {
        for (int turn = 0; turn < 11; turn++) {
            story.deliver("employees", D24, "id,code", turn + ",IT").run();
        }
        settle();
        Map<Path, byte[]> before = new HashMap<>();
        for (File file : FileUtils.listFiles(story.root().resolve("lake").toFile(), null, true)) {
            if (file.getPath().matches(".*_varve.cache.*")) {
                before.put(file.toPath(), Files.readAllBytes(file.toPath()));
            }
        }
        assertThat(before).hasSizeGreaterThan(3);
        story.deliver("employees", D24, "id,code", "7,HR").run();
        story.model(
                "silver.staff",
                "kind: snapshot",
                "select id, upper(name) as name from bronze.departments join bronze.employees using (code)");
        for (Map.Entry<Path, byte[]> file : before.entrySet()) {
            byte[] bytes = file.getValue();
            bytes[bytes.length / 2] ^= (byte) (damage.equals("flipped") ? 1 : 0);
            Files.write(file.getKey(), Arrays.copyOf(bytes, damage.equals("cut") ? bytes.length / 2 : bytes.length));
            if (damage.equals("deleted")) {
                Files.delete(file.getKey());
            }
        }
        RunReport report = cold();
        assertThat(report.loaded()).isEmpty();
        assertThat(Story.built(report, "silver.staff")).containsExactlyInAnyOrder(D23, D24, D25);
        assertThat(story.staff(D24)).containsExactly("7 PERSONNEL");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select * exclude (b), a + 1 as c from s.t x(a, b) where a in (select k from s.u) order by 1",
                "with w as (select distinct a, t from s.t t) select w.* from w join s.u using (a) union all by name select 1 as a",
                "from (pivot s.t on a in (1, 2) using sum(b)), read_csv('x.csv') where exists (from s.u)"
            })
    void anOutlineComesBackAsItWas(String query) {
        try (Services services = new Services(Map.of(), Clock.systemUTC())) {
            QueryOutline.Select outline =
                    (QueryOutline.Select) services.outline(SqlText.query(query, SqlDialect.DUCKDB));
            Packer out = new Packer("");
            PackedOutlines.write(out, outline);
            assertThat(PackedOutlines.read(Unpacker.of(out.bytes(), "").orElseThrow()))
                    .isEqualTo(outline);
        }
    }
}
