package dev.varve.table;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.varve.storage.Storage;
import dev.varve.table.kernel.Replay;
import dev.varve.value.Failure;
import dev.varve.value.Location;
import dev.varve.value.Scan;
import dev.varve.value.TableName;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a lake, as one command sees them. A table is read once, and then follows the commits made here.
 * Safe for use by several threads, if each table has one writer.
 */
public final class Lake {
    private record Version(TableName table, long number) {}

    private final Storage storage;
    private final Map<TableName, Storage> mounts;
    private final KnownTables known;
    private final Consumer<String> warnings;
    private final Map<TableName, TableSnapshot> current = new ConcurrentHashMap<>();
    private final Map<Version, TableSnapshot> past = new ConcurrentHashMap<>();

    /** @param mounts other people's tables, each at the root of its storage. They are only read */
    public Lake(Storage storage, Map<TableName, Storage> mounts, KnownTables known, Consumer<String> warnings) {
        this.known = known;
        this.storage = storage;
        this.mounts = mounts;
        this.warnings = warnings;
    }

    /** The one place that knows where a table lives. */
    public TableFolder folder(TableName table) {
        Storage mount = mounts.get(table);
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
                .filter(table -> !mounts.containsKey(table))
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
        TableSnapshot read = folder(table).hasLog() ? read(table, OptionalLong.empty()) : TableSnapshot.absent(table);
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
            return past.computeIfAbsent(new Version(table, version), key -> read(table, OptionalLong.of(version)));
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

    public static Failure gone(TableName table, long version) {
        return new Failure(
                "Version %s of %s is gone: vacuum or erase has removed it. Choose a later one; a tag protects a version from vacuum."
                        .formatted(version, table));
    }

    /** Some files of a table, as an engine needs to know them. */
    public Scan scan(TableSnapshot table, Collection<DataFile> files) {
        TableFolder folder = folder(table.name());
        Scan.Physical physical = table.physical();
        List<String> partitionColumns = table.definition().partitionColumns();
        Map<String, String> logical = partitionColumns.stream()
                .collect(toMap(
                        name -> physical.schema()
                                .columns()
                                .get(table.schema().names().indexOf(name))
                                .name(),
                        name -> name));
        return new Scan(
                table.schema(),
                partitionColumns,
                files.stream()
                        .map(file -> new Scan.File(
                                folder.locate(file.key()),
                                file.partition().entrySet().stream()
                                        .collect(toMap(
                                                value -> logical.getOrDefault(value.getKey(), value.getKey()),
                                                Map.Entry::getValue)),
                                file.deletions()
                                        .map(deletions -> deletions.rows().get())
                                        .orElse(List.of()),
                                !DataFile.isOurs(file.path())))
                        .toList(),
                physical);
    }

    /**
     * Makes the commit's files durable, and then names them in one log entry.
     *
     * @throws CommitConflict if the table has moved on from the commit's base
     */
    public TableSnapshot commit(Commit commit) {
        TableName table = commit.base().name();
        commit.check();
        TableFolder folder = folder(table);
        TableSnapshot result = commit.result();
        Map<String, Location> files = new LinkedHashMap<>();
        commit.written().forEach((added, file) -> files.put(folder.key(added.key()), file.location()));
        storage.moveIn(files);
        // Until the outcome is known, so is not the table's version.
        current.remove(table);
        if (!write(folder.entryKey(result.version()), CommitFile.of(commit, result))) {
            files.keySet().forEach(storage::delete);
            throw new CommitConflict(table, result.version());
        }
        current.put(table, result);
        if (result.version() > 0 && result.version() % result.definition().checkpointInterval() == 0) {
            checkpoint(result);
        }
        return result;
    }

    public void drop(TableName table) {
        storage.deleteFolder(table.schema() + "/" + table.table());
        current.remove(table);
    }

    /** Whether the entry in the log is ours. Each has a transaction id of its own, so equal bytes prove it. */
    private boolean write(String key, byte[] entry) {
        Storage.Outcome outcome = storage.putIfAbsent(key, entry);
        if (outcome != Storage.Outcome.UNKNOWN) {
            return outcome == Storage.Outcome.WRITTEN;
        }
        return Arrays.equals(
                entry,
                storage.read(key)
                        .orElseThrow(() -> new Failure("Cannot tell whether " + storage.location(key)
                                + " was written. The table is whole either way; run the command again.")));
    }

    private void checkpoint(TableSnapshot table) {
        try {
            folder(table.name()).kernel().checkpoint(table.version());
            folder(table.name()).reader().writeCache(table);
        } catch (Failure e) {
            warnings.accept("%s: version %s is committed, but has no checkpoint. %s"
                    .formatted(table.name(), table.version(), e.getMessage()));
        }
    }

    private TableSnapshot read(TableName table, OptionalLong version) {
        TableFolder folder = folder(table);
        Optional<KnownTables.Known> before = known.find(table, folder);
        Optional<LogReader.Sealed> log;
        try {
            log = folder.reader().read(version, before.map(KnownTables.Known::log));
        } catch (Failure e) {
            throw version.isPresent() || mounts.containsKey(table) ? e : Damage.ofLog(table, folder, e);
        }
        return log.map(read -> {
                    if (before.filter(same -> same.log().seal().equals(read.seal())
                                    && same.snapshot().version() == read.log().version())
                            .isPresent()) {
                        return before.get().snapshot();
                    }
                    TableSnapshot snapshot = snapshot(
                            table,
                            read.log(),
                            before.map(KnownTables.Known::snapshot).orElse(null));
                    if (version.isEmpty() && !read.seal().isEmpty()) {
                        known.keep(folder, new KnownTables.Known(read, snapshot));
                    }
                    return snapshot;
                })
                .orElseGet(() -> TableSnapshot.absent(table));
    }

    private TableSnapshot snapshot(TableName table, Replay log, @Nullable TableSnapshot previous) {
        Protocol protocol = Protocol.of(log);
        protocol.checkReadable(table);
        Map<String, DataFile> files = new LinkedHashMap<>();
        log.files().stream()
                .sorted(Comparator.comparing(Replay.File::path))
                .forEach(file -> files.put(
                        file.path(),
                        new DataFile(
                                file.path(),
                                file.partition(),
                                file.size(),
                                file.modified(),
                                file.statistics(),
                                file.tags(),
                                file.deletions())));
        TableDefinition definition = new TableDefinition(
                DeltaSchema.read(log.schema()), log.partitionColumns(), log.properties(), log.description());
        Optional<Scan.Physical> physical = Optional.of(DeltaSchema.physical(
                        log.schema(), log.properties().getOrDefault("delta.columnMapping.mode", "none")))
                .filter(mapped -> protocol.readerVersion() > 1);
        // Another lake's receipts speak of another project.
        return new TableSnapshot(
                table,
                log.version(),
                new TableSnapshot.Identity(log.id(), log.created(), protocol, physical, log.name(), log.schema()),
                definition,
                files,
                mounts.containsKey(table) ? Map.of() : log.domains(),
                previous);
    }
}
