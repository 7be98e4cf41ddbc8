package dev.varve.sqlport.session;

import dev.varve.sqlport.wire.Replies;
import java.util.Optional;
import java.util.function.Predicate;

/** The rows of a result that are made ready while the client works on the last ones. A failure among them is kept until its turn comes. */
final class ReadAhead {
    private static final int MOST_BYTES = 4 << 20;

    private final Replies encoded = new Replies();
    private long rows;
    private Optional<RuntimeException> failure = Optional.empty();

    /** @param source adds one row, and returns false if it has none or is to stop */
    void fill(long most, Predicate<Replies> source) {
        while (failure.isEmpty() && rows < most && encoded.size() < MOST_BYTES && source.test(encoded)) {
            rows++;
        }
    }

    void fail(RuntimeException problem) {
        failure = Optional.of(problem);
    }

    /** Passes on up to so many rows, and returns their number. */
    long moveTo(Replies replies, long most) {
        long count = Math.min(rows, most);
        rows -= count;
        encoded.moveTo(replies, count);
        if (count < most && failure.isPresent()) {
            throw failure.get();
        }
        return count;
    }
}
