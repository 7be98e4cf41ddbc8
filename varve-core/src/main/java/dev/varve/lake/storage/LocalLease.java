package dev.varve.lake.storage;

import dev.varve.shared.error.Failure;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** The writers' lock on a disk: a file lock, which the system lifts when its process dies. */
final class LocalLease implements Storage.Lease {
    /** File locks belong to a process, so its threads take turns here first. */
    private static final Map<Path, Semaphore> TURNS = new ConcurrentHashMap<>();

    private final Semaphore turn;
    private final FileChannel lock;
    private final Scratch scratch;

    private LocalLease(Semaphore turn, FileChannel lock, Scratch scratch) {
        this.turn = turn;
        this.lock = lock;
        this.scratch = scratch;
    }

    static Path scratchOf(Path lake) {
        return lake.resolve(Storage.SCRATCH);
    }

    static LocalLease acquire(Path lake, Runnable onWait) {
        try {
            Path file =
                    Files.createDirectories(lake.resolve("_varve")).toRealPath().resolve("lock");
            Semaphore turn = TURNS.computeIfAbsent(file, key -> new Semaphore(1, true));
            if (!turn.tryAcquire()) {
                onWait.run();
                turn.acquire();
            }
            try {
                return lock(file, lake, turn, onWait);
            } catch (IOException | RuntimeException e) {
                turn.release();
                throw e;
            }
        } catch (IOException e) {
            throw Failure.cannot("write to the lake at " + lake, e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("Stopped while waiting for another writer.", e);
        }
    }

    private static LocalLease lock(Path file, Path lake, Semaphore turn, Runnable onWait) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (channel.tryLock() == null) {
                onWait.run();
                channel.lock();
            }
            return new LocalLease(turn, channel, Scratch.emptied(scratchOf(lake)));
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public Scratch scratch() {
        return scratch;
    }

    @Override
    public void close() {
        try (lock) {
            scratch.close();
        } catch (IOException e) {
            throw Failure.cannot("release the lake's lock", e);
        } finally {
            turn.release();
        }
    }
}
