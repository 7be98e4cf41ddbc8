package dev.varve.lake.table;

import static java.util.stream.Collectors.toMap;

import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.kernel.LogState;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Reads one table's log, and commits to it.
 *
 * @param isExternal whether it is someone else's table, whose receipts speak of another project and are left out
 */
public record DeltaTable(TableName name, TableFolder folder, SnapshotCache snapshots, boolean isExternal) {
    private static final int FEWEST_COMMITS = 10;
    private static final int MOST_COMMITS = 640;
    private static final int SIZE_PER_STEP = 32;

    /** The given version, or the latest. */
    public TableSnapshot read(OptionalLong version) {
        Optional<SnapshotCache.Entry> before = snapshots.find(name, folder);
        Optional<LogReader.HashedLog> found;
        try {
            found = folder.reader().read(version, before.map(SnapshotCache.Entry::log));
        } catch (Failure e) {
            throw version.isPresent() || isExternal ? e : TableDamage.ofLog(name, folder, e);
        }
        if (found.isEmpty()) {
            return TableSnapshot.absent(name);
        }
        LogReader.HashedLog read = found.get();
        if (before.isPresent()
                && before.get().log().entryHash().equals(read.entryHash())
                && before.get().snapshot().version() == read.log().version()) {
            return before.get().snapshot();
        }
        TableSnapshot snapshot = snapshot(
                name,
                isExternal ? read.log().withoutDomains() : read.log(),
                before.map(known -> known.snapshot().parsedReceipts()).orElse(read.cached()));
        snapshots.count(snapshot);
        if (version.isEmpty() && !read.entryHash().isEmpty()) {
            snapshots.keep(
                    folder,
                    new SnapshotCache.Entry(
                            new LogReader.HashedLog(read.log(), read.entryHash(), ParsedReceipts.NONE), snapshot));
        }
        return snapshot;
    }

    static TableSnapshot snapshot(TableName name, LogState log, ParsedReceipts previous) {
        Protocol protocol = Protocol.of(log);
        protocol.checkReadable(name);
        Map<String, DataFile> files = new LinkedHashMap<>();
        log.files().stream()
                .sorted(Comparator.comparing(LogState.File::path))
                .forEach(file -> files.put(file.path(), DataFile.of(file)));
        LogState.MetadataAction metadata = log.metadata();

        Optional<Scan.Physical> physical = protocol.readerVersion() > 1
                ? Optional.of(DeltaSchema.physical(
                        metadata.schema(), metadata.properties().getOrDefault("delta.columnMapping.mode", "none")))
                : Optional.empty();
        TableSnapshot.Identity identity = new TableSnapshot.Identity(
                metadata.id(), metadata.created(), protocol, physical, metadata.name(), metadata.schema());
        return new TableSnapshot(
                name, log.version(), identity, TableMetadata.of(metadata), files, log.domains(), previous);
    }

    /** Some files of a table, as an engine needs to know them. */
    public static Scan scan(TableFolder folder, TableSnapshot table, Collection<DataFile> files) {

        Scan.Physical physical = table.physical();
        List<String> partitionColumns = table.metadata().partitionColumns();
        Map<String, String> logical = partitionColumns.stream().collect(toMap(table::physicalName, name -> name));
        return new Scan(
                table.schema(),
                partitionColumns,
                files.stream()
                        .map(file -> new Scan.File(
                                folder.locate(file.key()),
                                file.size(),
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
    public TableSnapshot commit(Commit commit, Consumer<String> warnings) {
        commit.check();
        TableSnapshot result = commit.result();
        Set<String> files = commit.storeFilesIn(folder);
        if (!write(folder.entryKey(result.version()), CommitFile.of(commit, result))) {
            files.forEach(folder.storage()::delete);
            throw new CommitConflict(name, result.version());
        }
        boolean checkpoints = isDueACheckpoint(result);
        if (checkpoints || (result.version() > 0 && result.version() % FEWEST_COMMITS == 0)) {
            try {
                if (checkpoints) {
                    folder.kernel().checkpoint(result.version());
                }
                folder.reader().writeCache(result);
            } catch (Failure e) {
                warnings.accept("%s: version %s is committed, but has no checkpoint. %s"
                        .formatted(name, result.version(), e.getMessage()));
            }
        }
        return result;
    }

    /** A checkpoint repeats the whole table, so a larger table gets them further apart. All of them together then grow no faster than it does. */
    private static boolean isDueACheckpoint(TableSnapshot table) {
        int size = Math.max(table.filesByPath().size(), table.domains().size());
        int bySize = Math.min(MOST_COMMITS, FEWEST_COMMITS * Integer.highestOneBit(Math.max(1, size / SIZE_PER_STEP)));
        int interval = table.metadata()
                .checkpointInterval()
                .orElse(table.version() <= FEWEST_COMMITS ? FEWEST_COMMITS : bySize);
        return table.version() > 0 && table.version() % interval == 0;
    }

    /**
     * Writes a log entry, and returns whether it is ours. If the outcome is unknown, it is read back: each entry has its own transaction id,
     * so equal bytes prove it.
     */
    private boolean write(String key, byte[] entry) {
        Storage.Outcome outcome = folder.storage().putIfAbsent(key, entry);
        if (outcome != Storage.Outcome.UNKNOWN) {
            return outcome == Storage.Outcome.WRITTEN;
        }
        return Arrays.equals(
                entry,
                folder.storage()
                        .read(key)
                        .orElseThrow(() -> new Failure(
                                "Cannot tell whether " + folder.storage().location(key)
                                        + " was written. The table is whole either way; run the command again.")));
    }
}
