package dev.varve.lake.storage;

import java.net.URI;

/** A file that belongs to another table. Taking it over links or copies it, and it is never moved or discarded. */
public record BorrowedLocation(Location original) implements Location {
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
        return new BorrowedLocation(original.child(name));
    }

    @Override
    public void discard() {}
}
