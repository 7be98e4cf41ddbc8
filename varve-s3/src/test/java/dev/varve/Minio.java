package dev.varve;

import dev.varve.shared.text.Digest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** One MinIO for all tests of a JVM, and a new bucket for whoever asks. */
public final class Minio {
    static final String USER = "varve";
    static final String SECRET = "loopback-secret";
    private static Minio running;

    final int port = Servers.freePort();
    final S3Client client;
    private final Path folder;

    private Minio(Path program) throws IOException {
        folder = Files.createTempDirectory(Path.of("target"), "minio-").toAbsolutePath();
        Servers.start(
                "minio",
                Map.of(
                        "MINIO_ROOT_USER",
                        USER,
                        "MINIO_ROOT_PASSWORD",
                        SECRET,
                        "MINIO_BROWSER",
                        "off",
                        "MINIO_UPDATE",
                        "off",
                        "MINIO_DRIVE_SYNC",
                        "off"),
                List.of(
                        program.toString(),
                        "server",
                        "--quiet",
                        "--certs-dir",
                        folder.resolve("certs").toString(),
                        "--address",
                        "127.0.0.1:" + port,
                        folder.resolve("data").toString()));
        client = S3Client.builder()
                .httpClientBuilder(Apache5HttpClient.builder())
                .region(Region.US_EAST_1)
                .endpointOverride(URI.create("http://127.0.0.1:" + port))
                .forcePathStyle(true)
                .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(USER, SECRET)))
                .build();
        Servers.await("MinIO", () -> {
            try {
                return client.listBuckets().buckets().isEmpty();
            } catch (SdkException e) {
                return false;
            }
        });
    }

    public static synchronized Minio get() {
        try {
            running = running == null ? new Minio(Servers.program("minio")) : running;
            return running;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** @param more names and values, in turn */
    public Map<String, String> environment(String... more) {
        Map<String, String> variables = new HashMap<>(Map.of(
                "AWS_ENDPOINT_URL",
                "http://127.0.0.1:" + port,
                "AWS_REGION",
                "us-east-1",
                "AWS_ACCESS_KEY_ID",
                USER,
                "AWS_SECRET_ACCESS_KEY",
                SECRET,
                "AWS_EC2_METADATA_DISABLED",
                "true",
                "VARVE_CACHE",
                folder.resolve("cache").toString()));
        for (int i = 0; i < more.length; i += 2) {
            variables.put(more[i], more[i + 1]);
        }
        return variables;
    }

    public String newBucket() {
        String name = "b" + Digest.randomId();
        client.createBucket(request -> request.bucket(name));
        return name;
    }

    void put(String bucket, String key, String text) {
        client.putObject(request -> request.bucket(bucket).key(key), RequestBody.fromString(text));
    }
}
