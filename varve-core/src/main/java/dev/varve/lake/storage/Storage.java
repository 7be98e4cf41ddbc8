package dev.varve.lake.storage;

import dev.varve.lake.lock.LakeLock;
import dev.varve.lake.lock.LockStore;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.lock.Writer;
import dev.varve.shared.text.Digest;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The files of one lake. A key is a path below the lake's root, with {@code /} between its parts. */
public interface Storage {
    /** The folder of work in progress, in which each writer has one of its own. */
    String SCRATCH = "_varve/tmp";

    /** The folder for the work in progress of commands that hold no lease. Writers must leave it alone. */
    String READERS_SCRATCH = "_varve/reading";

    record Entry(String key, long size, Instant modified) {}

    /** What became of a conditional write. */
    enum Outcome {
        WRITTEN,
        /** Someone else's file is there. */
        LOST,
        /** The write may or may not have happened. Only reading the file back can tell. */
        UNKNOWN
    }

    /**
     * The right to write to the lake.
     *
     * @param scratch room for work in progress, from which {@link #moveIn} is cheap. It is emptied when the lease ends
     */
    record Lease(LakeLock lock, Scratch scratch) implements AutoCloseable {
        private static final String OF_WRITER = "writer-";

        /** Removes what dead writers have left, and gives this one a folder. */
        public static Lease of(Storage lake, LakeLock lock, Function<String, Scratch> scratchAt) {
            try {
                List<String> left = Stream.concat(
                                lake.folders(SCRATCH).stream(),
                                lake.list(SCRATCH, "").stream()
                                        .map(file -> file.key().substring(SCRATCH.length() + 1)))
                        .toList();
                if (!left.isEmpty()) {
                    LakeLock.Others others = lock.others();
                    left.stream()
                            .filter(name -> others.none()
                                    || (name.startsWith(OF_WRITER)
                                            && !others.ids().contains(name.substring(OF_WRITER.length()))))
                            .forEach(name -> lake.locate(SCRATCH + "/" + name).discard());
                }
                return new Lease(lock, scratchAt.apply(SCRATCH + "/" + OF_WRITER + lock.id()));
            } catch (RuntimeException e) {
                lock.close();
                throw e;
            }
        }

        @Override
        public void close() {
            try (lock) {
                scratch.close();
            }
        }
    }

    /** The files directly in a folder whose names are not before {@code from}, in order; none if there is no such folder. */
    List<Entry> list(String folder, String from);

    /** The names of the folders directly in a folder, in order. */
    List<String> folders(String folder);

    /** The files in a folder and in all folders below it. */
    List<Entry> walk(String folder);

    /** Removes the folders in it that hold no file, where a folder can be without one. */
    void prune(String folder);

    Optional<Entry> find(String key);

    SeekableByteChannel open(String key) throws IOException;

    Optional<byte[]> read(String key);

    /** Writes the whole file durably, unless the key is taken. No reader sees a part of it. */
    Outcome putIfAbsent(String key, byte[] content);

    /** Writes or replaces the whole file durably. No reader sees a part of it. */
    void put(String key, byte[] content);

    /** As {@link #put(String, byte[])}, with a copy of a file of any size. */
    void put(String key, Path file);

    /** Takes over finished files from the lease's scratch folder, by key, and makes them durable. A {@link BorrowedLocation} one stays where it is, too. */
    void moveIn(Map<String, Location> files);

    /** Returns where an engine finds a file that never changes. */
    Location locate(String key);

    /** Room for the work of a command that holds no lease. Only what a cluster writes for it passes through the lake. */
    default Scratch readersScratch() {
        return Scratch.temporary().sharing(locate(READERS_SCRATCH).child(Digest.randomId()));
    }

    void delete(String key);

    /** Removes a folder with all that is in it, in one step as far as readers can tell. */
    void deleteFolder(String folder);

    /** Gives a table's folder a name that no table has. If this is cut short, the old folder can be read for as long as it has a log, and the same call finishes it. */
    void moveFolder(String from, String to);

    /** Makes a request or a few for each item, side by side where requests spend their time waiting. */
    default <T> void forEach(Collection<T> items, Consumer<T> request) {
        Requests.forEach(items, request);
    }

    /** Returns the records of the lake's locks. */
    LockStore locks();

    Lease lease(Writer.Access access, Waiting waiting);

    /** Waits for a still lake. */
    default Lease lease(Waiting waiting) {
        return lease(Writer.Access.ALONE, waiting);
    }

    /** The key as a user would name it to another tool. */
    String location(String key);
}
