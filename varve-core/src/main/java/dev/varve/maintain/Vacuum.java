package dev.varve.maintain;

import static java.util.stream.Collectors.toSet;

import dev.varve.storage.Storage;
import dev.varve.table.Commit;
import dev.varve.table.DataFile;
import dev.varve.table.Lake;
import dev.varve.table.LogEntry;
import dev.varve.table.TableDefinition;
import dev.varve.table.TableFolder;
import dev.varve.table.TableSnapshot;
import dev.varve.table.Tags;
import dev.varve.value.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Deletes what no retained version, tag or pin needs. Only for the lake's writer. */
public final class Vacuum {
    /** Readers and other tools' writers may still be using younger files. */
    public static final Duration SAFE = Duration.ofDays(7);

    private static final Duration LOG = Duration.ofDays(30);

    /** @param files paths below the table's folder */
    public record Result(TableName table, List<String> files, long bytes, int logFiles) {}

    /** What would go from one table. */
    public record Sweep(TableFolder folder, TableName table, List<Storage.Entry> files, List<Storage.Entry> log) {
        public Result result() {
            return new Result(
                    table,
                    files.stream().map(Storage.Entry::key).toList(),
                    files.stream().mapToLong(Storage.Entry::size).sum(),
                    log.size());
        }

        public void carryOut() {
            folder.delete(files);
            folder.deleteLog(log);
        }
    }

    private final Lake lake;
    private final Instant now;
    private final Map<TableName, Set<Long>> held = new HashMap<>();

    /** Notes the versions that tags and pins hold, and the pins of tagged versions. */
    public Vacuum(Lake lake, Tags tags, Instant now) {
        this.lake = lake;
        this.now = now;
        List<Tags.Tag> all = tags.all();
        for (TableName name : lake.tables()) {
            TableSnapshot table = lake.snapshot(name);
            all.forEach(tag -> tag.versionOf(table).ifPresent(version -> hold(name, version)));
            Stream.concat(
                            Stream.of(table),
                            all.stream()
                                    .flatMap(tag -> tag.versionOf(table).stream())
                                    .distinct()
                                    .flatMap(version -> surviving(name, version).stream()))
                    .flatMap(version -> version.state().receipts().values().stream())
                    .flatMap(receipt -> receipt.inputs().stream())
                    .filter(stamp -> stamp.pin().isPresent())
                    .forEach(stamp -> hold(stamp.table(), stamp.tableVersion()));
        }
    }

    private void hold(TableName table, long version) {
        held.computeIfAbsent(table, key -> new TreeSet<>()).add(version);
    }

    /** An erase may have removed a held version. Any other trouble in reading one must stop the vacuum. */
    private Optional<TableSnapshot> surviving(TableName table, long version) {
        boolean there = version == lake.snapshot(table).version()
                || lake.folder(table).versions().contains(version);
        return there ? Optional.of(lake.snapshot(table, version)) : Optional.empty();
    }

    /** @param retain by default the table's own setting, or else a week */
    public Sweep sweep(TableName name, Optional<Duration> retain) {
        TableSnapshot table = lake.snapshot(name);
        table.checkWritable();
        TableFolder folder = lake.folder(name);
        Instant cutoff = now.minus(retain.or(() -> table.definition()
                        .duration(TableDefinition.FILE_RETENTION)
                        .filter(own -> own.compareTo(SAFE) > 0))
                .orElse(SAFE));
        Instant logCutoff = Collections.min(List.of(
                cutoff,
                now.minus(table.definition()
                        .duration(TableDefinition.LOG_RETENTION)
                        .orElse(LOG))));
        Set<Long> versions = held.getOrDefault(name, Set.of());
        Stream<DataFile> recent = folder.history()
                .takeWhile(entry -> age(entry).isAfter(cutoff))
                .flatMap(entry -> entry.actions().stream())
                .map(LogEntry.FileAction::file);
        Set<String> needed = Stream.of(
                        table.files().stream(),
                        recent,
                        versions.stream()
                                .flatMap(version -> surviving(name, version).stream())
                                .flatMap(version -> version.files().stream()))
                .flatMap(files -> files)
                .map(DataFile::key)
                .collect(toSet());
        // Without a log, only a name of ours shows that a crashed run left the file.
        List<Storage.Entry> files = folder.dataFiles().stream()
                .filter(file -> !needed.contains(file.key())
                        && !file.modified().isAfter(cutoff)
                        && (table.exists() || DataFile.isOurs(file.key())))
                .toList();
        Optional<Long> oldest = folder.history()
                .filter(entry -> !age(entry).isAfter(logCutoff)
                        && !"false".equals(table.definition().properties().get("delta.enableExpiredLogCleanup")))
                .map(LogEntry::version)
                .findFirst();
        return new Sweep(
                folder,
                name,
                files,
                oldest.map(version -> folder.spareLog(version, versions)).orElse(List.of()));
    }

    /** Deletes what a cluster wrote for readers that crashed long ago. */
    public void clearReadersScratch(Storage storage) {
        storage.walk(Storage.READERS_SCRATCH).stream()
                .filter(file -> file.modified().isBefore(now.minus(SAFE)))
                .forEach(file -> storage.delete(file.key()));
    }

    /** Delta dates a commit by its file, which a copy makes younger than its own word. */
    private static Instant age(LogEntry entry) {
        return Collections.min(List.of(entry.timestamp(), entry.written()));
    }

    /** Leaves nothing of a table but its present rows: no older file, change, log entry or statistic, tagged or not. */
    public static void purge(Workbench bench, TableName name) {
        TableSnapshot table = bench.lake().commit(new Commit(bench.lake().snapshot(name), "ERASE"));
        TableFolder folder = bench.lake().folder(name);
        folder.writeCleanCheckpoint(table, bench.scratch());
        folder.deleteLog(folder.spareLog(table.version(), Set.of()));
        Set<String> needed = table.files().stream().map(DataFile::key).collect(toSet());
        folder.delete(folder.dataFiles().stream()
                .filter(file -> !needed.contains(file.key()))
                .toList());
    }
}
