package dev.varve.ingest.format;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Things that are read from a file, one after the other. */
public interface Cursor<T> extends Closeable {
    /** Null after the last. */
    @Nullable
    T next() throws IOException;

    /** A step of reading that may fail. */
    interface Step<T> {
        @Nullable
        T next() throws IOException;
    }

    static <T> Cursor<T> of(Closeable resource, Step<T> step) {
        return new Cursor<>() {
            @Override
            public @Nullable T next() throws IOException {
                return step.next();
            }

            @Override
            public void close() throws IOException {
                resource.close();
            }
        };
    }
}
