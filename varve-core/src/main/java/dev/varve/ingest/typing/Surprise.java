package dev.varve.ingest.typing;

/** A file goes on differently from how it began, so its columns must be decided from all of it. */
public final class Surprise extends RuntimeException {
    public Surprise() {
        super(null, null, false, false);
    }
}
