package dev.varve.s3;

import dev.varve.lake.storage.FileCache;
import dev.varve.lake.storage.Location;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Digest;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.services.s3.model.S3Object;

/** An object that never changes, or all objects below a key. */
record S3Location(Bucket bucket, String key, FileCache cache) implements Location {
    private static final String COPY = "part.parquet";

    @Override
    public URI uri() {
        return bucket.address(key).uri();
    }

    @Override
    public LocalCopy hold() {
        return cache.hold(id(key), COPY, file -> bucket.download(key, Optional.empty(), file));
    }

    /** Uploads a file, which then moves to the cache: a new slice is the next thing that a run reads. */
    void takeOver(Path file) {
        new S3Upload(bucket, key).upload(file);
        cache.hold(id(key), COPY, copy -> Files.move(file, copy)).close();
    }

    @Override
    public S3Location child(String name) {
        return new S3Location(bucket, key + "/" + name, cache);
    }

    List<S3Object> below() {
        return bucket.list(key + "/", request -> {}).stream()
                .flatMap(page -> page.contents().stream())
                .toList();
    }

    void delete(List<String> keys) {
        keys.forEach(each -> cache.evict(id(each)));
        bucket.delete(keys);
    }

    /** Deletes the objects if it can. Any that stay are in the scratch space, which the next writer clears. */
    @Override
    public void discard() {
        try {
            delete(Stream.concat(below().stream().map(S3Object::key), Stream.of(key))
                    .toList());
        } catch (Failure e) {
            return;
        }
    }

    private String id(String object) {
        return Digest.of(bucket.endpoint(), bucket.name(), object);
    }
}
