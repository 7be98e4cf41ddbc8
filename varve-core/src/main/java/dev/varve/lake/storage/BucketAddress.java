package dev.varve.lake.storage;

import dev.varve.shared.error.Failure;
import java.net.URI;
import java.net.URISyntaxException;

/** {@code scheme://bucket/key}, in which the key is plain text and not escaped. */
public record BucketAddress(String scheme, String bucket, String key) {
    public static BucketAddress of(String text) {
        String[] parts = text.split("://|/", 3);
        return new BucketAddress(parts[0], parts[1], parts.length == 2 ? "" : parts[2]);
    }

    public BucketAddress with(String other) {
        return new BucketAddress(scheme, bucket, other);
    }

    public URI uri() {
        try {
            return new URI(scheme, bucket, "/" + key, null, null);
        } catch (URISyntaxException e) {
            throw new Failure(this + " is not an address.", e);
        }
    }

    @Override
    public String toString() {
        return scheme + "://" + bucket + "/" + key;
    }
}
