package dev.varve.lake.table.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.lake.storage.Storage;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.utils.CloseableIterator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** A checkpoint, or the pointer to it, that Kernel writes. It is gathered in memory, so that it appears whole. */
record StorageOutputFile(Storage storage, String key, String path) implements OutputFile {
    @Override
    public PositionOutputStream create(boolean putIfAbsent) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        return new PositionOutputStream() {
            private boolean closed;

            @Override
            public long getPos() {
                return content.size();
            }

            @Override
            public void write(int b) {
                content.write(b);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) {
                content.write(bytes, offset, length);
            }

            @Override
            public void close() {
                if (!closed) {
                    closed = true;
                    // Two checkpoints of one version say the same, so it does not matter whose stays.
                    storage.putIfAbsent(key, content.toByteArray());
                }
            }
        };
    }

    @Override
    public void writeAtomically(CloseableIterator<String> lines, boolean overwrite) throws IOException {
        try (lines) {
            StringBuilder content = new StringBuilder();
            lines.forEachRemaining(line -> content.append(line).append('\n'));
            storage.put(key, content.toString().getBytes(UTF_8));
        }
    }
}
