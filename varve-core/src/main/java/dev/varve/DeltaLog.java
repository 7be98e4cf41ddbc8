package dev.varve;

import static dev.varve.VarveException.translating;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.TimeTravel;
import dev.varve.lake.storage.Location;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.LogEntry;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableMetadata;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One table's versions and files, as of the first call. Get one from {@link Varve#log}. */
public final class DeltaLog {
    /**
     * A Parquet file.
     *
     * @param path below the table's folder, URI-encoded as the log has it
     * @param partition a null value is left out
     * @param statistics the protocol's JSON, or empty
     */
    public record File(String path, long size, Map<String, String> partition, String statistics) {}

    /** @param schemaString the columns as the protocol spells them */
    public record Version(
            long number,
            String id,
            String description,
            String schemaString,
            List<ColumnInfo> columns,
            List<String> partitionColumns,
            boolean hasChangeFeed,
            int readerVersion,
            List<File> files) {}

    /**
     * What one commit did. Files that it only packed anew are left out.
     *
     * @param changeFiles if there are any, readers of the change feed take these in place of the added and removed ones
     */
    public record Entry(
            long version,
            Instant timestamp,
            boolean changesMetadata,
            List<File> removed,
            List<File> added,
            List<File> changeFiles) {}

    /** Reads a file that is there until this returns. */
    public interface FileReader {
        void read(Path file) throws IOException;
    }

    private final Catalog catalog;
    private final TableName name;

    DeltaLog(Catalog catalog, TableName name) {
        this.catalog = catalog;
        this.name = name;
    }

    /** -1 if the table has not been written. */
    public long latestVersion() {
        return translating(() -> catalog.snapshot(name).version());
    }

    /** Returns the id that tells this table from a later one with the same name. */
    public String id() {
        return translating(() -> catalog.snapshot(name).id());
    }

    /** The version that was the latest at that time. */
    public long versionAt(Instant time) {
        return translating(() -> TimeTravel.versionAt(catalog, catalog.snapshot(name), time));
    }

    /** The commits, newest first, for as long as they meet the condition. Older ones are not read. */
    public List<HistoryEntry> historyWhile(Predicate<HistoryEntry> condition) {
        return translating(() -> catalog.folder(name)
                .history()
                .map(HistoryEntry::of)
                .takeWhile(condition)
                .toList());
    }

    /** The table at a version, whose files may be gone. */
    public Version version(long number) {
        TableSnapshot table = translating(() -> catalog.snapshot(name, number).asLogged());
        TableMetadata metadata = table.metadata();
        return new Version(
                number,
                table.id(),
                metadata.description(),
                table.schemaString(),
                ColumnInfo.of(table.schema(), table.metadata().comments()),
                metadata.partitionColumns(),
                metadata.hasChangeFeed(),
                table.readerVersion(),
                table.files().stream().map(DeltaLog::convert).toList());
    }

    /** It fails if vacuum or erase has removed the entry. */
    public Entry entry(long version) {
        LogEntry entry =
                translating(() -> catalog.folder(name).entry(version).orElseThrow(() -> catalog.gone(name, version)));
        return new Entry(
                version,
                entry.timestamp(),
                entry.metadata().isPresent(),
                files(entry, LogEntry.ActionType.REMOVE),
                files(entry, LogEntry.ActionType.ADD),
                files(entry, LogEntry.ActionType.CDC));
    }

    /** Returns the slices whose rows a later version than this has replaced, as far as the log goes back. */
    public Set<String> replacedSlices(long after) {
        return translating(() -> {
            Set<String> values = catalog.folder(name)
                    .history()
                    .takeWhile(entry -> entry.version() > after)
                    .flatMap(entry -> files(entry, LogEntry.ActionType.REMOVE).stream())
                    .flatMap(file -> Stream.ofNullable(file.partition.get(SystemColumns.SLICE)))
                    .collect(toSet());
            return catalog.state(name).slices().stream()
                    .filter(slice -> values.contains(slice.value().toString()))
                    .map(Slice::toString)
                    .collect(toSet());
        });
    }

    /** When a version was committed, or empty if its entry is gone. */
    public Optional<Instant> timestamp(long version) {
        return translating(() -> catalog.folder(name).entry(version).map(LogEntry::timestamp));
    }

    /** Fails, and says that the version is gone, if vacuum or erase has removed any of these files of it. */
    public void requirePresent(long version, List<File> files) {
        translating(() -> {
            TableFolder folder = catalog.folder(name);
            if (!files.stream().allMatch(file -> folder.hasFile(DataFile.key(file.path())))) {
                throw catalog.gone(name, version);
            }
            return version;
        });
    }

    /** Hands over one of the table's files. One in a bucket is fetched first. */
    public void read(String path, FileReader reader) throws IOException {
        try (Location.LocalCopy copy =
                translating(() -> locate(DataFile.key(path)).hold())) {
            reader.read(copy.path());
        }
    }

    private Location locate(String key) {
        if (List.of(key.split("/", -1)).contains("..")) {
            throw new UserError(Words.quote(key) + " lies outside the table " + name + ".");
        }
        return catalog.folder(name).locate(key);
    }

    private static List<File> files(LogEntry entry, LogEntry.ActionType type) {
        return entry.actions().stream()
                .filter(action -> action.type() == type && (action.changesRows() || type == LogEntry.ActionType.CDC))
                .map(action -> convert(action.file()))
                .toList();
    }

    private static File convert(DataFile file) {
        return new File(file.path(), file.size(), file.partition(), file.statistics());
    }
}
