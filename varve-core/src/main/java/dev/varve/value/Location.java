package dev.varve.value;

import java.net.URI;
import java.nio.file.Path;

/** Where a file or a folder is: on a disk, or in a bucket. */
public interface Location {
    /** A file on this machine, which stays until this is closed. */
    record Held(Path path, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            release.run();
        }
    }

    /** For an engine on other machines. */
    URI uri();

    /** For an engine in this process. A file in a bucket is fetched, unless the cache has it. */
    Held hold();

    Location child(String name);

    /** Removes the file, or the folder with all that is in it, if it can. */
    void discard();
}
