package dev.varve.command.upkeep;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.LogEntry;
import dev.varve.lake.table.RetainedVersions;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableMetadata;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.table.Tags;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.shared.schema.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Deletes what no retained version, tag or pin needs.  */
public final class Vacuum {
    /** Readers and other tools' writers may still be using younger files. */
    public static final Duration SAFE = Duration.ofDays(7);

    private static final Duration LOG = Duration.ofDays(30);

    /** @param files paths below the table's folder */
    public record Result(TableName table, List<String> files, long bytes, int logFiles) {}

    /** What would go from one table. */
    public record Sweep(
            TableFolder folder,
            TableName table,
            List<Storage.Entry> files,
            List<Storage.Entry> log,
            Set<Long> retained) {
        public Result result() {
            return new Result(
                    table,
                    files.stream().map(Storage.Entry::key).toList(),
                    files.stream().mapToLong(Storage.Entry::size).sum(),
                    log.size());
        }

        public void carryOut() {
            retained.forEach(new RetainedVersions(table, folder)::delete);
            folder.delete(files);
            folder.deleteLog(log);
        }
    }

    private final Storage storage;
    private final Catalog catalog;
    private final Instant now;
    private final Map<TableName, Set<Long>> held = new HashMap<>();

    /** Notes the versions that tags and pins hold, and the pins of tagged versions. */
    public Vacuum(Workspace workspace) {
        this.storage = workspace.storage();
        this.catalog = workspace.catalog();
        this.now = workspace.now();
        List<Tags.Tag> all = workspace.tags().all();
        for (TableName name : catalog.tables()) {
            TableSnapshot table = catalog.snapshot(name);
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

    /** Returns a protected version, unless an erase has removed it. Any other error in reading it must stop the vacuum. */
    private Optional<TableSnapshot> surviving(TableName table, long version) {
        boolean there = version == catalog.snapshot(table).version()
                || catalog.folder(table).versions().contains(version);
        return there ? Optional.of(catalog.snapshot(table, version)) : Optional.empty();
    }

    /** @param retain by default the table's own setting, or else a week */
    public Sweep sweep(TableName name, Optional<Duration> retain) {
        TableSnapshot table = catalog.snapshot(name);
        table.checkWritable();
        TableFolder folder = catalog.folder(name);
        Instant cutoff = now.minus(retain.or(() -> table.metadata()
                        .duration(name, TableMetadata.FILE_RETENTION)
                        .filter(own -> own.compareTo(SAFE) > 0))
                .orElse(SAFE));
        Instant logCutoff = Collections.min(List.of(
                cutoff,
                now.minus(table.metadata()
                        .duration(name, TableMetadata.LOG_RETENTION)
                        .orElse(LOG))));
        Set<Long> versions = held.getOrDefault(name, Set.of());
        RetainedVersions retained = new RetainedVersions(name, folder);
        Map<Boolean, List<Long>> byStaying = retained.all().entrySet().stream()
                .collect(Collectors.partitioningBy(
                        version -> versions.contains(version.getKey())
                                || version.getValue().isAfter(cutoff),
                        Collectors.mapping(Map.Entry::getKey, Collectors.toList())));
        Stream<DataFile> recent = folder.history()
                .takeWhile(entry -> age(entry).isAfter(cutoff))
                .flatMap(entry -> entry.actions().stream())
                .map(LogEntry.FileAction::file);
        Set<String> needed = Stream.of(
                        table.files().stream(),
                        recent,
                        filesOf(retained, byStaying.getOrDefault(true, List.of())),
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
                        && !"false".equals(table.metadata().properties().get("delta.enableExpiredLogCleanup")))
                .map(LogEntry::version)
                .findFirst();
        return new Sweep(
                folder,
                name,
                files,
                oldest.map(version -> folder.spareLog(version, versions)).orElse(List.of()),
                Set.copyOf(byStaying.getOrDefault(false, List.of())));
    }

    private static Stream<DataFile> filesOf(RetainedVersions retained, Collection<Long> versions) {
        return versions.stream()
                .flatMap(version -> retained.read(version).stream())
                .flatMap(version -> version.files().stream());
    }

    /** Deletes the dropped tables that no tag names, and what a cluster wrote for readers that crashed long ago. */
    public void clearLeftovers() {
        catalog.production().dropped().sweep();
        storage.walk(Storage.READERS_SCRATCH).stream()
                .filter(file -> file.modified().isBefore(now.minus(SAFE)))
                .forEach(file -> storage.delete(file.key()));
    }

    /** Returns the time of a commit. Delta goes by the file's time, which copying resets, so the earlier of that and the entry's own time is used. */
    private static Instant age(LogEntry entry) {
        return Collections.min(List.of(entry.timestamp(), entry.written()));
    }

    /** Leaves nothing of a table but its present rows: no older file, change, log entry or statistic, tagged or not. Of its {@link RetainedVersions}, only these stay. */
    public static void purge(WriteSession writer, TableName name, Set<Long> staying) {
        Catalog catalog = writer.catalog();
        TableSnapshot table = writer.commit(writer.begin(catalog.snapshot(name), "ERASE"));
        TableFolder folder = catalog.folder(name);
        folder.writeCleanCheckpoint(table, writer.scratch());
        folder.deleteLog(folder.spareLog(table.version(), Set.of()));
        RetainedVersions retained = new RetainedVersions(name, folder);
        retained.all().keySet().stream()
                .filter(version -> !staying.contains(version))
                .forEach(retained::delete);
        catalog.production().forgetPast();
        Set<String> needed = Stream.concat(table.files().stream(), filesOf(retained, staying))
                .map(DataFile::key)
                .collect(toSet());
        folder.delete(folder.dataFiles().stream()
                .filter(file -> !needed.contains(file.key()))
                .toList());
    }
}
