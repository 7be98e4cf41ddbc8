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
    private final LongAdder receiptsRead = new LongAdder();

    /** Returns how many receipts had to be parsed, because no cache had them. */
    public long receiptsParsed() {
        return receiptsParsed.sum();
    }

    /** Returns how many receipts the tables had that were read, from their logs or from any cache. */
    public long receiptsRead() {
        return receiptsRead.sum();
    }

    void count(TableSnapshot table) {
        receiptsParsed.add(table.receiptsParsed());
        receiptsRead.add(table.state().receipts().size());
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
