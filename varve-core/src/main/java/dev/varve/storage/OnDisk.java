package dev.varve.storage;

import dev.varve.value.Location;
import java.net.URI;
import java.nio.file.Path;

/** A location that is its own local copy. */
public record OnDisk(Path path) implements Location {
    @Override
    public URI uri() {
        return path.toUri();
    }

    @Override
    public Held hold() {
        return new Held(path, () -> {});
    }

    @Override
    public Location child(String name) {
        return new OnDisk(path.resolve(name));
    }

    @Override
    public void discard() {
        Scratch.discard(path);
    }
}
