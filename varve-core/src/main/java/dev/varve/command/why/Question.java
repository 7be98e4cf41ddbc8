package dev.varve.command.why;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What {@code why} is asked.
 *
 * @param measures aggregates; none for the sum of each number outside the key, and the rows
 * @param opened the sources whose causes are listed one by one, however many there are
 */
public record Question(
        TableName table,
        Optional<Slice> from,
        Optional<Slice> to,
        Optional<String> since,
        Optional<String> until,
        List<String> measures,
        Optional<String> where,
        Optional<String> by,
        Set<TableName> opened,
        Set<Option> options) {
    public enum Option {
        /** Each cause comes with its changed rows, or with its edit. */
        ROWS,
        /** The later state is what a rebuild would give. */
        PENDING
    }

    boolean hasRange() {
        return from.isPresent() || to.isPresent();
    }

    void requireRange(ZoneId zone) {
        if (from.isPresent()
                && to.isPresent()
                && !from.get().start(zone).isBefore(to.get().end(zone))) {
            throw new UserError("--from is later than --to. Swap the two.");
        }
    }

    /** Returns whether a slice shares some time with the range. */
    boolean covers(Slice slice, ZoneId zone) {
        return !slice.isWhole()
                && from.filter(first -> !slice.end(zone).isAfter(first.start(zone)))
                        .isEmpty()
                && to.filter(last -> !slice.start(zone).isBefore(last.end(zone)))
                        .isEmpty();
    }
}
