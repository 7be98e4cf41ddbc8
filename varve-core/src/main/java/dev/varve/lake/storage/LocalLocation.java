package dev.varve.lake.storage;

import java.net.URI;
import java.nio.file.Path;

/** A location that is its own local copy. */
public record LocalLocation(Path path) implements Location {
    @Override
    public URI uri() {
        return path.toUri();
    }

    @Override
    public LocalCopy hold() {
        return new LocalCopy(path, () -> {});
    }

    @Override
    public Location child(String name) {
        return new LocalLocation(path.resolve(name));
    }

    @Override
    public void discard() {
        Scratch.discard(path);
    }
}
