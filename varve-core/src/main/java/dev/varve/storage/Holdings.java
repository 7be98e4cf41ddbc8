package dev.varve.storage;

import dev.varve.value.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Local copies that are let go of together. Safe for use by several threads. */
public final class Holdings implements AutoCloseable {
    private final Queue<Location.Held> held = new ConcurrentLinkedQueue<>();

    public Path add(Location.Held copy) {
        held.add(copy);
        return copy.path();
    }

    public List<Path> paths() {
        return held.stream().map(Location.Held::path).toList();
    }

    @Override
    public void close() {
        for (Location.Held copy = held.poll(); copy != null; copy = held.poll()) {
            copy.close();
        }
    }
}
