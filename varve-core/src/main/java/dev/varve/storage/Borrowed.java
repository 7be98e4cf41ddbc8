package dev.varve.storage;

import java.net.URI;

/** A file that belongs to another table. Taking it over links or copies it, and it is never moved or discarded. */
public record Borrowed(Location original) implements Location {
    @Override
    public URI uri() {
        return original.uri();
    }

    @Override
    public LocalCopy hold() {
        return original.hold();
    }

    @Override
    public Location child(String name) {
        return new Borrowed(original.child(name));
    }

    @Override
    public void discard() {}
}
