package dev.varve.lake.table.kernel;

import dev.varve.lake.storage.Storage;
import dev.varve.shared.error.Failure;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;

/** Kernel's file access, over {@link Storage}. Kernel sees made-up paths, so no character in the lake's real path can trouble it. */
final class StorageFileIo implements FileIO {
    /** Where Kernel believes every table to be. */
    static final String TABLE = "varve://lake/table";

    private static final Pattern FOREIGN_DIGIT = Pattern.compile("[\\p{Nd}&&[^0-9]](?=[^/]*$)");

    private final Storage storage;
    private final String folder;

    StorageFileIo(Storage storage, String folder) {
        this.storage = storage;
        this.folder = folder;
    }

    private String keyOf(String path) {
        if (!path.startsWith(TABLE)) {
            throw new Failure("it points to " + path + ", outside the table's folder");
        }
        // Kernel writes the numbers in a log's names with the digits of the user's language.
        return folder
                + FOREIGN_DIGIT
                        .matcher(path.substring(TABLE.length()))
                        .replaceAll(digit ->
                                String.valueOf(Character.digit(digit.group().codePointAt(0), 10)));
    }

    @Override
    public CloseableIterator<FileStatus> listFrom(String path) {
        String key = keyOf(path);
        int slash = key.lastIndexOf('/');
        return Utils.toCloseableIterator(storage.list(key.substring(0, slash), key.substring(slash + 1)).stream()
                .map(this::status)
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
        return new StorageInputFile(storage, keyOf(path), path);
    }

    @Override
    public OutputFile newOutputFile(String path) {
        return new StorageOutputFile(storage, keyOf(path), path);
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

    private FileStatus status(Storage.Entry entry) {
        return FileStatus.of(
                TABLE + entry.key().substring(folder.length()),
                entry.size(),
                entry.modified().toEpochMilli());
    }
}
