package dev.varve.lake.storage;

import java.net.URI;
import java.nio.file.Path;

/** Where a file or a folder is: on a disk, or in a bucket. */
public interface Location {
    /** A file on this machine, which stays until this is closed. */
    record LocalCopy(Path path, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            release.run();
        }
    }

    /** Returns the address by which an engine on another machine reads it. */
    URI uri();

    /** Returns a local copy, for an engine in this process. A file in a bucket is downloaded, unless the cache has it. */
    LocalCopy hold();

    Location child(String name);

    /** Removes the file, or the folder with all that is in it, if it can. */
    void discard();
}
