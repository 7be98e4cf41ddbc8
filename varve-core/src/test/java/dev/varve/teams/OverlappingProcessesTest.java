package dev.varve.teams;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.Seeds;
import dev.varve.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Several processes give overlapping commands while files come, and some are killed. One run then leaves the rows of a run from scratch. */
@Tag("slow")
public class OverlappingProcessesTest {
    private static final int PROCESSES = 3;
    private static final List<String> TABLES = List.of(
            "bronze.t",
            "bronze.t__rejects",
            "bronze.f",
            "silver.d",
            "silver.d__rejects",
            "silver.s",
            "history",
            "gold.m0",
            "gold.m1");

    protected Map<String, String> environment() {
        return Map.of();
    }

    protected String lake() {
        return "lake";
    }

    protected LongStream seeds() {
        return Seeds.of(1, 4);
    }

    private static Story define(Story story) {
        return story.source("t", "delivery: events, event_time: day, on_bad_row: quarantine, columns: {n: long}")
                .source("f", "key: id, keep: {all: 2d}")
                .model(
                        "silver.d",
                        "kind: interval; expect: [{check: n > 0, else: quarantine}]",
                        "select n from bronze.t")
                .model("silver.s", "kind: snapshot", "select id, v from bronze.f")
                .model("history", "kind: scd2; key: id", "select id, v from silver.s")
                .model("gold.m0", "", "select sum(n) as n from silver.d")
                .model("gold.m1", "", "select sum(n) as n, (select max(v) from silver.s) as v from silver.d");
    }

    @TestFactory
    Stream<DynamicTest> noRowIsLostOrDoubled() {
        return seeds().mapToObj(seed -> DynamicTest.dynamicTest("seed " + seed, () -> {
            try (Story story = define(new Story(environment()).set("lake", lake()));
                    Story scratch = define(new Story())) {
                work(story, new Random(new SplittableRandom(seed).nextLong()));
                story.run();
                FileUtils.copyDirectory(
                        story.root().resolve("landing").toFile(),
                        scratch.root().resolve("landing").toFile());
                scratch.run();

                assertThat(TABLES)
                        .allSatisfy(table ->
                                assertThat(rows(story, table)).as(table).isEqualTo(rows(scratch, table)));
                assertThat(story.varve().verify(List.of()).differences()).isEmpty();
                assertThat(story.varve().writers()).isEmpty();
            }
        }));
    }

    private static List<String> rows(Story story, String table) {
        return story.rows("select columns(lambda name: name not in ('_inserted_at', '_sources')) from %s order by all"
                .formatted(table));
    }

    /** Each command that ends is followed by a delivery, and now and then by a kill. */
    private void work(Story story, Random random) throws Exception {
        int days = 0;
        deliver(story, random, days++);
        BlockingQueue<Optional<String>> news = new LinkedBlockingQueue<>();
        List<Process> processes = new ArrayList<>();
        try {
            for (int i = 0; i < PROCESSES; i++) {
                processes.add(start(story, random.nextInt(1_000_000), news));
            }
            for (int ended = 0; ended < processes.size(); ) {
                if (requireNonNull(news.poll(2, TimeUnit.MINUTES), "nothing moves")
                        .isEmpty()) {
                    ended++;
                    continue;
                }
                deliver(story, random, days++);
                if (processes.size() < PROCESSES + 2 && random.nextInt(4) == 0) {
                    Thread.sleep(random.nextInt(200));
                    processes.get(random.nextInt(processes.size())).toHandle().destroyForcibly();
                    processes.add(start(story, random.nextInt(1_000_000), news));
                }
            }
        } finally {
            processes.forEach(Process::destroyForcibly);
        }
        assertThat(Files.readString(story.root().resolve("errors")).lines())
                .allMatch(line -> line.startsWith("SLF4J") || line.startsWith("WARNING"));
    }

    private Process start(Story story, int seed, BlockingQueue<Optional<String>> news) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        ProcessHandle.current().info().command().orElseThrow(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Djava.io.tmpdir="
                                + Files.createDirectories(story.root().resolve("tmp")),
                        "-cp",
                        System.getProperty("java.class.path"),
                        TeamMember.class.getName(),
                        story.root().toString(),
                        String.valueOf(seed))
                .redirectError(ProcessBuilder.Redirect.appendTo(
                        story.root().resolve("errors").toFile()));
        builder.environment().putAll(environment());
        Process process = builder.start();
        new Thread(() -> {
                    try {
                        process.inputReader().lines().forEach(line -> news.add(Optional.of(line)));
                    } finally {
                        news.add(Optional.empty());
                    }
                })
                .start();
        return process;
    }

    /** Lands a day's export, and new or corrected events. Each file appears whole. */
    private static void deliver(Story story, Random random, int day) throws IOException {
        int events = random.nextInt(day + 1);
        Map<String, String> files = Map.of(
                "f_" + Story.day(day), "id,v\n1,%s\n2,%s\n".formatted(random.nextInt(2), random.nextInt(3)),
                "t_" + Story.day(events),
                        "day,n\n%1$s,%2$s\n%1$s,-1\n%1$s,x\n%3$s,7\n"
                                .formatted(Story.day(events), 1 + random.nextInt(9), Story.day(0)));
        Files.createDirectories(story.root().resolve("landing"));
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.move(
                    story.write("draft", file.getValue()),
                    story.root().resolve("landing/" + file.getKey() + ".csv"),
                    StandardCopyOption.ATOMIC_MOVE);
        }
    }
}
