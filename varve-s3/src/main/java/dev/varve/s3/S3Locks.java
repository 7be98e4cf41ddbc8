package dev.varve.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.lake.lock.DiskLocks;
import dev.varve.lake.lock.LockStore;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;

/** The records of a lake in a bucket, which are objects that are written on a condition. */
record S3Locks(Bucket bucket, String root, Duration length) implements LockStore {

    private String key(String name) {
        return root + (name.equals(ROSTER) ? "_varve/lock" : DiskLocks.FOLDER + "/" + name);
    }

    @Override
    public Optional<Stored> read(String name) {
        return bucket.get(key(name))
                .map(object -> new Stored(
                        object.asUtf8String(),
                        object.response().eTag(),
                        object.response().lastModified(),
                        object.response()
                                .sdkHttpResponse()
                                .firstMatchingHeader("Date")
                                .map(date -> DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from))
                                .orElseGet(Instant::now)));
    }

    @Override
    public boolean replace(String name, Optional<String> tag, String content) {
        return bucket.putIf(key(name), tag, content.getBytes(UTF_8)).isPresent();
    }

    @Override
    public void delete(String name) {
        bucket.delete(List.of(key(name)));
    }

    @Override
    public List<String> locks() {
        return bucket.list(key(""), request -> {}).stream()
                .flatMap(page -> page.contents().stream())
                .map(object -> object.key().substring(key("").length()))
                .toList();
    }

    @Override
    public Optional<Duration> term() {
        return Optional.of(length);
    }
}
