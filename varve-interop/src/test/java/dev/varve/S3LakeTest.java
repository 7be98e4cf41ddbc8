package dev.varve;

import static dev.varve.Story.D23;
import static dev.varve.Story.D24;
import static dev.varve.Story.D25;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A whole project in a bucket. */
@Tag("slow")
public class S3LakeTest {
    private final Minio minio = Minio.get();
    private final String bucket = minio.newBucket();

    @RegisterExtension
    final Story story = new Story(minio.environment()).set("lake", "s3://" + bucket);

    /** Counts up in a free table for ever, by reading and then writing. */
    public static void main(String[] arguments) {
        try (Varve varve = Varve.open(Path.of(arguments[0]))) {
            while (true) {
                varve.sql("insert into counts select max(n) + 1, " + arguments[1] + " from counts")
                        .close();
                WatchLoop.pause();
            }
        }
    }

    @Test
    void landingFilesAndEveryCommandWorkThere() {
        story.source(
                        "t",
                        "files: 's3://" + bucket + "/in/**/t_{date}.csv', key: id, ready: 's3://" + bucket
                                + "/in/{date}.done'")
                .model("days", "kind: snapshot; change_feed: true", "from bronze.t");
        Map.of(
                        "a b/t_" + D23 + ".csv",
                        "id,v\n1,a\n2,secret\n",
                        D23 + ".done",
                        "",
                        "t_" + D24 + ".csv",
                        "id,v\n1,b\n",
                        ".hidden/t_" + D23 + ".csv",
                        "x")
                .forEach((key, text) -> minio.put(bucket, "in/" + key, text));
        assertThat(story.builds("days")).containsExactly(D23);
        minio.put(bucket, "in/" + D24 + ".done", "");
        minio.put(bucket, "in/a b/t_" + D23 + ".csv", "id,v\n1,c\n2,secret\n");
        assertThat(story.builds("days")).containsExactly(D23, D24);
        assertThat(story.run().isIdle()).isTrue();

        Varve varve = story.varve();
        Upkeep upkeep = varve.upkeep();
        assertThat(varve.status().healthy()).isTrue();
        assertThat(varve.describe("days").location()).isEqualTo("s3://" + bucket + "/default/days");
        assertThat(varve.lineage("days", D24).inputs().get(0).files())
                .containsExactly("s3://" + bucket + "/in/t_" + D24 + ".csv");
        assertThat(varve.verify(List.of()).identical()).isTrue();
        assertThat(varve.reproduce("days", D23, 0L).identical()).isTrue();
        upkeep.tag("before");
        upkeep.restore("days", 0);
        assertThat(story.rows("select v from days order by v")).containsExactly("a", "secret");
        story.run();
        assertThat(upkeep.vacuum("bronze.t", Duration.ZERO, Upkeep.Mode.CARRY_OUT)
                        .get(0)
                        .files())
                .hasSize(1);
        assertThat(upkeep.erase("bronze.t", "v", "secret", Upkeep.Mode.CARRY_OUT)
                        .landingFiles())
                .hasSize(1);
        assertThat(story.rows("select v from days order by v")).containsExactly("b", "c");

        varve.load("free", List.of(story.write("x.csv", "n\n0\n")), LoadMode.APPEND);
        IntStream.rangeClosed(1, 10).forEach(i -> story.rows("insert into free values (" + i + ")"));
        assertThat(upkeep.optimize("free", List.of(), Upkeep.TARGET_SIZE).get(0).filesRemoved())
                .isEqualTo(11);
        try (Story other = new Story(minio.environment()).set("lake", "elsewhere")) {
            minio.client.deleteObject(request -> request.bucket(bucket).key("default/free/_varve.cache"));
            other.write("varve.yaml", "sources: {theirs: {delta: 's3://" + bucket + "/default/free'}}");
            assertThat(other.rows("select sum(n) from theirs")).containsExactly("55");
        }
        story.rows("drop table free");
        assertThat(minio.client
                        .listObjectsV2(request -> request.bucket(bucket).prefix("default/free"))
                        .contents())
                .isEmpty();
        assertThat(story.root().resolve("lake")).doesNotExist();
    }

    @Test
    void twoProcessesRaceAndAreKilledAndNoCountIsLostOrDoubled() {
        story.rows("create table counts as select 0 as n, 0 as writer");
        IntFunction<Process> racer = number -> Servers.start(
                "racer" + number,
                minio.environment("VARVE_LEASE_SECONDS", "3"),
                Servers.java(S3LakeTest.class.getName(), story.root().toString(), String.valueOf(number)));
        Deque<Process> racers = new ArrayDeque<>(List.of(racer.apply(1)));
        for (int number = 2; number <= 4; number++) {
            racers.add(racer.apply(number));
            String both =
                    "select count(*) >= 4 and count(distinct writer) = 2 from counts where n >= (select min(n) from counts where writer = "
                            + number + ")";
            Servers.await("both writing", () -> story.rows(both).equals(List.of("true")));
            Servers.await(
                    "the lease being held",
                    () -> !minio.client
                            .getObjectAsBytes(request -> request.bucket(bucket).key("_varve/lock"))
                            .asUtf8String()
                            .contains("\"seconds\":0"));
            Servers.kill(racers.remove().toHandle());
        }
        Servers.kill(racers.remove().toHandle());
        story.rows("insert into counts select max(n) + 1, 0 from counts");
        assertThat(story.rows("select count(*) = count(distinct n) and count(*) = max(n) + 1 from counts"))
                .containsExactly("true");
    }

    @Test
    void filesArePublishedToABucket() {
        String out = minio.newBucket();
        story.hr()
                .set("publish", "{out: {files: 's3://" + out + "/a b/{date}.csv', tables: [silver.staff]}}")
                .run();
        assertThat(story.varve().publish(List.of()).published()).hasSize(3);
        story.deliver("employees", D25, "id,code", "7,HR").run();
        assertThat(story.varve().publish(List.of()).published()).hasSize(1);
        assertThat(minio.client
                        .getObjectAsBytes(request -> request.bucket(out).key("a b/" + D25 + ".csv"))
                        .asUtf8String())
                .isEqualTo("id,name\n7,People\n");
    }
}
