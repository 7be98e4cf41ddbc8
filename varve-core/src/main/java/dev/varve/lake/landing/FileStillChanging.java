package dev.varve.lake.landing;

/** A file is still being written. Its delivery waits for the next run. */
public final class FileStillChanging extends RuntimeException {
    private final String location;

    FileStillChanging(String location) {
        super(location + " changed while it was read, so its delivery waits for the next run.");
        this.location = location;
    }

    public String location() {
        return location;
    }
}
