package dev.varve.storage;

import dev.varve.value.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/** A folder for work in progress, removed on close. */
public final class Scratch implements AutoCloseable {
    private final Path folder;

    private Scratch(Path folder) {
        this.folder = folder;
    }

    /** A private folder outside the lake, for commands that only read. */
    public static Scratch temporary() {
        try {
            Path folder = Files.createTempDirectory("varve-");
            folder.toFile().deleteOnExit();
            return new Scratch(folder);
        } catch (IOException e) {
            throw Failure.cannot("create a temporary folder", e);
        }
    }

    /** Takes over a folder, without what a dead process left in it. */
    static Scratch emptied(Path folder) throws IOException {
        discard(folder);
        return new Scratch(Files.createDirectories(folder));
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

    /** A path that nothing uses. */
    public Path newFile(String extension) {
        return folder.resolve(UUID.randomUUID() + "." + extension);
    }

    @Override
    public void close() {
        discard(folder);
    }
}
