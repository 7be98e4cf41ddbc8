package dev.varve.lake.storage;

import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Local copies of files, which are released together. Safe for use by several threads. */
public final class LocalCopies implements AutoCloseable {
    private final Queue<Location.LocalCopy> held = new ConcurrentLinkedQueue<>();

    public Path add(Location.LocalCopy copy) {
        held.add(copy);
        return copy.path();
    }

    public List<Path> paths() {
        return held.stream().map(Location.LocalCopy::path).toList();
    }

    @Override
    public void close() {
        for (Location.LocalCopy copy = held.poll(); copy != null; copy = held.poll()) {
            copy.close();
        }
    }
}
