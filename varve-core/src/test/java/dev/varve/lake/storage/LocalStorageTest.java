package dev.varve.lake.storage;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class LocalStorageTest extends StorageContract {
    @TempDir
    Path root;

    @Override
    protected Storage open() {
        return new LocalStorage(root);
    }
}
