package dev.varve.s3;

import dev.varve.value.Failure;
import java.net.URI;
import java.net.URISyntaxException;

/** {@code s3://bucket/key}, in which the key is plain text and not escaped. */
record Address(String bucket, String key) {
    static Address of(String text) {
        String[] parts = text.substring("s3://".length()).split("/", 2);
        return new Address(parts[0], parts.length == 1 ? "" : parts[1]);
    }

    URI uri() {
        try {
            return new URI("s3", bucket, "/" + key, null, null);
        } catch (URISyntaxException e) {
            throw new Failure(this + " is not an address.", e);
        }
    }

    @Override
    public String toString() {
        return "s3://" + bucket + "/" + key;
    }
}
