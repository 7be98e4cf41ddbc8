package dev.varve.table;

import dev.varve.value.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The tables as a process last read them, so that its next command reads only the commits since. Safe for use by several threads. */
public final class KnownTables {
    private record Key(TableName table, String location) {}

    record Known(LogReader.Sealed log, TableSnapshot snapshot) {}

    private final Map<Key, Known> tables = new ConcurrentHashMap<>();

    Optional<Known> find(TableName table, TableFolder folder) {
        return Optional.ofNullable(tables.get(new Key(table, folder.location())));
    }

    void keep(TableFolder folder, Known known) {
        tables.put(new Key(known.snapshot.name(), folder.location()), known);
    }
}
