package dev.varve.storage;

import java.util.Map;

/** An object store, which an optional part of Varve supplies through {@link java.util.ServiceLoader}. Safe for use by several threads. */
public interface Store extends AutoCloseable {
    interface Provider {
        /** Such as {@code s3}. */
        String scheme();

        /** @param environment the variables that say where the store is, and who is calling */
        Store open(Map<String, String> environment);
    }

    /** The files below an address such as {@code s3://bucket/prefix}, for one command. */
    Storage storage(String address);

    /** Its paths are whole addresses. */
    Inbox inbox();

    @Override
    void close();
}
