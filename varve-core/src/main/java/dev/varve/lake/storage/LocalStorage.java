package dev.varve.lake.storage;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.lock.DiskLocks;
import dev.varve.lake.lock.LakeLock;
import dev.varve.lake.lock.LockStore;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.lock.Writer;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Words;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.io.file.PathUtils;

/** A lake on a disk. Put-if-absent is a hard link, which fails if its name is taken. */
public final class LocalStorage implements Storage {
    private final Path root;

    public LocalStorage(Path root) {
        this.root = root.toAbsolutePath().normalize();
    }

    @Override
    public List<Entry> list(String folder, String from) {
        return children(folder).stream()
                .filter(name -> name.compareTo(from) >= 0)
                .flatMap(name -> find(folder + "/" + name).stream())
                .toList();
    }

    @Override
    public List<String> folders(String folder) {
        return children(folder).stream()
                .filter(name -> Files.isDirectory(path(folder).resolve(name)))
                .toList();
    }

    @Override
    public List<Entry> walk(String folder) {
        List<Entry> files = new ArrayList<>();
        List<Entry> deeper = new ArrayList<>();
        for (String name : children(folder)) {
            String key = folder + "/" + name;
            find(key).ifPresentOrElse(files::add, () -> {
                if (Files.isDirectory(path(key))) {
                    deeper.addAll(walk(key));
                }
            });
        }
        files.addAll(deeper);
        return files;
    }

    @Override
    public void prune(String folder) {
        folders(folder).forEach(name -> prune(folder + "/" + name));
        if (children(folder).isEmpty()) {
            delete(folder);
        }
    }

    @Override
    public Optional<Entry> find(String key) {
        try {
            BasicFileAttributes file = Files.readAttributes(path(key), BasicFileAttributes.class);
            return file.isRegularFile()
                    ? Optional.of(
                            new Entry(key, file.size(), file.lastModifiedTime().toInstant()))
                    : Optional.empty();
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw Failure.cannot("read " + path(key), e);
        }
    }

    @Override
    public SeekableByteChannel open(String key) throws IOException {
        return Files.newByteChannel(path(key));
    }

    @Override
    public Optional<byte[]> read(String key) {
        try {
            return Optional.of(Files.readAllBytes(path(key)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw Failure.cannot("read " + path(key), e);
        }
    }

    @Override
    public Outcome putIfAbsent(String key, byte[] content) {
        Path target = path(key);
        Path draft = draft(target, content);
        try {
            Files.createLink(target, draft);
            sync(folderOf(target));
            return Outcome.WRITTEN;
        } catch (FileAlreadyExistsException e) {
            return Outcome.LOST;
        } catch (IOException e) {
            if (Files.exists(target)) {
                return Outcome.UNKNOWN;
            }
            throw Failure.cannot("write " + target + ", which needs a file system with hard links", e);
        } finally {
            Scratch.discard(draft);
        }
    }

    @Override
    public void put(String key, byte[] content) {
        Path draft = draft(path(key), content);
        try {
            Files.move(draft, path(key), StandardCopyOption.ATOMIC_MOVE);
            sync(folderOf(path(key)));
        } catch (IOException e) {
            Scratch.discard(draft);
            throw Failure.cannot("write " + path(key), e);
        }
    }

    /** The draft's name is fixed, so that the next attempt replaces one that a crash has left. */
    @Override
    public void put(String key, Path file) {
        Path target = path(key);
        Path draft = target.resolveSibling("." + target.getFileName() + ".tmp");
        try {
            Files.createDirectories(folderOf(target));
            sync(Files.copy(file, draft, StandardCopyOption.REPLACE_EXISTING));
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            sync(folderOf(target));
        } catch (IOException e) {
            Scratch.discard(draft);
            throw Failure.cannot("write " + target, e);
        }
    }

    @Override
    public void moveIn(Map<String, Location> files) {
        try {
            Set<Path> changed = new LinkedHashSet<>();
            for (Map.Entry<String, Location> file : files.entrySet()) {
                Path target = path(file.getKey());
                createFolder(folderOf(target), changed);
                if (file.getValue() instanceof BorrowedLocation borrowed) {
                    linkOrCopy(borrowed, target);
                } else {
                    changed.add(Files.move(Path.of(file.getValue().uri()), target));
                }
            }
            // Side by side, many syncs share one write of the file system's journal.
            Requests.forEach(changed, this::syncOrFail);
        } catch (IOException e) {
            throw Failure.cannot("write to " + root, e);
        }
    }

    private void syncOrFail(Path path) {
        try {
            sync(path);
        } catch (IOException e) {
            throw Failure.cannot("write to " + root, e);
        }
    }

    private static void linkOrCopy(BorrowedLocation file, Path target) throws IOException {
        try (Location.LocalCopy copy = file.hold()) {
            try {
                if (file.original() instanceof LocalLocation) {
                    Files.createLink(target, copy.path());
                    return;
                }
            } catch (FileSystemException e) {
                // It lies on another disk, or belongs to another user.
            }
            sync(Files.copy(copy.path(), target));
        }
    }

    @Override
    public void moveFolder(String from, String to) {
        if (!Files.isDirectory(path(from))) {
            return;
        }
        if (Files.isDirectory(path(to))) {
            deleteFolder(to);
        }
        try {
            Set<Path> changed = new LinkedHashSet<>(List.of(folderOf(path(from))));
            createFolder(folderOf(path(to)), changed);
            Files.move(path(from), path(to), StandardCopyOption.ATOMIC_MOVE);
            for (Path folder : changed) {
                sync(folder);
            }
        } catch (IOException e) {
            throw Failure.cannot("move " + path(from) + " to " + path(to), e);
        }
    }

    @Override
    public Location locate(String key) {
        return new LocalLocation(path(key));
    }

    @Override
    public void delete(String key) {
        try {
            Files.deleteIfExists(path(key));
        } catch (IOException e) {
            throw Failure.cannot("delete " + path(key), e);
        }
    }

    @Override
    public void deleteFolder(String folder) {
        try {
            // The folder is first moved away in one step. If deleting it is interrupted, the next writer clears it.
            Path doomed = Files.createDirectories(path(SCRATCH)).resolve(Digest.randomId());
            PathUtils.deleteDirectory(Files.move(path(folder), doomed));
        } catch (IOException e) {
            throw Failure.cannot("delete " + path(folder), e);
        }
    }

    @Override
    public <T> void forEach(Collection<T> items, Consumer<T> request) {
        items.forEach(request);
    }

    @Override
    public LockStore locks() {
        return new DiskLocks(root);
    }

    @Override
    public Lease lease(Writer.Access access, Waiting waiting) {
        return Lease.of(this, LakeLock.acquire(locks(), access, waiting), key -> Scratch.at(path(key)));
    }

    @Override
    public String location(String key) {
        return path(key).toString();
    }

    private Path path(String key) {
        Path path = root.resolve(key).normalize();
        if (!path.startsWith(root)) {
            throw new Failure(Words.quote(key) + " lies outside the lake at " + root + ".");
        }
        return path;
    }

    private List<String> children(String folder) {
        try (DirectoryStream<Path> children = Files.newDirectoryStream(path(folder))) {
            List<String> names = new ArrayList<>();
            children.forEach(child -> names.add(String.valueOf(child.getFileName())));
            Collections.sort(names);
            return names;
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw Failure.cannot("list " + path(folder), e);
        }
    }

    private static Path draft(Path target, byte[] content) {
        Path draft = target.resolveSibling("." + Digest.randomId() + ".tmp");
        try {
            Set<Path> changed = new LinkedHashSet<>();
            createFolder(folderOf(target), changed);
            changed.remove(folderOf(target));
            for (Path folder : changed) {
                sync(folder);
            }
            sync(Files.write(draft, content));
            return draft;
        } catch (IOException e) {
            Scratch.discard(draft);
            throw Failure.cannot("write " + target, e);
        }
    }

    /** Also notes the folders whose entries change, since a new name is durable only once its folder is synced. */
    private static void createFolder(Path folder, Set<Path> changed) throws IOException {
        changed.add(folder);
        if (!Files.isDirectory(folder)) {
            createFolder(folderOf(folder), changed);
            Files.createDirectories(folder);
        }
    }

    private static Path folderOf(Path file) {
        return requireNonNull(file.getParent());
    }

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
            channel.force(true);
        }
    }
}
