package dev.varve.lake.lock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Digest;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * The records of a lake on a disk. Each writer locks one byte of {@code _varve/lock}, which the system frees when its process dies. Earlier releases lock
 * all of that file, so they and these writers keep each other out. The first byte is locked while a record is replaced.
 */
public final class DiskLocks implements LockStore {
    public static final String FOLDER = "_varve/locks";

    /** File locks belong to a process, and closing any channel of the file would lift them all. So a process has one channel for each lake. */
    private static final Map<Path, LockFile> FILES = new HashMap<>();

    private final Path lake;
    private Optional<LockFile> opened = Optional.empty();
    private Optional<FileLock> alive = Optional.empty();

    private static final class LockFile {
        private final Path path;
        private final FileChannel channel;
        private int users;

        LockFile(Path path) throws IOException {
            this.path = path;
            this.channel = FileChannel.open(
                    path, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        }

        /** It never blocks, since an interrupt would then close the channel. */
        synchronized Optional<FileLock> tryLock(long position, boolean shared) throws IOException {
            try {
                return Optional.ofNullable(channel.tryLock(position, 1, shared));
            } catch (OverlappingFileLockException e) {
                return Optional.empty();
            }
        }

        synchronized boolean isLocked(long position) throws IOException {
            Optional<FileLock> probe = tryLock(position, true);
            if (probe.isPresent()) {
                probe.get().release();
            }
            return probe.isEmpty();
        }
    }

    public DiskLocks(Path lake) {
        this.lake = lake;
    }

    private LockFile file() throws IOException {
        synchronized (FILES) {
            if (opened.isEmpty()) {
                Path path = Files.createDirectories(lake.resolve(FOLDER))
                        .toRealPath()
                        .resolveSibling("lock");
                LockFile file = FILES.containsKey(path) ? FILES.get(path) : new LockFile(path);
                FILES.put(path, file);
                requireNonNull(file).users++;
                opened = Optional.of(file);
            }
            return opened.orElseThrow();
        }
    }

    private static long byteOf(String writer) {
        return 1 + (Digest.additive(writer) >>> 2);
    }

    private Path path(String name) {
        return lake.resolve(FOLDER).resolve(name);
    }

    @Override
    public boolean announce(String writer) {
        try {
            alive = alive.isPresent() ? alive : file().tryLock(byteOf(writer), false);
            return alive.isPresent();
        } catch (IOException e) {
            throw Failure.cannot("write to the lake at " + lake, e);
        }
    }

    @Override
    public boolean mayBeAlive(String writer) {
        try {
            return file().isLocked(byteOf(writer));
        } catch (IOException e) {
            throw Failure.cannot("read the locks of the lake at " + lake, e);
        }
    }

    @Override
    public Optional<Stored> read(String name) {
        try {
            Instant written = Files.getLastModifiedTime(path(name)).toInstant();
            String content = new String(Files.readAllBytes(path(name)), UTF_8);
            return Optional.of(new Stored(content, content, written, Instant.now()));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw Failure.cannot("read " + path(name), e);
        }
    }

    @Override
    public boolean replace(String name, Optional<String> tag, String content) {
        try {
            Optional<FileLock> turn = file().tryLock(0, false);
            while (turn.isEmpty()) {
                LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
                turn = file().tryLock(0, false);
            }
            try {
                if (!read(name).map(Stored::tag).equals(tag)) {
                    return false;
                }
                Path draft = Files.createDirectories(lake.resolve(FOLDER)).resolve(".draft");
                Files.move(Files.write(draft, content.getBytes(UTF_8)), path(name), StandardCopyOption.ATOMIC_MOVE);
                return true;
            } finally {
                turn.get().release();
            }
        } catch (IOException e) {
            throw Failure.cannot("write " + path(name), e);
        }
    }

    @Override
    public void delete(String name) {
        try {
            Files.deleteIfExists(path(name));
        } catch (IOException e) {
            throw Failure.cannot("delete " + path(name), e);
        }
    }

    @Override
    public List<String> locks() {
        return Stream.of(requireNonNullElse(lake.resolve(FOLDER).toFile().list(), new String[0]))
                .filter(name -> !name.equals(ROSTER) && !name.startsWith("."))
                .toList();
    }

    @Override
    public Optional<Duration> term() {
        return Optional.empty();
    }

    @Override
    public void close() {
        synchronized (FILES) {
            try {
                if (alive.isPresent()) {
                    alive.get().release();
                }
                if (opened.isPresent() && --opened.get().users == 0) {
                    FILES.remove(opened.get().path);
                    opened.get().channel.close();
                }
            } catch (IOException e) {
                throw Failure.cannot("release the lake's lock", e);
            } finally {
                alive = Optional.empty();
                opened = Optional.empty();
            }
        }
    }
}
