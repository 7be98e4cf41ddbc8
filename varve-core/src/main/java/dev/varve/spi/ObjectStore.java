package dev.varve.spi;

import dev.varve.lake.landing.LandingZone;
import dev.varve.lake.storage.Storage;
import java.util.Map;

/** An object store, which an optional part of Varve supplies through {@link java.util.ServiceLoader}. Safe for use by several threads. */
public interface ObjectStore extends AutoCloseable {
    interface Provider {
        /** Such as {@code s3}. */
        String scheme();

        /** @param environment the variables that say where the store is, and who is calling */
        ObjectStore open(Map<String, String> environment);
    }

    /** The files below an address such as {@code s3://bucket/prefix}, for one command. */
    Storage storage(String address);

    /** Its paths are whole addresses. */
    LandingZone landingZone();

    @Override
    void close();
}
