package dev.varve.pipeline.ingest.format;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A sequence of items that are read from a file. */
public interface Cursor<T> extends Closeable {
    /** Returns the next item, or null after the last. */
    @Nullable
    T next() throws IOException;

    /** A step of reading that may fail. */
    interface Step<T> {
        @Nullable
        T next() throws IOException;
    }

    /** Expands each item of another cursor into any number of items. */
    static <S, T> Cursor<T> flat(Cursor<S> source, Function<S, List<T>> expand) {
        Deque<T> ready = new ArrayDeque<>();
        return of(source, () -> {
            while (ready.isEmpty()) {
                S next = source.next();
                if (next == null) {
                    return null;
                }
                ready.addAll(expand.apply(next));
            }
            return ready.poll();
        });
    }

    /** Finds the item with a number, after passing over so many others. */
    interface Pick<T> {
        @Nullable
        T after(long skipped, long number) throws IOException;
    }

    /** The items with these numbers, which count from 1 and are in order. */
    static <T> Cursor<T> picking(Closeable resource, List<Long> numbers, Pick<T> pick) {
        Iterator<Long> wanted = numbers.iterator();
        AtomicLong last = new AtomicLong();
        return of(resource, () -> {
            if (!wanted.hasNext()) {
                return null;
            }
            long number = wanted.next();
            return pick.after(number - last.getAndSet(number) - 1, number);
        });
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
