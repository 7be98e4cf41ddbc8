package dev.varve.s3;

import dev.varve.storage.Address;
import dev.varve.storage.BucketInbox;
import dev.varve.storage.Inbox;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Landing files on S3, whose stamp is their ETag. */
record S3Objects(Function<String, Bucket> buckets) implements BucketInbox.Objects {
    @Override
    public List<Inbox.Item> list(Address prefix, Optional<String> delimiter) {
        return buckets
                .apply(prefix.bucket())
                .list(prefix.key(), request -> request.delimiter(delimiter.orElse(null)))
                .stream()
                .flatMap(page -> page.contents().stream())
                .map(object -> new Inbox.Item(prefix.with(object.key()).toString(), object.size(), object.eTag()))
                .toList();
    }

    @Override
    public Optional<Inbox.Item> find(Address object) {
        return buckets.apply(object.bucket())
                .head(object.key())
                .map(found -> new Inbox.Item(object.toString(), found.contentLength(), found.eTag()));
    }

    @Override
    public void download(Address object, String stamp, Path file) {
        buckets.apply(object.bucket()).download(object.key(), Optional.of(stamp), file);
    }
}
