package dev.varve.command.why;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.schema.TableName;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/** When the versions of a catalog's tables were committed. Each log entry is read at most once. */
final class CommitTimes {
    private record Commit(TableName table, long version) {}

    private record Times(Instant commit, Instant run) {}

    private final Catalog catalog;
    private final Map<Commit, Optional<Times>> entries = new HashMap<>();
    private final Map<TableName, List<Long>> versions = new HashMap<>();

    CommitTimes(Catalog catalog) {
        this.catalog = catalog;
    }

    Catalog catalog() {
        return catalog;
    }

    private Optional<Times> times(TableName table, long version) {
        return entries.computeIfAbsent(
                new Commit(table, version),
                any -> catalog.production()
                        .folder(table)
                        .entry(version)
                        .filter(entry -> catalog.isInProduction(table, version))
                        .map(entry -> new Times(entry.timestamp(), entry.run())));
    }

    Optional<Instant> commitOf(TableName table, long version) {
        return times(table, version).map(Times::commit);
    }

    /** Returns when the run began that made a version. What production has not committed comes after all else, and what vacuum has cleared from the log before. */
    Instant runOf(TableName table, long version) {
        boolean isCommitted = catalog.isInProduction(table, version)
                && version <= catalog.production().snapshot(table).version();
        return isCommitted ? times(table, version).map(Times::run).orElse(Instant.MIN) : Instant.MAX;
    }

    /** Returns the version that was the latest at a time, or -1 if the table came later. */
    long versionAt(TableName table, Instant time) {
        List<Long> known = versions.computeIfAbsent(
                table, any -> List.copyOf(catalog.production().folder(table).versions()));
        int later = (int) firstWhere(
                0,
                known.size(),
                at -> commitOf(table, known.get((int) at))
                        .filter(time::isBefore)
                        .isPresent());
        long version = later == 0 ? -1 : known.get(later - 1);
        if (later < known.size() && known.get(later) != version + 1) {
            throw catalog.gone(table, known.get(later) - 1);
        }
        return version;
    }

    /**
     * Returns when the run began that brought something about.
     *
     * @param without a version that lacks it
     * @param with a later one that has it
     */
    Instant runThatBrought(TableName table, long without, long with, Predicate<TableSnapshot> hasIt) {
        if (runOf(table, with).equals(Instant.MAX) && without >= with - 1) {
            return Instant.MAX;
        }
        LongPredicate has = version -> {
            try {
                return hasIt.test(catalog.production().snapshot(table, version));
            } catch (MissingVersion e) {
                return false;
            }
        };
        // Most things have come with the version that is known to have them, which one look can tell.
        return runOf(table, with - 1 <= without || !has.test(with - 1) ? with : firstWhere(without + 1, with - 1, has));
    }

    /** Returns the first number of a range for which a test holds that then goes on holding, or else the range's exclusive end. */
    static long firstWhere(long from, long until, LongPredicate test) {
        long low = from;
        long high = until;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (test.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
