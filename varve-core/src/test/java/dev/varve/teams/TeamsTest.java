package dev.varve.teams;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.InvalidRequestException;
import dev.varve.LakeWriter;
import dev.varve.Progress;
import dev.varve.ProjectInfo;
import dev.varve.RunReport;
import dev.varve.RunRequest;
import dev.varve.Story;
import dev.varve.Upkeep;
import dev.varve.Varve;
import dev.varve.lake.lock.LakeLock;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.lock.Writer;
import dev.varve.lake.storage.LocalStorage;
import dev.varve.lake.storage.Storage;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Several teams on one lake, within one process. */
class TeamsTest {
    @RegisterExtension
    final Story story = new Story()
            .source("a", "tags: [web], owner: Web Team")
            .source("b", "")
            .deliver("a", D23, "v", "1")
            .deliver("b", D23, "v", "2")
            .model("gold.a", "tags: team_a", "from bronze.a")
            .model("gold.b", "tags: [team_b, daily]; owner: ops", "from bronze.b");

    private Storage lake() {
        return new LocalStorage(story.root().resolve("lake"));
    }

    @Test
    void aRunDoesNotTakeBackAnEditThatWasBuiltSinceItBegan() {
        story.model("gold.price", "", "select 100 as price from gold.a").run();
        story.deliver("a", D23, "v", "5");
        RunReport earlier = story.varve()
                .reportingTo(new Progress() {
                    @Override
                    public void finishedTable(String table) {
                        if (table.equals("gold.a")) {
                            story.model("gold.price", "", "select 200 as price from gold.a")
                                    .run("gold.price");
                        }
                    }
                })
                .run(RunRequest.all());
        assertThat(earlier.warnings()).singleElement().asString().startsWith("gold.price is left alone");
        assertThat(story.rows("select price from gold.price")).containsExactly("200");
    }

    @Test
    void aFailureIsNeitherVerifiedNorForgottenInSilence() {
        story.run();
        story.deliver("a", D24, "v", "oops").failure();
        assertThat(story.varve().verify(List.of("gold.a")).differences())
                .singleElement()
                .asString()
                .contains("it is blocked: bronze.a 2020-06-24 failed");
        story.delete("landing/a_" + D24 + ".csv");
        assertThat(story.warnings()).contains("What had failed to load into bronze.a for 2020-06-24 is gone");
    }

    /** Gives up any wait at once. */
    private static final class Impatient implements Progress {
        @Override
        public Optional<Duration> longestWait() {
            return Optional.of(Duration.ZERO);
        }
    }

    /** Starts a call, and returns once it waits. */
    private <T> CompletableFuture<T> waiting(Function<Varve, T> call) {
        CompletableFuture<String> why = new CompletableFuture<>();
        CompletableFuture<T> result = CompletableFuture.supplyAsync(
                () -> call.apply(story.varve().reportingTo(new Progress() {
                    @Override
                    public void waiting(String text) {
                        why.complete(text);
                    }
                })),
                task -> new Thread(task).start());
        CompletableFuture.anyOf(why, result).join();
        assertThat(result).isNotDone();
        return result;
    }

    @Test
    void aHeldTableHoldsUpOnlyItselfAndItsReaders() {
        try (Storage.Lease other = lake().lease(Writer.Access.SHARED, Waiting.SILENTLY);
                LakeLock.Turn turn = other.lock().take("bronze.a")) {
            RunReport report = story.varve().reportingTo(new Impatient()).run(RunRequest.all());

            assertThat(report.built()).extracting(RunReport.Built::table).containsExactly("gold.b");
            assertThat(report.failed())
                    .singleElement()
                    .asString()
                    .contains(
                            "Gave up waiting for bronze.a",
                            "process " + ProcessHandle.current().pid(),
                            "has held since");
            assertThat(report.blocked()).extracting(RunReport.Blocked::table).containsExactly("gold.a");
        }
        assertThat(story.varve().status().healthy()).isTrue();
        assertThat(story.builds("gold.a")).hasSize(1);
    }

    @Test
    void aTableIsPlannedFromWhatItsInputsAreOnceItsTurnHasCome() {
        story.run();
        story.deliver("a", D23, "v", "5");
        CompletableFuture<RunReport> late;
        try (Storage.Lease other = lake().lease(Writer.Access.SHARED, Waiting.SILENTLY);
                LakeLock.Turn turn = other.lock().take("gold.a")) {
            late = waiting(varve -> varve.run(RunRequest.select("gold.a")));
            assertThat(story.varve().writers())
                    .extracting(writer -> writer.holds().keySet() + " "
                            + writer.waits().stream()
                                    .map(LakeWriter.Wait::table)
                                    .toList())
                    .containsExactly("[gold.a] []", "[] [gold.a]");
            story.run("bronze.a");
        }

        assertThat(late.join().built()).hasSize(1);
        assertThat(story.rows("select v from gold.a")).containsExactly("5");
    }

    @Test
    void nobodyPassesAWriterThatWaitsForAStillLake() {
        story.run();
        CompletableFuture<Upkeep.Tag> tag;
        try (Storage.Lease other = lake().lease(Writer.Access.SHARED, Waiting.SILENTLY)) {
            tag = waiting(varve -> varve.upkeep().tag("now"));

            assertThatThrownBy(() -> story.varve().reportingTo(new Impatient()).run(RunRequest.all()))
                    .hasMessageContaining("has needed to itself since");
        }
        assertThat(tag.join().name()).isEqualTo("now");
    }

    @Test
    void aRenameWaitsForAStillLakeAndAPublishDoesNot() {
        story.set("publish", "{out: {files: 'out/{table}.csv', tables: [gold.b]}}")
                .run();
        try (Storage.Lease other = lake().lease(Writer.Access.SHARED, Waiting.SILENTLY);
                LakeLock.Turn turn = other.lock().take("gold.b")) {
            Varve impatient = story.varve().reportingTo(new Impatient());
            assertThat(impatient.publish(List.of()).published()).hasSize(1);

            story.delete("models/gold/a.sql");
            story.model("gold.c", "was: gold.a", "from bronze.a");
            assertThatThrownBy(() -> impatient.run(RunRequest.select("gold.c"))).hasMessageContaining("a still lake");
        }
    }

    @Test
    void aWriterOfAnEarlierReleaseAndANewOneKeepEachOtherOut() throws IOException {
        story.run();
        try (FileChannel file = FileChannel.open(story.root().resolve("lake/_varve/lock"), StandardOpenOption.WRITE)) {
            try (FileLock whole = file.lock()) {
                assertThatThrownBy(
                                () -> story.varve().reportingTo(new Impatient()).run(RunRequest.all()))
                        .hasMessageContaining("an earlier release");
            }
            try (Storage.Lease ours = lake().lease(Writer.Access.SHARED, Waiting.SILENTLY)) {
                assertThatThrownBy(file::tryLock).isInstanceOf(OverlappingFileLockException.class);
            }
        }
    }

    @Test
    void eachRunKeepsTheFailuresThatAnotherHasSavedMeanwhile() {
        story.model("gold.a", "", "select error('of a') as v from bronze.a")
                .model("gold.b", "", "select error('of b') as v from bronze.b");
        CompletableFuture<RunReport> late;
        try (Storage.Lease other = lake().lease(Writer.Access.SHARED, Waiting.SILENTLY);
                LakeLock.Turn turn = other.lock().take("gold.a")) {
            late = waiting(varve -> varve.run(RunRequest.select("+gold.a")));
            story.varve().run(RunRequest.select("+gold.b"));
        }
        late.join();

        assertThat(story.varve().status().tables())
                .filteredOn(table -> !table.failed().isEmpty())
                .hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tags: team_a     | selct v from bronze.a
            knid: table      | from bronze.a
            tags: [          | from bronze.a
            kind: table      | from gold.reader, bronze.a
            follows: nothing | from bronze.a
            """)
    void aMistakeStopsOnlyTheCommandsThatReachIt(String settings, String query) {
        story.model("gold.reader", "", "from gold.a").run();
        story.model("gold.a", settings, query).deliver("b", D24, "v", "3");

        assertThat(story.run("+tag:team_b", "bronze.b+").warnings())
                .singleElement()
                .asString()
                .contains("models/gold/");
        assertThat(story.rows("select v from gold.b")).containsExactly("3");
        assertThat(story.run(RunRequest.all().exclude("gold.a+")).isIdle()).isTrue();
        assertThat(story.varve().check(List.of("gold.b")).ok()).isTrue();
        assertThat(List.<ThrowableAssert.ThrowingCallable>of(
                        story::run,
                        () -> story.run("gold.*"),
                        () -> story.run("+gold.reader"),
                        () -> story.run("bronze.a+"),
                        () -> story.rows("from gold.a"),
                        () -> story.rows("drop table gold.reader"),
                        () -> story.varve().check(List.of()),
                        () -> story.varve().periods().close("2020-06", List.of("gold.b")),
                        () -> story.varve().upkeep().erase("bronze.b", "v", "3", Upkeep.Mode.CARRY_OUT)))
                .allSatisfy(call -> assertThatThrownBy(call)
                        .isInstanceOf(InvalidRequestException.class)
                        .hasMessageContaining("models/gold/"));
    }

    @Test
    void keepDropsNothingWhileAModelCannotBeRead() {
        story.source("days", "keep: {all: 1d}").deliverDays("days", 0, 3);
        story.write("models/latin.sql", "select 'é'".getBytes(StandardCharsets.ISO_8859_1));
        assertThat(story.run("bronze.days").dropped()).isEmpty();

        story.delete("models/latin.sql");
        assertThat(story.run("bronze.days").dropped()).hasSize(2);
    }

    @Test
    void tagsAndOwnersSelectAndRebuildNothing() {
        ProjectInfo project = story.varve().project();
        assertThat(project.select(List.of("+tag:DAILY"))).containsExactly("bronze.b", "gold.b");
        assertThat(project.select(List.of("owner:web team+"))).containsExactly("bronze.a", "gold.a");
        assertThat(project.select(List.of("gold.*", "!owner:ops"))).containsExactly("gold.a");
        assertThatThrownBy(() -> project.select(List.of("tag:dialy"))).hasMessageContaining("daily");

        story.run();
        story.source("a", "tags: [v], owner: x").model("gold.a", "tags: v", "from bronze.a");
        assertThat(story.run().isIdle()).isTrue();
    }

    @Test
    void checkWarnsOfAFileThatIsNoModel() {
        story.write("models/gold/schema.yml", "models: []");

        assertThat(story.varve().check(List.of()).warnings())
                .singleElement()
                .asString()
                .contains("schema.yml");
    }

    private Story events() {
        story.source("t", "delivery: events, event_time: day, columns: {n: long}")
                .model("days", "kind: interval", "select sum(n) as n from bronze.t")
                .model("trailing", "kind: interval; read: {bronze.t: 2d}", "select sum(n) as n from bronze.t")
                .model("total", "", "select sum(n) as n from days");
        IntStream.range(0, 5).forEach(i -> story.deliver("t", day(i), "day,n", day(i) + ",1"));
        story.run();
        return story.deliver("t", day(0), "day,n", day(0) + ",2");
    }

    private static List<String> blocked(RunReport report) {
        return report.blocked().stream()
                .map(each -> each.table() + " " + each.slice())
                .toList();
    }

    @Test
    void aFailedDeliveryBlocksTheTimesThatItHoldsAndThoseThatItWouldReplace() {
        events().deliver("t", day(4), "day,n", day(2) + ",#REF!", day(5) + ",1");

        RunReport report = story.varve().run(RunRequest.all());

        assertThat(Story.built(report, "days")).containsExactly(day(0));
        assertThat(blocked(report))
                .containsExactlyInAnyOrder(
                        "days " + day(2),
                        "days " + day(4),
                        "days " + day(5),
                        "total null",
                        "trailing " + day(2),
                        "trailing " + day(3),
                        "trailing " + day(4),
                        "trailing " + day(5));
        assertThat(blocked(story.varve().run(RunRequest.all().exclude("bronze.t"))))
                .isEqualTo(blocked(report));

        story.deliver("t", day(4), "day,n", day(2) + ",5").run();
        assertThat(story.rows("select n from total")).containsExactly("10");
    }

    @ParameterizedTest
    @ValueSource(strings = {"never,1", ",#REF!", "2024-01-05,1,1"})
    void aRowWhoseTimeCannotBeReadBlocksAll(String row) {
        events().deliver("t", day(4), "day,n", day(4) + ",#REF!", row);

        assertThat(Story.built(story.varve().run(RunRequest.all()), "days")).isEmpty();
    }
}
