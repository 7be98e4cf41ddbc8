package dev.varve.lake.table;

import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.kernel.LogState;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Digest;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * Reads a table's log by the shortest way: from a version that this process has read before, from the cache that is written every
 * ten commits, or from the first entry. Where another writer's entries follow, or too many, Delta Kernel reads it all.
 */
record LogReader(Storage storage, TableFolder folder) {
    private static final String CACHE = "_varve.cache";
    static final int MOST_ENTRIES = 32;

    /**
     * @param entryHash a hash of that version's log entry, which tells it from the same version of a table that was made again
     * @param cached the receipts of the cache, if the log was read from there
     */
    record HashedLog(LogState log, String entryHash, ParsedReceipts cached) {}

    /** The given version, or the latest, or empty if the folder holds no table. */
    Optional<HashedLog> read(OptionalLong version, Optional<HashedLog> known) {
        Predicate<HashedLog> usable = start -> start.log.version() <= version.orElse(Long.MAX_VALUE)
                && entryHash(start.log.version())
                        .filter(start.entryHash::equals)
                        .isPresent();
        return known.filter(usable)
                .flatMap(start -> follow(Optional.of(start), version))
                .or(() -> follow(cached().filter(usable), version))
                .or(() -> folder.kernel()
                        .replay(version)
                        .map(log -> new HashedLog(log, entryHash(log.version()).orElse(""), ParsedReceipts.NONE)));
    }

    void writeCache(TableSnapshot table) {
        entryHash(table.version())
                .ifPresent(entryHash -> storage.put(folder.key(CACHE), LogCache.write(table, entryHash)));
    }

    private Optional<HashedLog> cached() {
        return storage.read(folder.key(CACHE)).flatMap(LogCache::read);
    }

    private Optional<HashedLog> follow(Optional<HashedLog> start, OptionalLong version) {
        long from = start.map(found -> found.log.version()).orElse(-1L);
        long last = version.orElseGet(() -> folder.latestFrom(Math.max(from, 0)));
        if (last <= from || last - from > MOST_ENTRIES) {
            return start.filter(found -> last == from);
        }
        OwnLogReplay entries = new OwnLogReplay(start.map(HashedLog::log));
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
        return entry.map(bytes -> new HashedLog(
                entries.sum(last),
                Digest.of(bytes),
                start.map(HashedLog::cached).orElse(ParsedReceipts.NONE)));
    }

    /** Returns whether the entry could be applied. A damaged one is left for Kernel to report. */
    private static boolean adds(OwnLogReplay entries, byte[] entry) {
        try {
            return entries.add(entry);
        } catch (Failure e) {
            return false;
        }
    }

    private Optional<String> entryHash(long version) {
        return storage.read(folder.entryKey(version)).map(Digest::of);
    }
}
