package dev.varve.s3;

import dev.varve.lake.landing.BucketLandingZone;
import dev.varve.lake.landing.LandingZone;
import dev.varve.lake.storage.BucketAddress;
import dev.varve.lake.storage.FileCache;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.EnvironmentVariables;
import dev.varve.spi.ObjectStore;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/** One client and one cache, for all the buckets of a process. */
public final class S3Store implements ObjectStore {
    private static final int ATTEMPTS = 5;
    /** Some stores close a connection after a refused conditional write without saying so. */
    private static final Duration CONNECTION_LIFETIME = Duration.ofSeconds(5);

    private static final Duration SILENCE = Duration.ofSeconds(30);
    private static final long LEASE_SECONDS = 30;

    private final S3Client client;
    private final String endpoint;
    private final FileCache cache;
    private final BucketLandingZone inbox;
    private final Duration term;

    public static final class Plugin implements ObjectStore.Provider {
        @Override
        public String scheme() {
            return "s3";
        }

        @Override
        public ObjectStore open(Map<String, String> environment) {
            return new S3Store(new EnvironmentVariables(environment));
        }
    }

    private S3Store(EnvironmentVariables variables) {
        this.term = Duration.ofSeconds(variables.number("VARVE_LEASE_SECONDS", LEASE_SECONDS));
        this.endpoint =
                variables.first("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL").orElse("");
        this.cache = FileCache.of(variables);
        this.client = connect(variables, endpoint);
        this.inbox = new BucketLandingZone(new S3Objects(this::bucket), cache);
    }

    /** What the variables do not say is left to the SDK, which also looks at profiles and at the machine's role. */
    private static S3Client connect(EnvironmentVariables variables, String endpoint) {
        // Some stores refuse to delete several objects at once without Content-MD5, which the SDK no longer sends by
        // itself.
        S3ClientBuilder builder = S3Client.builder()
                .addPlugin(LegacyMd5Plugin.create())
                .httpClientBuilder(Apache5HttpClient.builder()
                        .connectionTimeToLive(CONNECTION_LIFETIME)
                        .socketTimeout(SILENCE))
                .overrideConfiguration(
                        settings -> settings.retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .build()));
        variables.first("AWS_ACCESS_KEY_ID").ifPresent(id -> {
            String secret = variables
                    .first("AWS_SECRET_ACCESS_KEY")
                    .orElseThrow(
                            () -> new Failure("AWS_ACCESS_KEY_ID is set, and AWS_SECRET_ACCESS_KEY is not. Set both."));
            Optional<String> token = variables.first("AWS_SESSION_TOKEN");
            builder.credentialsProvider(StaticCredentialsProvider.create(
                    token.isPresent()
                            ? AwsSessionCredentials.create(id, secret, token.get())
                            : AwsBasicCredentials.create(id, secret)));
        });
        variables
                .first("AWS_REGION", "AWS_DEFAULT_REGION")
                .or(() -> endpoint.isEmpty() ? Optional.empty() : Optional.of("us-east-1"))
                .map(Region::of)
                .ifPresent(builder::region);
        try {
            return (endpoint.isEmpty()
                            ? builder.crossRegionAccessEnabled(true)
                            : builder.endpointOverride(new URI(endpoint)).forcePathStyle(true))
                    .build();
        } catch (SdkException | URISyntaxException | NullPointerException e) {
            throw new Failure(
                    "Cannot set up a client for S3. Set AWS_REGION or AWS_PROFILE; AWS_ENDPOINT_URL, if it is set, must begin with http:// or https://.",
                    e);
        }
    }

    private Bucket bucket(String name) {
        return new Bucket(client, endpoint, name);
    }

    @Override
    public Storage storage(String address) {
        BucketAddress root = BucketAddress.of(address);
        return new S3Storage(bucket(root.bucket()), root.key(), cache, term);
    }

    @Override
    public LandingZone landingZone() {
        return inbox;
    }

    @Override
    public void close() {
        inbox.close();
        client.close();
    }
}
