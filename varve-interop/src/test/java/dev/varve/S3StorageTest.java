package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.varve.lake.lock.Waiting;
import dev.varve.lake.lock.Writer;
import dev.varve.lake.storage.LocalLocation;
import dev.varve.lake.storage.Location;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.storage.StorageContract;
import dev.varve.lake.workspace.Services;
import dev.varve.shared.text.Digest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

@Tag("slow")
class S3StorageTest extends StorageContract {
    private final Minio minio = Minio.get();
    private final String bucket = minio.newBucket();
    private final List<Services> clients = new CopyOnWriteArrayList<>();

    @Override
    protected Storage open() {
        return openWith();
    }

    private Storage openWith(String... variables) {
        Services services = new Services(minio.environment(variables), Clock.systemUTC());
        clients.add(services);
        return services.storage(Path.of(""), "s3://" + bucket + "/my lake/");
    }

    @AfterEach
    void close() {
        clients.forEach(Services::close);
    }

    @Test
    void listingsAndDeletesGoPastOnePage() {
        IntStream.range(0, 1_010)
                .parallel()
                .forEach(i -> minio.put(bucket, "my lake/t/_delta_log/%04d".formatted(i), ""));
        Storage lake = open();
        assertThat(lake.list("t/_delta_log", "0005")).hasSize(1_005);
        lake.deleteFolder("t");
        assertThat(lake.walk("t")).isEmpty();
    }

    @Test
    void aDeleteOfManyObjectsCarriesTheChecksumThatSomeStoresAskFor() throws IOException {
        minio.put(bucket, "my lake/t/a", "");
        try (Relay relay = new Relay(minio.port)) {
            openWith("AWS_ENDPOINT_URL", relay.url()).deleteFolder("t");
            assertThat(relay.requests.toString()).contains("?delete").containsIgnoringCase("content-md5");
        }
    }

    @Test
    void aLargeFileGoesInPartsEvenIfAnAnswerIsLost() throws IOException {
        byte[] content = new byte[33 << 20];
        new Random(1).nextBytes(content);
        try (Relay relay = new Relay(minio.port)) {
            Storage lake = openWith("AWS_ENDPOINT_URL", relay.url());
            relay.loseAnswers("POST .*uploadId=.*", 1);
            try (Storage.Lease lease = lake.lease(Waiting.SILENTLY)) {
                lake.moveIn(Map.of(
                        "a", new LocalLocation(Files.write(lease.scratch().newFile("parquet"), content))));
                lake.moveIn(Map.of("b", lake.locate("a")));
            }
            assertThat(relay.hasCut()).isTrue();
        }
        assertThat(Digest.of(open().read("b").orElseThrow())).isEqualTo(Digest.of(content));
        assertThat(minio.client
                        .headObject(request -> request.bucket(bucket).key("my lake/a"))
                        .eTag())
                .endsWith("-2\"");
    }

    @Test
    void aCommitWhoseAnswerIsLostIsFoundToBeOurs() throws IOException {
        try (Relay relay = new Relay(minio.port)) {
            Storage lake = openWith("AWS_ENDPOINT_URL", relay.url());
            relay.loseAnswers("PUT .*", 1);
            assertThat(lake.putIfAbsent("0", bytes("ours"))).isEqualTo(Storage.Outcome.WRITTEN);
            assertThat(relay.hasCut()).isTrue();
            relay.loseAnswers("PUT .*", 100);
            assertThat(lake.putIfAbsent("1", bytes("ours"))).isEqualTo(Storage.Outcome.UNKNOWN);
            assertThat(lake.read("1")).contains(bytes("ours"));
        }
    }

    @Test
    void aWriterThatIsCutOffLosesItsLeaseAndCommitsNothing() throws IOException {
        try (Relay relay = new Relay(minio.port)) {
            Storage first = openWith("AWS_ENDPOINT_URL", relay.url(), "VARVE_LEASE_SECONDS", "2");
            try (Storage.Lease lost = first.lease(Waiting.SILENTLY)) {
                relay.loseAnswers("(PUT|GET) .*", Integer.MAX_VALUE);
                Storage second = open();
                try (Storage.Lease taken = second.lease(Waiting.SILENTLY)) {
                    relay.loseAnswers("", 0);
                    assertThatThrownBy(() -> first.putIfAbsent("0", bytes("late")))
                            .hasMessageContaining("lost its lease");
                    assertThatThrownBy(() -> first.delete("1")).hasMessageContaining("lost its lease");
                    assertThat(second.putIfAbsent("0", bytes("next"))).isEqualTo(Storage.Outcome.WRITTEN);
                }
            }
        }
    }

    @Test
    void aWriterOfAnEarlierReleaseAndANewOneKeepEachOtherOut() {
        minio.put(bucket, "my lake/_varve/lock", "{\"holder\": \"old\", \"seconds\": 1}");
        List<String> told = new ArrayList<>();

        try (Storage.Lease lease = open().lease(Writer.Access.SHARED, told::add)) {
            assertThat(told).singleElement().asString().contains("an earlier release");
            assertThat(open().read("_varve/lock").orElseThrow()).asString().contains("\"seconds\":30");
        }
        assertThat(open().read("_varve/lock").orElseThrow()).asString().contains("\"seconds\":0");
    }

    @Test
    void theCacheIsBoundedAndTakesNoFileFromAReader(@TempDir Path cache) {
        Storage lake = openWith("VARVE_CACHE", cache.toString(), "VARVE_CACHE_MB", "1");
        IntStream.range(0, 6).forEach(i -> lake.put("f" + i, new byte[400_000]));
        try (Location.LocalCopy first = lake.locate("f0").hold()) {
            IntStream.range(1, 6).forEach(i -> lake.locate("f" + i).hold().close());
            assertThat(first.path()).hasSize(400_000);
        }
        assertThat(FileUtils.sizeOfDirectory(cache.toFile())).isBetween(400_000L, 1L << 20);
        minio.client.deleteObject(request -> request.bucket(bucket).key("my lake/f5"));
        lake.locate("f5").hold().close();
        assertThatThrownBy(() -> openWith("AWS_SECRET_ACCESS_KEY", "mistaken").list("t", ""))
                .hasMessageContaining("access is denied")
                .hasMessageNotContaining("mistaken");
    }

    /** A status of 0 stands for an answer that is lost each time. The old object has the size of the new one. */
    @ParameterizedTest
    @ValueSource(ints = {403, 500, 0})
    void anUploadThatReplacesAnObjectFailsUnlessTheNewOneIsThere(int status) throws IOException {
        byte[] content = new byte[33 << 20];
        for (String request : List.of(
                "POST .*uploads.*",
                "PUT .*partNumber=1.*",
                "PUT .*partNumber=2.*",
                "POST .*uploadId=.*",
                "(POST .*uploadId=|HEAD .*/a ).*",
                "(PUT .*partNumber=2|DELETE .*uploadId=).*")) {
            minio.client.putObject(put -> put.bucket(bucket).key("my lake/a"), RequestBody.fromBytes(content));
            content[0]++;
            try (Relay relay = new Relay(minio.port)) {
                Storage lake = openWith("AWS_ENDPOINT_URL", relay.url());
                try (Storage.Lease lease = lake.lease(Waiting.SILENTLY)) {
                    relay.refuse(status == 0 ? "never" : request, status);
                    relay.loseAnswers(request, Integer.MAX_VALUE);
                    Map<String, Location> files = Map.of(
                            "a", new LocalLocation(Files.write(lease.scratch().newFile("csv"), content)));

                    Throwable failure = catchThrowable(() -> lake.moveIn(files));

                    boolean isNew = minio.client.getObjectAsBytes(get ->
                                            get.bucket(bucket).key("my lake/a").range("bytes=0-0"))
                                    .asByteArray()[0]
                            == content[0];
                    assertThat(failure == null)
                            .as(request)
                            .isEqualTo(status == 0 && request.equals("POST .*uploadId=.*"));
                    assertThat(isNew).as(request).isEqualTo(status == 0 && request.contains("POST .*uploadId="));
                }
            }
        }
    }
}
