package dev.varve.table;

import dev.varve.storage.Storage;
import dev.varve.table.kernel.Replay;
import dev.varve.value.Digest;
import dev.varve.value.Failure;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * Reads a table's log by the shortest way: from a version that this process has read before, from the cache that is written beside
 * each checkpoint, or from the first entry. Where another writer's entries follow, or too many, Delta Kernel reads it all.
 */
record LogReader(Storage storage, TableFolder folder) {
    private static final String CACHE = "_varve.cache";
    private static final int MOST_ENTRIES = 32;

    /** @param seal a hash of that version's log entry, which tells it from the same version of a table that was made again */
    record Sealed(Replay log, String seal) {}

    /** The given version, or the latest; nothing if the folder holds no table. */
    Optional<Sealed> read(OptionalLong version, Optional<Sealed> known) {
        Predicate<Sealed> usable = start -> start.log.version() <= version.orElse(Long.MAX_VALUE)
                && seal(start.log.version()).filter(start.seal::equals).isPresent();
        return known.filter(usable)
                .flatMap(start -> follow(Optional.of(start), version))
                .or(() -> follow(cached().filter(usable), version))
                .or(() -> folder.kernel()
                        .replay(version)
                        .map(log -> new Sealed(log, seal(log.version()).orElse(""))));
    }

    void writeCache(TableSnapshot table) {
        seal(table.version()).ifPresent(seal -> storage.put(folder.key(CACHE), LogCache.write(table, seal)));
    }

    private Optional<Sealed> cached() {
        return storage.read(folder.key(CACHE)).flatMap(LogCache::read);
    }

    private Optional<Sealed> follow(Optional<Sealed> start, OptionalLong version) {
        long from = start.map(found -> found.log.version()).orElse(-1L);
        long last = version.orElseGet(() -> folder.latestFrom(Math.max(from, 0)));
        if (last <= from || last - from > MOST_ENTRIES) {
            return start.filter(found -> last == from);
        }
        OwnEntries entries = new OwnEntries(start.map(Sealed::log));
        Optional<byte[]> entry = Optional.empty();
        for (long next = from + 1; next <= last; next++) {
            entry = storage.read(folder.entryKey(next));
            if (entry.isEmpty() || (entry.get().length > 0 && !adds(entries, entry.get()))) {
                return Optional.empty();
            }
            if (entry.get().length == 0 || entries.isCutOff()) {
                throw new Failure("The log entry " + storage.location(folder.entryKey(next)) + " is cut off.");
            }
        }
        return entry.map(bytes -> new Sealed(entries.sum(last), Digest.of(bytes)));
    }

    /** Damage is left for Kernel to name. */
    private static boolean adds(OwnEntries entries, byte[] entry) {
        try {
            return entries.add(entry);
        } catch (Failure e) {
            return false;
        }
    }

    private Optional<String> seal(long version) {
        return storage.read(folder.entryKey(version)).map(Digest::of);
    }
}
