package dev.varve.lake.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.lake.lock.LakeLock;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.lock.Writer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every {@link Storage} must do. */
public abstract class StorageContract {
    /** The same lake each time, as another command would see it. */
    protected abstract Storage open();

    protected static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    private static List<String> keys(List<Storage.Entry> entries) {
        return entries.stream().map(Storage.Entry::key).toList();
    }

    @Test
    void whatIsNotThereIsEmpty() {
        Storage lake = open();
        assertThat(lake.read("a/b")).isEmpty();
        assertThat(lake.find("a/b")).isEmpty();
        assertThat(lake.list("a", "")).isEmpty();
        assertThat(lake.folders("a")).isEmpty();
        assertThatThrownBy(() -> lake.open("a/b")).isInstanceOf(NoSuchFileException.class);
        assertThatThrownBy(() -> lake.read("../other")).hasMessageContaining("outside the lake");
        lake.delete("a/b");
    }

    @Test
    void aListingStartsAtANameAndKeepsToItsFolder() {
        Storage lake = open();
        Stream.of("t/09.json", "t/10", "t/10.json", "t/11.json", "t/x/y", "t2/12.json")
                .forEach(key -> lake.put(key, bytes(key)));
        assertThat(keys(lake.list("t", "10"))).containsExactly("t/10", "t/10.json", "t/11.json");
        assertThat(lake.folders("")).containsExactly("t", "t2");
        assertThat(keys(lake.walk("t"))).hasSize(5).contains("t/x/y");
        lake.deleteFolder("t");
        assertThat(lake.walk("t")).isEmpty();
        assertThat(lake.find("t2/12.json").orElseThrow().size()).isEqualTo(10);
    }

    @Test
    void aKeyStaysText() throws IOException {
        Storage lake = open();
        String key = "größe/_slice=2020-06-25T14%3A00+1 *[a]?#&/part.parquet";
        try (Storage.Lease lease = lake.lease(Waiting.SILENTLY)) {
            lake.moveIn(Map.of(
                    key, new LocalLocation(Files.writeString(lease.scratch().newFile("parquet"), "rows"))));
        }
        assertThat(keys(lake.walk("größe"))).containsExactly(key);
        assertThat(lake.locate(key).uri().getPath()).endsWith(key);
        try (Location.LocalCopy copy = open().locate(key).hold()) {
            assertThat(copy.path()).hasContent("rows");
        }
    }

    @Test
    void ofManyWritersOfOneKeyExactlyOneWins() {
        List<CompletableFuture<Storage.Outcome>> outcomes = IntStream.range(0, 8)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> open().putIfAbsent("log/0", bytes("writer " + i)), task -> new Thread(task).start()))
                .toList();
        List<Storage.Outcome> results =
                outcomes.stream().map(CompletableFuture::join).toList();
        assertThat(results).containsOnlyOnce(Storage.Outcome.WRITTEN).doesNotContain(Storage.Outcome.UNKNOWN);
        assertThat(open().read("log/0")).contains(bytes("writer " + results.indexOf(Storage.Outcome.WRITTEN)));
    }

    @Test
    void aSecondWriterSaysThatItWaitsAndThenHasItsTurn() throws InterruptedException {
        CountDownLatch waiting = new CountDownLatch(1);
        CompletableFuture<Boolean> second;
        try (Storage.Lease first = open().lease(Waiting.SILENTLY)) {
            second = CompletableFuture.supplyAsync(() -> {
                try (Storage.Lease turn = open().lease(why -> waiting.countDown())) {
                    return open().find("done").isPresent();
                }
            });
            waiting.await();
            open().put("done", bytes(""));
        }
        assertThat(second.join()).isTrue();
    }

    @Test
    void writersWorkSideBySideAndTakeTurnsAtATable() throws InterruptedException {
        BlockingQueue<String> told = new LinkedBlockingQueue<>();
        try (Storage.Lease first = open().lease(Writer.Access.SHARED, Waiting.SILENTLY);
                Storage.Lease second = open().lease(Writer.Access.SHARED, told::add)) {
            CompletableFuture<Void> later;
            try (LakeLock.Turn held = first.lock().take("gold.größe")) {
                second.lock().take("gold.other").close();
                later = CompletableFuture.runAsync(
                        () -> second.lock().take("gold.größe").close());

                assertThat(told.take())
                        .contains(
                                "gold.größe",
                                "process " + ProcessHandle.current().pid());
                assertThat(LakeLock.activities(open().locks()))
                        .extracting(each ->
                                each.holds().keySet() + " " + each.waitsFor().keySet())
                        .containsExactly("[gold.größe] []", "[] [gold.größe]");
            }
            later.join();
            assertThat(first.lock().others().none()).isFalse();
        }
    }

    @Test
    void aWriterLeavesAloneWhatAClusterHasWrittenForAReader() {
        Storage lake = open();
        try (Scratch reading = lake.readersScratch()) {
            String path = reading.newShared().child("rows").uri().getPath();
            String key = path.substring(path.indexOf("_varve/"));
            lake.put(key, bytes("rows"));

            open().lease(Waiting.SILENTLY).close();

            assertThat(lake.read(key)).isPresent();
        }
    }

    @Test
    void aMoveThatWasCutShortCanBeFinished() {
        Storage lake = open();
        Stream.of("a/t/_delta_log/0.json", "a/t/x=1/part", "a/t2/part").forEach(key -> lake.put(key, bytes(key)));
        lake.put("b/u/x=1/part", bytes("a/t/x=1/part"));

        lake.moveFolder("a/t", "b/u");
        lake.moveFolder("a/t", "b/u");

        assertThat(keys(lake.walk("a"))).containsExactly("a/t2/part");
        assertThat(keys(lake.walk("b"))).containsExactly("b/u/_delta_log/0.json", "b/u/x=1/part");
    }

    @Test
    void aBorrowedFileOutlivesItsOriginalAndLeavesThatAlone(@TempDir Path elsewhere) throws IOException {
        Storage lake = open();
        lake.put("a/part", bytes("rows"));
        Path local = Files.writeString(elsewhere.resolve("part"), "other rows");

        lake.moveIn(Map.of(
                "b/one",
                new BorrowedLocation(lake.locate("a/part")),
                "b/two",
                new BorrowedLocation(new LocalLocation(local))));

        assertThat(local).exists();
        assertThat(lake.find("a/part")).isPresent();
        lake.delete("a/part");
        assertThat(lake.read("b/one")).contains(bytes("rows"));
        assertThat(lake.read("b/two")).contains(bytes("other rows"));
    }
}
