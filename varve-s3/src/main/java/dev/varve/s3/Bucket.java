package dev.varve.s3;

import dev.varve.lake.storage.BucketAddress;
import dev.varve.shared.error.Failure;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.core.sync.ResponseTransformer;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteObjectsResponse;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * The requests that Varve makes of one bucket. The SDK retries what may pass; what is left becomes a {@link Failure}.
 *
 * @param endpoint empty for S3 itself
 */
record Bucket(S3Client client, String endpoint, String name) {
    static final int MOST_KEYS = 1_000;
    private static final int FORBIDDEN = 403;
    private static final int NOT_FOUND = 404;
    private static final int CONFLICT = 409;
    private static final int PRECONDITION_FAILED = 412;
    private static final int SERVER_ERROR = 500;
    private static final int CONFLICT_ATTEMPTS = 5;

    /** The store may or may not have done what it was asked. */
    static final class InDoubt extends Failure {
        InDoubt(String message, Throwable cause) {
            super(message, cause);
        }
    }

    BucketAddress address(String key) {
        return new BucketAddress("s3", name, key);
    }

    /** Every page of a listing. */
    List<ListObjectsV2Response> list(String prefix, Consumer<ListObjectsV2Request.Builder> options) {
        return call(
                "list",
                prefix,
                () -> client
                        .listObjectsV2Paginator(request -> request.bucket(name)
                                .prefix(prefix)
                                .encodingType(EncodingType.URL)
                                .applyMutation(options))
                        .stream()
                        .toList());
    }

    Optional<HeadObjectResponse> head(String key) {
        return ifThere(
                key, () -> client.headObject(request -> request.bucket(name).key(key)));
    }

    Optional<ResponseBytes<GetObjectResponse>> get(String key) {
        return ifThere(
                key,
                () -> client.getObjectAsBytes(request -> request.bucket(name).key(key)));
    }

    /** @param tag the ETag that the object must have, if it may change */
    void download(String key, Optional<String> tag, Path file) {
        call(
                "read",
                key,
                () -> client.getObject(
                        request -> request.bucket(name).key(key).ifMatch(tag.orElse(null)),
                        ResponseTransformer.toFile(file)));
    }

    void put(String key, RequestBody content) {
        call(
                "write",
                key,
                () -> client.putObject(request -> request.bucket(name).key(key), content));
    }

    /**
     * Writes over the object with this ETag, or, without one, where there is no object. It gives the new ETag, or nothing if someone
     * else came first.
     *
     * @param content must be unlike any other writer's: a retry is refused if the first attempt got through, and only the bytes tell
     * @throws InDoubt if the store stopped answering
     */
    Optional<String> putIf(String key, Optional<String> tag, byte[] content) {
        return call("write", key, () -> {
            for (int attempt = 1; ; attempt++) {
                try {
                    return Optional.of(client.putObject(
                                    request -> request.bucket(name)
                                            .key(key)
                                            .ifMatch(tag.orElse(null))
                                            .ifNoneMatch(tag.isPresent() ? null : "*"),
                                    RequestBody.fromBytes(content))
                            .eTag());
                } catch (S3Exception e) {
                    if (e.statusCode() == PRECONDITION_FAILED || e instanceof NoSuchKeyException) {
                        return get(key).filter(found -> Arrays.equals(found.asByteArrayUnsafe(), content))
                                .map(found -> found.response().eTag());
                    }
                    // A conflict means that another conditional write was under way, and S3 asks to try again.
                    if (e.statusCode() != CONFLICT || attempt == CONFLICT_ATTEMPTS) {
                        throw e;
                    }
                }
            }
        });
    }

    /** Deletes the keys in order. The batches are cut so that the last request is a full one. */
    void delete(List<String> keys) {
        for (int from = 0; from < keys.size(); ) {
            int to = from + (keys.size() - from - 1) % MOST_KEYS + 1;
            List<ObjectIdentifier> batch = keys.subList(from, to).stream()
                    .map(key -> ObjectIdentifier.builder().key(key).build())
                    .toList();
            DeleteObjectsResponse answer = call(
                    "delete",
                    keys.get(from),
                    () -> client.deleteObjects(request -> request.bucket(name)
                            .delete(list -> list.objects(batch).quiet(true))));
            answer.errors().stream().findFirst().ifPresent(error -> {
                throw new Failure("Cannot delete %s: %s".formatted(address(error.key()), error.message()));
            });
            from = to;
        }
    }

    private <T> Optional<T> ifThere(String key, Supplier<T> request) {
        return call("read", key, () -> {
            try {
                return Optional.of(request.get());
            } catch (NoSuchKeyException e) {
                return Optional.empty();
            }
        });
    }

    <T> T call(String verb, String key, Supplier<T> request) {
        try {
            return request.get();
        } catch (S3Exception e) {
            String message = "Cannot %s %s: %s".formatted(verb, address(key), explain(e));
            throw e.statusCode() >= SERVER_ERROR ? new InDoubt(message, e) : new Failure(message, e);
        } catch (SdkException | UncheckedIOException e) {
            String cause = Failure.messageOf(e).startsWith("Unable to load credentials")
                    ? "there are no credentials. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
                    : Failure.messageOf(e).replaceFirst(" \\(SDK Attempt.*", "")
                            + ". Check the connection, and run again.";
            throw new InDoubt("Cannot %s %s: %s".formatted(verb, address(key), cause), e);
        }
    }

    private static String explain(S3Exception refusal) {
        String code = refusal.awsErrorDetails() == null
                ? null
                : refusal.awsErrorDetails().errorCode();
        String status = "(" + (code == null ? "status " + refusal.statusCode() : code) + ")";
        return switch (refusal.statusCode()) {
            case FORBIDDEN -> "access is denied " + status + ". Check the credentials, and what they allow.";
            case NOT_FOUND -> "it does not exist " + status + ".";
            case PRECONDITION_FAILED -> "it has changed since it was listed.";
            default -> "the store refused " + status + ".";
        };
    }
}
