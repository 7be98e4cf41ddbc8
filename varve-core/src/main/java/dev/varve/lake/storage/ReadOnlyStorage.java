package dev.varve.lake.storage;

import dev.varve.lake.lock.LockStore;
import dev.varve.lake.lock.Waiting;
import dev.varve.lake.lock.Writer;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Production, as an environment sees it. No mistake above this can write there. */
public record ReadOnlyStorage(Storage lake) implements Storage {
    @Override
    public List<Entry> list(String folder, String from) {
        return lake.list(folder, from);
    }

    @Override
    public List<String> folders(String folder) {
        return lake.folders(folder);
    }

    @Override
    public List<Entry> walk(String folder) {
        return lake.walk(folder);
    }

    @Override
    public Optional<Entry> find(String key) {
        return lake.find(key);
    }

    @Override
    public SeekableByteChannel open(String key) throws IOException {
        return lake.open(key);
    }

    @Override
    public Optional<byte[]> read(String key) {
        return lake.read(key);
    }

    @Override
    public Location locate(String key) {
        return lake.locate(key);
    }

    @Override
    public String location(String key) {
        return lake.location(key);
    }

    @Override
    public void prune(String folder) {
        throw refusal(folder);
    }

    @Override
    public Outcome putIfAbsent(String key, byte[] content) {
        throw refusal(key);
    }

    @Override
    public void put(String key, byte[] content) {
        throw refusal(key);
    }

    @Override
    public void put(String key, Path file) {
        throw refusal(key);
    }

    @Override
    public void moveIn(Map<String, Location> files) {
        throw refusal(".");
    }

    @Override
    public void delete(String key) {
        throw refusal(key);
    }

    @Override
    public void deleteFolder(String folder) {
        throw refusal(folder);
    }

    @Override
    public void moveFolder(String from, String to) {
        throw refusal(from);
    }

    @Override
    public LockStore locks() {
        return lake.locks();
    }

    @Override
    public Lease lease(Writer.Access access, Waiting waiting) {
        throw refusal(".");
    }

    private IllegalStateException refusal(String key) {
        return new IllegalStateException("an environment tried to write to " + lake.location(key));
    }
}
