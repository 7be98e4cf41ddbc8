package dev.varve.lake.table;

import dev.varve.shared.schema.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** The tables as a process last read them, so that its next command reads only the commits since. Safe for use by several threads. */
public final class SnapshotCache {
    private record Key(TableName table, String location) {}

    record Entry(LogReader.HashedLog log, TableSnapshot snapshot) {}

    private final Map<Key, Entry> tables = new ConcurrentHashMap<>();
    private final LongAdder receiptsParsed = new LongAdder();

    /** Returns how many receipts had to be parsed, because no cache had them. */
    public long receiptsParsed() {
        return receiptsParsed.sum();
    }

    void count(int parsed) {
        receiptsParsed.add(parsed);
    }

    Optional<Entry> find(TableName table, TableFolder folder) {
        return Optional.ofNullable(tables.get(new Key(table, folder.location())));
    }

    /** Drops the tables whose locations begin so. */
    public void forget(String prefix) {
        tables.keySet().removeIf(key -> key.location.startsWith(prefix));
    }

    void keep(TableFolder folder, Entry known) {
        tables.put(new Key(known.snapshot.name(), folder.location()), known);
    }
}
