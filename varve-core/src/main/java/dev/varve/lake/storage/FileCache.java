package dev.varve.lake.storage;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.error.Failure;
import dev.varve.shared.text.EnvironmentVariables;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/**
 * Local copies of objects that never change, shared by the processes of one user. The least recently used go when it is full. A file
 * in use has a second hard link, so that no process can take it from under a query.
 */
public final class FileCache {
    private static final long MEGABYTES = 4_096;
    private final Path files;
    private final Path holds;
    private final long limit;
    private long size = -1;

    private FileCache(Path folder, long limit) {
        this.files = folder.resolve("files");
        this.holds = folder.resolve("holds");
        this.limit = limit;
    }

    public static FileCache of(EnvironmentVariables variables) {
        Path caches = variables
                .first("XDG_CACHE_HOME")
                .map(Path::of)
                .orElse(Path.of(System.getProperty("user.home"), ".cache"));
        return new FileCache(
                variables.first("VARVE_CACHE").map(Path::of).orElse(caches.resolve("varve")),
                variables.number("VARVE_CACHE_MB", MEGABYTES) << 20);
    }

    /** Puts the file at the path that it is given. */
    public interface Source {
        void fetch(Path file) throws IOException;
    }

    /** @param name for the copy, of which only the ending matters to a reader */
    public Location.LocalCopy hold(String id, String name, Source source) {
        Path folder = holds.resolve(ProcessHandle.current().pid() + "-" + UUID.randomUUID());
        try {
            prepare();
            Path copy = Files.createDirectories(folder).resolve(name);
            try {
                Files.setLastModifiedTime(Files.createLink(copy, files.resolve(id)), FileTime.from(Instant.now()));
            } catch (NoSuchFileException e) {
                source.fetch(copy);
                keep(id, copy);
            }
            return new Location.LocalCopy(copy, () -> Scratch.discard(folder));
        } catch (IOException | InvalidPathException e) {
            Scratch.discard(folder);
            throw new Failure(
                    "Cannot write to the cache in %s: %s. Make room, or set VARVE_CACHE to another folder."
                            .formatted(files.getParent(), e.getMessage()),
                    e);
        } catch (RuntimeException e) {
            Scratch.discard(folder);
            throw e;
        }
    }

    public void evict(String id) {
        Scratch.discard(files.resolve(id));
    }

    private void keep(String id, Path copy) throws IOException {
        try (FileChannel channel = FileChannel.open(copy)) {
            channel.force(true);
            Files.createLink(files.resolve(id), copy);
        } catch (FileAlreadyExistsException e) {
            return;
        }
        grow(Files.size(copy));
    }

    /** Creates the cache's folders, and releases the files that dead processes held. */
    private synchronized void prepare() throws IOException {
        if (size >= 0 && Files.isDirectory(files)) {
            return;
        }
        for (Path folder : List.of(files, holds)) {
            Files.setPosixFilePermissions(
                    Files.createDirectories(folder), PosixFilePermissions.fromString("rwx------"));
        }
        children(holds).stream()
                .filter(hold -> hold.getName().matches("\\d{1,18}-.*")
                        && ProcessHandle.of(Long.parseLong(hold.getName().replaceFirst("-.*", "")))
                                .isEmpty())
                .forEach(hold -> Scratch.discard(hold.toPath()));
        size = children(files).stream().mapToLong(File::length).sum();
    }

    /** Counts a new file, and evicts if the cache is full. It frees some extra room, so that a full cache is not sorted for each file. */
    private synchronized void grow(long bytes) {
        size += bytes;
        if (size > limit) {
            record Copy(Path file, long size, long used) {}
            List<Copy> copies = children(files).stream()
                    .map(file -> new Copy(file.toPath(), file.length(), file.lastModified()))
                    .sorted(Comparator.comparingLong(Copy::used))
                    .toList();
            size = copies.stream().mapToLong(Copy::size).sum();
            for (Copy copy : copies) {
                if (size > limit - limit / 8) {
                    Scratch.discard(copy.file());
                    size -= copy.size();
                }
            }
        }
    }

    private static List<File> children(Path folder) {
        return List.of(requireNonNullElse(folder.toFile().listFiles(), new File[0]));
    }
}
