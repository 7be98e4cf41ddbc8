package dev.varve.storage;

import dev.varve.value.Failure;
import java.net.URI;
import java.net.URISyntaxException;

/** {@code scheme://bucket/key}, in which the key is plain text and not escaped. */
public record Address(String scheme, String bucket, String key) {
    public static Address of(String text) {
        String[] parts = text.split("://|/", 3);
        return new Address(parts[0], parts[1], parts.length == 2 ? "" : parts[2]);
    }

    public Address with(String other) {
        return new Address(scheme, bucket, other);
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
