package dev.varve.table.kernel;

import dev.varve.storage.Storage;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Optional;

/** Kernel's file access, over {@link Storage}. Kernel sees made-up paths, so no character in the lake's real path can trouble it. */
final class StorageFileIo implements FileIO {
    private static final String ROOT = "varve://lake/";

    private final Storage storage;

    StorageFileIo(Storage storage) {
        this.storage = storage;
    }

    static String pathOf(String key) {
        return ROOT + key;
    }

    static String keyOf(String path) {
        return path.substring(ROOT.length());
    }

    @Override
    public CloseableIterator<FileStatus> listFrom(String path) {
        String key = keyOf(path);
        int slash = key.lastIndexOf('/');
        return Utils.toCloseableIterator(storage.list(key.substring(0, slash), key.substring(slash + 1)).stream()
                .map(StorageFileIo::status)
                .iterator());
    }

    @Override
    public FileStatus getFileStatus(String path) throws IOException {
        return status(storage.find(keyOf(path)).orElseThrow(() -> new FileNotFoundException(path)));
    }

    @Override
    public String resolvePath(String path) {
        return path;
    }

    @Override
    public boolean mkdirs(String path) {
        return true;
    }

    @Override
    public InputFile newInputFile(String path, long size) {
        return new StorageInputFile(storage, path);
    }

    @Override
    public OutputFile newOutputFile(String path) {
        return new StorageOutputFile(storage, path);
    }

    @Override
    public boolean delete(String path) {
        storage.delete(keyOf(path));
        return true;
    }

    @Override
    public Optional<String> getConf(String key) {
        return Optional.empty();
    }

    @Override
    public void copyFileAtomically(String from, String to, boolean overwrite) {
        throw new UnsupportedOperationException("Kernel copies files only for catalog-managed tables");
    }

    private static FileStatus status(Storage.Entry entry) {
        return FileStatus.of(pathOf(entry.key()), entry.size(), entry.modified().toEpochMilli());
    }
}
