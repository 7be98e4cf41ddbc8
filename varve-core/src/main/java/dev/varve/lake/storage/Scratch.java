package dev.varve.lake.storage;

import dev.varve.shared.error.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/** A folder for work in progress, removed on close. */
public final class Scratch implements AutoCloseable {
    private final Path folder;
    private final Optional<Location> shared;
    private volatile boolean isShared;

    private Scratch(Path folder, Optional<Location> shared) {
        this.folder = folder;
        this.shared = shared;
    }

    private Scratch(Path folder) {
        this(folder, Optional.empty());
    }

    /** Returns this scratch folder with a second one, for the files that a cluster writes. The second must not exist yet. */
    public Scratch sharing(Location place) {
        return new Scratch(folder, Optional.of(place));
    }

    /** A hidden folder in the given one, for a file that is then moved there. */
    public static Scratch within(Path parent) {
        try {
            return new Scratch(Files.createTempDirectory(parent, ".varve-"));
        } catch (IOException e) {
            throw Failure.cannot("write to " + parent, e);
        }
    }

    /** A private folder outside the lake, for commands that only read. */
    public static Scratch temporary() {
        return temporaryIn(Path.of(System.getProperty("java.io.tmpdir")));
    }

    public static Scratch temporaryIn(Path parent) {
        try {
            return new Scratch(Files.createTempDirectory(parent, "varve-"));
        } catch (IOException e) {
            throw Failure.cannot("work in the temporary folder " + parent + ", which TMPDIR chooses", e);
        }
    }

    static Scratch at(Path folder) {
        try {
            return new Scratch(Files.createDirectories(folder));
        } catch (IOException e) {
            throw Failure.cannot("write to " + folder, e);
        }
    }

    /** Removes a file or folder that is no longer needed, if it can. */
    public static void discard(Path path) {
        FileUtils.deleteQuietly(path.toFile());
    }

    /** A folder within this one, for files that all go at the same time. */
    public Scratch folder() {
        try {
            return new Scratch(Files.createDirectory(newFile("d")));
        } catch (IOException e) {
            throw Failure.cannot("create a folder in " + folder, e);
        }
    }

    public Path path() {
        return folder;
    }

    /** A path that nothing uses. */
    public Path newFile(String extension) {
        return folder.resolve(UUID.randomUUID() + "." + extension);
    }

    /** A location that nothing uses, and that every machine which reaches the lake can write to. */
    public Location newShared() {
        isShared = true;
        return shared.orElse(new LocalLocation(folder)).child(UUID.randomUUID().toString());
    }

    @Override
    public void close() {
        discard(folder);
        shared.filter(place -> isShared).ifPresent(Location::discard);
    }
}
