package dev.varve.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.varve.error.Failure;
import dev.varve.parquet.Scan;
import dev.varve.schema.TableName;
import dev.varve.storage.Storage;
import dev.varve.table.Commit;
import dev.varve.table.DataFile;
import dev.varve.table.DeltaTable;
import dev.varve.table.SnapshotCache;
import dev.varve.table.TableDamage;
import dev.varve.table.TableFolder;
import dev.varve.table.TableSnapshot;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * Which tables there are, and where each lives, as one command sees them. A table is read once, and then follows the commits made here.
 * Safe for use by several threads, if each table has one writer.
 */
public final class Catalog {
    private record Version(TableName table, long number) {}

    private final Storage storage;
    private final Map<TableName, Storage> externalTables;
    private final SnapshotCache snapshots;
    private final Consumer<String> warnings;
    private final Map<TableName, TableSnapshot> current = new ConcurrentHashMap<>();
    private final Map<Version, TableSnapshot> past = new ConcurrentHashMap<>();

    /** @param externalTables other people's tables, each at the root of its storage. They are only read */
    public Catalog(
            Storage storage,
            Map<TableName, Storage> externalTables,
            SnapshotCache snapshots,
            Consumer<String> warnings) {
        this.snapshots = snapshots;
        this.storage = storage;
        this.externalTables = externalTables;
        this.warnings = warnings;
    }

    /** The one place that knows where a table lives. */
    public TableFolder folder(TableName table) {
        Storage mount = externalTables.get(table);
        return mount == null
                ? new TableFolder(storage, table.schema() + "/" + table.table())
                : new TableFolder(mount, ".");
    }

    /** Every folder in which a table could be, or could have been about to be. */
    public List<TableName> folders() {
        return storage.folders("").stream()
                .flatMap(schema -> storage.folders(schema).stream()
                        .flatMap(table -> TableName.tryParse(schema + "." + table)
                                .filter(name -> name.schema().equals(schema)
                                        && name.table().equals(table))
                                .stream()))
                .filter(table -> !externalTables.containsKey(table))
                .sorted()
                .toList();
    }

    /** The lake's own tables. */
    public List<TableName> tables() {
        return folders().stream().filter(table -> folder(table).hasLog()).toList();
    }

    public TableSnapshot snapshot(TableName table) {
        TableSnapshot seen = current.get(table);
        if (seen != null) {
            return seen;
        }
        TableSnapshot read =
                folder(table).hasLog() ? table(table).read(OptionalLong.empty()) : TableSnapshot.absent(table);
        return requireNonNullElse(current.putIfAbsent(table, read), read);
    }

    public TableSnapshot snapshot(TableName table, long version) {
        TableSnapshot latest = snapshot(table);
        if (version == latest.version()) {
            return latest;
        }
        if (version > latest.version()) {
            throw new Failure("%s has no version %s. See varve history %s.".formatted(table, version, table));
        }
        if (version < 0) {
            return TableSnapshot.absent(table);
        }
        try {
            return past.computeIfAbsent(
                    new Version(table, version), key -> table(table).read(OptionalLong.of(version)));
        } catch (Failure e) {
            throw LongStream.rangeClosed(0, version).allMatch(folder(table).versions()::contains)
                    ? e
                    : gone(table, version);
        }
    }

    /** A version whose rows can still be read. */
    public TableSnapshot readable(TableName table, long version) {
        TableSnapshot snapshot = snapshot(table, version);
        if (version != snapshot(table).version() && !snapshot.files().stream().allMatch(folder(table)::has)) {
            throw gone(table, version);
        }
        return snapshot;
    }

    /** The files of the table's latest version that are missing or have the wrong size, if any are. */
    public Optional<TableDamage> damage(TableName table) {
        return TableDamage.find(folder(table), snapshot(table));
    }

    private DeltaTable table(TableName name) {
        return new DeltaTable(name, folder(name), snapshots, externalTables.containsKey(name));
    }

    /** Some files of a table, as an engine needs to know them. */
    public Scan scan(TableSnapshot table, Collection<DataFile> files) {
        return table(table.name()).scan(table, files);
    }

    public static Failure gone(TableName table, long version) {
        return new Failure(
                "Version %s of %s is gone: vacuum or erase has removed it. Choose a later one; a tag protects a version from vacuum."
                        .formatted(version, table));
    }

    TableSnapshot commit(Commit commit) {
        TableName table = commit.base().name();
        // If the commit fails halfway, the table's version is not known, so the next look must read it again.
        current.remove(table);
        TableSnapshot result = table(table).commit(commit, warnings);
        current.put(table, result);
        return result;
    }

    void drop(TableName table) {
        storage.deleteFolder(table.schema() + "/" + table.table());
        current.remove(table);
    }
}
