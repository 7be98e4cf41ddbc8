package dev.varve.lake.engine;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Goes through the values of rows that stream. A row is fetched only when it is asked for. */
public final class RowIterator implements Iterator<List<@Nullable Object>> {
    private final Supplier<Optional<Row>> fetch;
    private Optional<Row> ahead = Optional.empty();
    private boolean ended;

    /** @param fetch gives the next row, or empty after the last */
    public RowIterator(Supplier<Optional<Row>> fetch) {
        this.fetch = fetch;
    }

    @Override
    public boolean hasNext() {
        if (ahead.isEmpty() && !ended) {
            ahead = fetch.get();
            ended = ahead.isEmpty();
        }
        return !ended;
    }

    @Override
    public List<@Nullable Object> next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        Row row = ahead.orElseThrow();
        ahead = Optional.empty();
        return row.values();
    }
}
