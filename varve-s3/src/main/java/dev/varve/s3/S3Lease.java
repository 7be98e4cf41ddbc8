package dev.varve.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.lake.storage.Scratch;
import dev.varve.lake.storage.Storage;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/**
 * The writers' lock in a bucket: an object that its holder keeps writing anew, each time on the condition that it is as it left it.
 * One that has not been written for its term, by the store's own clock, may be taken.
 */
final class S3Lease implements Storage.Lease {
    private static final Duration PAUSE = Duration.ofMillis(500);
    private static final int RENEWALS_PER_TERM = 5;

    private final Bucket bucket;
    private final String key;
    private final Duration term;
    private final String holder = Digest.randomId();
    private final Scratch scratch;
    private final ScheduledExecutorService renewals = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "varve-lease");
        thread.setDaemon(true);
        return thread;
    });
    private Optional<String> tag = Optional.empty();
    private Instant renewed = Instant.MIN;

    private S3Lease(Bucket bucket, String key, Duration term, Scratch scratch) {
        this.bucket = bucket;
        this.key = key;
        this.term = term;
        this.scratch = scratch;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    static S3Lease acquire(Bucket bucket, String key, Duration term, Scratch scratch, Runnable onWait) {
        S3Lease lease = new S3Lease(bucket, key, term, scratch);
        try {
            for (boolean told = false; !lease.take(); told = true) {
                if (!told) {
                    onWait.run();
                }
                Thread.sleep(PAUSE.toMillis());
            }
        } catch (InterruptedException e) {
            scratch.close();
            Thread.currentThread().interrupt();
            throw new Failure("Stopped while waiting for another writer.", e);
        } catch (Failure e) {
            scratch.close();
            throw e;
        }
        long period = term.toMillis() / RENEWALS_PER_TERM;
        lease.renewals.scheduleWithFixedDelay(lease::keepUp, period, period, TimeUnit.MILLISECONDS);
        return lease;
    }

    private synchronized boolean take() {
        Optional<ResponseBytes<GetObjectResponse>> lock = bucket.get(key);
        return lock.map(S3Lease::isFree).orElse(true)
                && write(lock.map(found -> found.response().eTag()), term);
    }

    private static boolean isFree(ResponseBytes<GetObjectResponse> lock) {
        long seconds = Json.parse(lock.asUtf8String()).path("seconds").asLong();
        Instant now = lock.response()
                .sdkHttpResponse()
                .firstMatchingHeader("Date")
                .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from))
                .orElseGet(Instant::now);
        return seconds == 0 || now.isAfter(lock.response().lastModified().plusSeconds(seconds));
    }

    private boolean write(Optional<String> expected, Duration length) {
        Instant start = Instant.now();
        tag = bucket.putIf(
                key,
                expected,
                Json.object()
                        .put("holder", holder)
                        .put("seconds", length.toSeconds())
                        .put("write", Digest.randomId())
                        .toString()
                        .getBytes(UTF_8));
        renewed = start;
        return tag.isPresent();
    }

    /** After a renewal that got through unanswered, the lock is still ours, under an ETag that we were not told. */
    private boolean renew(Duration length) {
        return tag.isPresent()
                && (write(tag, length)
                        || bucket.get(key)
                                .filter(lock -> lock.asUtf8String().contains(holder))
                                .filter(lock ->
                                        write(Optional.of(lock.response().eTag()), length))
                                .isPresent());
    }

    /** Renews the lease in the background. A failure is ignored here, since the lease is checked again before the next write. */
    private synchronized void keepUp() {
        try {
            renew(term);
        } catch (Failure e) {
            return;
        }
    }

    /** Asks the store whether the lease is still ours, which also starts its term again. */
    synchronized void confirm() {
        if (!renew(term)) {
            throw new Failure(
                    "This command has lost its lease on %s to another writer, after %s seconds out of touch, and commits nothing more. Run it again."
                            .formatted(bucket.address(key), term.toSeconds()));
        }
    }

    /** As {@link #confirm}, unless that was done a moment ago. */
    synchronized void check() {
        if (tag.isEmpty() || Duration.between(renewed, Instant.now()).abs().compareTo(term.dividedBy(2)) > 0) {
            confirm();
        }
    }

    @Override
    public Scratch scratch() {
        return scratch;
    }

    /** Releases the lease. If that fails, it expires by itself. */
    @Override
    public synchronized void close() {
        renewals.shutdown();
        try (scratch) {
            renew(Duration.ZERO);
        } catch (Failure e) {
            return;
        } finally {
            tag = Optional.empty();
        }
    }
}
