package dev.varve.s3;

import dev.varve.lake.landing.BucketLandingZone;
import dev.varve.lake.landing.LandingZone;
import dev.varve.lake.storage.BucketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Landing files on S3, whose stamp is their ETag. */
record S3Objects(Function<String, Bucket> buckets) implements BucketLandingZone.Objects {
    @Override
    public List<LandingZone.Item> list(BucketAddress prefix, Optional<String> delimiter) {
        return buckets
                .apply(prefix.bucket())
                .list(prefix.key(), request -> request.delimiter(delimiter.orElse(null)))
                .stream()
                .flatMap(page -> page.contents().stream())
                .map(object -> new LandingZone.Item(prefix.with(object.key()).toString(), object.size(), object.eTag()))
                .toList();
    }

    @Override
    public Optional<LandingZone.Item> find(BucketAddress object) {
        return buckets.apply(object.bucket())
                .head(object.key())
                .map(found -> new LandingZone.Item(object.toString(), found.contentLength(), found.eTag()));
    }

    @Override
    public void download(BucketAddress object, String etag, Path file) {
        buckets.apply(object.bucket()).download(object.key(), Optional.of(etag), file);
    }
}
