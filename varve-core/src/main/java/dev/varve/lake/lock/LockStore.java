package dev.varve.lake.lock;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Small records that are replaced only on a condition, which is all that the locks need of a disk or a bucket. Each command has one of its own. */
public interface LockStore extends AutoCloseable {
    /** The name of the record that lists the writers. Any other is that of a lock. */
    String ROSTER = "_writers";

    /**
     * @param tag tells this content from any other that the record has had
     * @param now the store's own time, at which it was read
     */
    record Stored(String content, String tag, Instant written, Instant now) {}

    Optional<Stored> read(String name);

    /** Writes over the record with this tag, or without one where there is none. Returns false if someone else came first. */
    boolean replace(String name, Optional<String> tag, String content);

    void delete(String name);

    /** Returns the names of the locks that have a record. */
    List<String> locks();

    /** Returns for how long a writer counts as alive after it was last heard of. It is empty where the system tells of a death at once. */
    Optional<Duration> term();

    /** Shows that a writer is alive from now until the store is closed. Returns false while a writer of an earlier release has the lake. */
    default boolean announce(String writer) {
        return true;
    }

    /** Returns false if a writer is known to have died. */
    default boolean mayBeAlive(String writer) {
        return true;
    }

    @Override
    default void close() {}
}
