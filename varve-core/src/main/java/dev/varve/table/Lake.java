package dev.varve.table;

import static java.util.Objects.requireNonNullElse;

import dev.varve.storage.Storage;
import dev.varve.table.kernel.KernelLog;
import dev.varve.table.kernel.Replay;
import dev.varve.value.Digest;
import dev.varve.value.Failure;
import dev.varve.value.Scan;
import dev.varve.value.TableName;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The tables of a lake, as one command sees them. A table is read once, and then follows the commits made here.
 * Safe for use by several threads, if each table has one writer.
 */
public final class Lake {
    private static final int CHECKPOINT_INTERVAL = 10;
    private static final String LOG = "/_delta_log";
    private static final Pattern COMMIT = Pattern.compile(".*/(\\d{20})\\.json");

    private record Version(TableName table, long number) {}

    private final Storage storage;
    private final KernelLog kernel;
    private final Consumer<String> warnings;
    private final Map<TableName, TableSnapshot> current = new ConcurrentHashMap<>();
    private final Map<Version, TableSnapshot> past = new ConcurrentHashMap<>();

    public Lake(Storage storage, Consumer<String> warnings) {
        this.storage = storage;
        this.kernel = new KernelLog(storage);
        this.warnings = warnings;
    }

    /** The one place that knows where a table lives. */
    private static String folder(TableName table) {
        return table.schema() + "/" + table.table();
    }

    public String location(TableName table) {
        return storage.location(folder(table));
    }

    public List<TableName> tables() {
        return storage.folders("").stream()
                .flatMap(schema -> storage.folders(schema).stream()
                        .flatMap(table -> TableName.tryParse(schema + "." + table).stream()))
                .filter(table -> storage.folders(folder(table)).contains(LOG.substring(1)))
                .sorted()
                .toList();
    }

    public TableSnapshot snapshot(TableName table) {
        TableSnapshot known = current.get(table);
        if (known != null) {
            return known;
        }
        TableSnapshot read = storage.folders(folder(table)).contains(LOG.substring(1))
                ? read(table, OptionalLong.empty())
                : TableSnapshot.absent(table);
        return requireNonNullElse(current.putIfAbsent(table, read), read);
    }

    public TableSnapshot snapshot(TableName table, long version) {
        TableSnapshot latest = snapshot(table);
        if (version == latest.version()) {
            return latest;
        }
        if (version > latest.version()) {
            throw new Failure("%s has no version %d. See varve history %s.".formatted(table, version, table));
        }
        return version < 0
                ? TableSnapshot.absent(table)
                : past.computeIfAbsent(new Version(table, version), key -> read(table, OptionalLong.of(version)));
    }

    /** Some files of a table, as an engine needs to know them. */
    public Scan scan(TableSnapshot table, Collection<DataFile> files) {
        return new Scan(
                table.schema(),
                table.definition().partitionColumns(),
                files.stream()
                        .map(file -> new Scan.File(
                                storage.readable(folder(table.name()) + "/" + file.key()), file.partition()))
                        .toList());
    }

    /** Newest first, as far back as the log goes. */
    public List<LogEntry> history(TableName table) {
        Deque<LogEntry> history = new ArrayDeque<>();
        for (Storage.Entry entry : storage.list(folder(table) + LOG, "")) {
            Matcher commit = COMMIT.matcher(entry.key());
            if (commit.matches()) {
                storage.read(entry.key())
                        .ifPresent(bytes -> history.addFirst(
                                LogEntry.read(Long.parseLong(commit.group(1)), entry.modified(), bytes)));
            }
        }
        return List.copyOf(history);
    }

    /**
     * Makes the commit's files durable, and then names them in one log entry.
     *
     * @throws CommitConflict if the table has moved on from the commit's base
     */
    public TableSnapshot commit(Commit commit) {
        TableName table = commit.base().name();
        commit.base().identity().protocol().checkWritable(table);
        TableSnapshot result = commit.result();
        Map<String, Path> files = new LinkedHashMap<>();
        commit.added().forEach((added, file) -> files.put(folder(table) + "/" + added.key(), file.path()));
        storage.moveIn(files);
        // Until the outcome is known, so is not the table's version.
        current.remove(table);
        if (!write(
                folder(table) + LOG + String.format(Locale.ROOT, "/%020d.json", result.version()),
                CommitFile.of(commit, result))) {
            files.keySet().forEach(storage::delete);
            throw new CommitConflict(table, result.version());
        }
        current.put(table, result);
        if (result.version() > 0 && result.version() % CHECKPOINT_INTERVAL == 0) {
            checkpoint(result);
        }
        return result;
    }

    /** A text that changes with each commit to the table. The log is not read. */
    public String fingerprint(TableName table) {
        return Digest.of(storage.list(folder(table) + LOG, "").toString());
    }

    public void drop(TableName table) {
        storage.deleteFolder(folder(table));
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
            kernel.checkpoint(folder(table.name()), table.version());
        } catch (Failure e) {
            warnings.accept("%s: version %d is committed, but has no checkpoint. %s"
                    .formatted(table.name(), table.version(), e.getMessage()));
        }
    }

    private TableSnapshot read(TableName table, OptionalLong version) {
        return kernel.replay(folder(table), version)
                .map(log -> {
                    Protocol protocol = new Protocol(log.readerVersion(), log.writerVersion(), log.writerFeatures());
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
                                            file.statistics())));
                    TableDefinition definition = new TableDefinition(
                            DeltaSchema.read(log.schema()),
                            log.partitionColumns(),
                            log.properties(),
                            log.description());
                    return new TableSnapshot(
                            table,
                            log.version(),
                            new TableSnapshot.Identity(log.id(), log.created(), protocol),
                            definition,
                            files,
                            log.domains(),
                            current.get(table));
                })
                .orElseGet(() -> TableSnapshot.absent(table));
    }
}
