package dev.varve;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.shared.text.Digest;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ExecutorLostFailure;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;

/** A standalone Master with two Workers, over a lake in MinIO. */
@Tag("slow")
public class ClusterTest {
    private static final List<Process> WORKERS = new ArrayList<>();
    private static final AtomicBoolean ARMED = new AtomicBoolean();
    private static final AtomicInteger LOST_TASKS = new AtomicInteger();

    /** Kills the Worker of the first task that writes rows, with its executor. */
    public static final class Saboteur extends SparkListener {
        @Override
        public void onTaskStart(SparkListenerTaskStart start) {
            if (start.stageId() > 1 && ARMED.getAndSet(false)) {
                WORKERS.stream()
                        .filter(worker -> worker.descendants()
                                .anyMatch(executor -> commandOf(executor)
                                        .contains("--executor-id "
                                                + start.taskInfo().executorId() + " ")))
                        .forEach(worker -> Servers.kill(worker.toHandle()));
            }
        }

        @Override
        public void onTaskEnd(SparkListenerTaskEnd end) {
            LOST_TASKS.addAndGet(end.reason() instanceof ExecutorLostFailure ? 1 : 0);
        }
    }

    private static String commandOf(ProcessHandle process) {
        return process.info().commandLine().orElse("");
    }

    /** The executors get Spark, and nothing of Varve, DuckDB or the clients for S3. */
    private static String startCluster(Path home) throws IOException {
        Path jars = Files.createDirectories(home.resolve("jars"));
        Files.createFile(home.resolve("RELEASE"));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Path jar = Path.of(entry);
            if (entry.endsWith(".jar")
                    && !jar.getFileName().toString().matches("(varve|delta|duckdb|poi|hadoop-aws).*")
                    && !entry.contains("/software/amazon/")) {
                Files.createSymbolicLink(jars.resolve(Digest.of(entry).substring(0, 4) + "-" + jar.getFileName()), jar);
            }
        }
        Map<String, String> environment = Map.of(
                "SPARK_HOME",
                home.toString(),
                "SPARK_SCALA_VERSION",
                "2.13",
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "AWS_EC2_METADATA_DISABLED",
                "true");
        int port = Servers.freePort();
        String master = "spark://127.0.0.1:" + port;
        Servers.start(
                "master",
                environment,
                Servers.java(
                        "-Dspark.master.rest.enabled=false",
                        "org.apache.spark.deploy.master.Master",
                        "--host",
                        "127.0.0.1",
                        "--port",
                        String.valueOf(port),
                        "--webui-port",
                        "0"));
        Servers.awaitPort(port);
        for (String name : List.of("worker1", "worker2")) {
            WORKERS.add(Servers.start(
                    name,
                    environment,
                    Servers.java(
                            "org.apache.spark.deploy.worker.Worker",
                            "--host",
                            "127.0.0.1",
                            "--cores",
                            "1",
                            "--memory",
                            "1g",
                            "--webui-port",
                            "0",
                            "--work-dir",
                            home.resolve(name).toString(),
                            master)));
        }
        return master;
    }

    @AfterEach
    void stopWorkers() {
        WORKERS.forEach(worker -> Servers.kill(worker.toHandle()));
        WORKERS.clear();
        LOST_TASKS.set(0);
    }

    private static String settings(Path home, String more) throws IOException {
        return """
                {master: "%s", conf: {spark.driver.host: 127.0.0.1, spark.sql.shuffle.partitions: 4, spark.extraListeners: %s,
                 spark.executor.extraJavaOptions: "-XX:TieredStopAtLevel=1", spark.scheduler.minRegisteredResourcesRatio: 1, spark.cores.max: 2,
                 spark.scheduler.maxRegisteredResourcesWaitingTime: 180s%s}}""".formatted(startCluster(home), Saboteur.class.getName(), more);
    }

    /** The stages hash, survey and convert. Spark's own SQL then seeks the repeated key, since the rows are more than one part. */
    @Test
    void aLoadLosesAWorkerAndStillGivesTheRightRows(@TempDir Path home, @TempDir Path cache) throws IOException {
        Minio minio = Minio.get();
        String bucket = minio.newBucket();
        for (int file = 0; file < 8; file++) {
            String rows = IntStream.range(file * 5_000, (file + 1) * 5_000)
                    .mapToObj(id -> id + "," + id % 7 + "\n")
                    .collect(joining());
            String key = "landing/" + D23 + "/" + file + ".csv.gz";
            minio.client.putObject(
                    request -> request.bucket(bucket).key(key),
                    RequestBody.fromBytes(
                            Story.gzip(("id,n\n" + rows + (file == 7 ? "0,1\nbroken\n" : "")).getBytes(UTF_8))));
        }
        try (Story story = new Story(minio.environment())) {
            story.set("lake", "s3://" + bucket + "/lake")
                    .set("spark", settings(home, ", spark.sql.files.maxPartitionBytes: 100k, spark.speculation: true"))
                    .source(
                            "t",
                            "files: 's3://" + bucket
                                    + "/landing/{date}/*.csv.gz', engine: spark, key: id, on_bad_row: quarantine");
            ARMED.set(true);
            try (Varve driver = Varve.open(story.root(), minio.environment("VARVE_CACHE", cache.toString()))) {
                assertThat(driver.run(RunRequest.all()).failed()).isEmpty();
            }
            assertThat(cache).as("the files that came to the driver").isEmptyDirectory();
            assertThat(WORKERS).filteredOn(Process::isAlive).hasSize(1);
            assertThat(LOST_TASKS).hasPositiveValue();
            assertThat(
                            story.rows(
                                    "select count(*), count(distinct id) from bronze.t where n = id % 7 and _row = id % 5000 + 1"))
                    .containsExactly("40000 40000");
            assertThat(story.count("bronze.t")).isEqualTo(40_000);
            assertThat(story.rows("select _row, raw from bronze.t__rejects order by 1"))
                    .containsExactly("5001 0,1", "5002 broken");
            assertThat(minio.client
                            .listObjectsV2(request -> request.bucket(bucket).prefix("lake/_varve/tmp"))
                            .contents())
                    .isEmpty();
        }
    }

    @Test
    void aModelLosesAWorkerAndStillGivesTheRightRows(@TempDir Path home, @TempDir Path cache) throws IOException {
        Minio minio = Minio.get();
        String bucket = minio.newBucket();
        try (Story story = new Story(minio.environment())) {
            story.set("lake", "s3://" + bucket + "/lake").set("spark", settings(home, ""));
            story.source("t", "key: id")
                    .model(
                            "sums",
                            "kind: snapshot; engine: spark; key: k",
                            "select id % 100 as k, sum(id) as total from bronze.t group by 1");
            for (String day : List.of(D23, D24)) {
                story.deliver(
                        "t",
                        day,
                        Stream.concat(
                                        Stream.of("id"),
                                        IntStream.range(0, 20_000).mapToObj(String::valueOf))
                                .toArray(String[]::new));
            }
            story.run("bronze.t");
            ARMED.set(true);
            try (Varve driver = Varve.open(story.root(), minio.environment("VARVE_CACHE", cache.toString()))) {
                assertThat(driver.run(RunRequest.all()).failed()).isEmpty();
            }
            assertThat(cache).as("the files that came to the driver").isEmptyDirectory();
            assertThat(WORKERS).filteredOn(Process::isAlive).hasSize(1);
            assertThat(LOST_TASKS).hasPositiveValue();
            assertThat(
                            story.rows(
                                    "select _slice, count(*), sum(total) from sums where total = 200 * k + 1990000 group by 1 order by 1"))
                    .containsExactly(D23 + " 100 199990000", D24 + " 100 199990000");
            assertThat(minio.client
                            .listObjectsV2(request -> request.bucket(bucket).prefix("lake/_varve/tmp"))
                            .contents())
                    .isEmpty();
        }
    }
}
