package dev.varve.lake.table;

import dev.varve.lake.parquet.ParquetFile;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Location;
import dev.varve.shared.error.Failure;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;

/** The changes that will become a table's next version, all at once or not at all. */
public final class Commit {
    private final TableSnapshot base;
    private final String operation;
    private final Instant time;
    private final Map<String, String> parameters = new LinkedHashMap<>();
    private final Map<String, String> metrics = new LinkedHashMap<>();
    private final Map<DataFile, ParquetFile> written = new LinkedHashMap<>();
    private final Set<DataFile> added = new LinkedHashSet<>();
    private final Set<DataFile> removed = new LinkedHashSet<>();
    private final Set<DataFile> changes = new LinkedHashSet<>();
    private final BookkeepingUpdate bookkeeping;
    private final long version;
    private final String folder;
    private TableMetadata metadata;
    private boolean changesRows = true;
    private Instant run;

    /** @param operation what the table's history will call this commit */
    public Commit(TableSnapshot base, String operation, Instant time) {
        this(base, operation, time, base.version() + 1, "");
    }

    /** @param folder in which the new files lie, below the table's */
    public Commit(TableSnapshot base, String operation, Instant time, long version, String folder) {
        this.version = version;
        this.folder = folder;
        this.time = time;
        this.run = time;
        this.base = base;
        this.operation = operation;
        this.metadata = base.metadata();
        this.bookkeeping = new BookkeepingUpdate(base, version);
    }

    public BookkeepingUpdate bookkeeping() {
        return bookkeeping;
    }

    public Commit bookkeeping(Consumer<BookkeepingUpdate> change) {
        change.accept(bookkeeping);
        return this;
    }

    /** @param began when the command that makes this commit took the lock */
    public Commit inRun(Instant began) {
        run = began;
        return this;
    }

    Instant run() {
        return run;
    }

    public Commit parameter(String name, String value) {
        parameters.put(name, value);
        return this;
    }

    public Commit metric(String name, long value) {
        metrics.put(name, String.valueOf(value));
        return this;
    }

    public Commit define(TableMetadata next) {
        metadata = next;
        return this;
    }

    public Commit add(ParquetOutput rows, Partition partition) {
        rows.files().stream()
                .filter(file -> file.rows() > 0)
                .forEach(file -> add(DataFile.of(file, folder, partition, time), file));
        return this;
    }

    private Commit add(DataFile named, ParquetFile file) {
        written.put(named, file);
        added.add(named);
        return this;
    }

    public Commit remove(Collection<DataFile> files) {
        removed.addAll(files);
        return this;
    }

    /** Adds rows of the change feed. Once there is such a file, even an empty one, readers of the feed take only these. */
    public Commit addChanges(ParquetOutput rows, Partition partition) {
        for (ParquetFile file : rows.files()) {
            DataFile named = DataFile.of(file, "_change_data/", partition, time);
            written.put(named, file);
            changes.add(named);
        }
        return this;
    }

    /**
     * Moves the same rows into other files of their partition. The new files take over the old files' {@link DataFile#weight}, so no reader
     * becomes stale.
     */
    public Commit repack(List<DataFile> old, List<ParquetFile> packed, Map<String, String> tags) {
        changesRows = false;
        long rest = old.stream().mapToLong(DataFile::weight).sum();
        for (int i = 0; i < packed.size(); i++) {
            DataFile named = DataFile.of(
                    packed.get(i),
                    folder,
                    new Partition(metadata.partitionColumns(), old.get(0).partition()),
                    time);
            long weight = i == packed.size() - 1 ? rest : named.weight();
            rest -= weight;
            Map<String, String> all = new TreeMap<>(tags);
            all.put(DataFile.WEIGHT, String.valueOf(weight));
            add(named.tagged(all), packed.get(i));
        }
        return remove(old);
    }

    /** Makes the table what it was in an older version, receipts included. */
    public Commit restore(TableSnapshot older) {
        base.files().stream()
                .filter(file -> !older.filesByPath().containsKey(file.path()))
                .forEach(removed::add);
        older.files().stream()
                .filter(file -> !base.filesByPath().containsKey(file.path()))
                .forEach(added::add);
        bookkeeping.restore(older);
        return define(older.metadata());
    }

    /** Returns whether committing would change nothing. */
    public boolean isEmpty() {
        return added.isEmpty()
                && removed.isEmpty()
                && metadata.equals(base.metadata())
                && bookkeeping.domains().equals(base.bookkeeping());
    }

    public TableSnapshot base() {
        return base;
    }

    public TableMetadata metadata() {
        return metadata;
    }

    public Set<DataFile> removed() {
        return Collections.unmodifiableSet(removed);
    }

    /** The rows that were written for this commit, where they lie until it is made. */
    public Scan newRows() {
        return new Scan(
                metadata.schema(),
                metadata.partitionColumns(),
                written.entrySet().stream()
                        .filter(file -> added.contains(file.getKey()))
                        .map(file ->
                                new Scan.File(file.getValue(), file.getKey().partition()))
                        .toList());
    }

    public void check() {
        base.checkWritable();
        if (base.metadata().isAppendOnly() && changesRows && !removed.isEmpty()) {
            throw new Failure("%s is append-only. To change its rows, first set its property %s to false."
                    .formatted(base.name(), TableMetadata.APPEND_ONLY));
        }
    }

    String operation() {
        return operation;
    }

    Instant time() {
        return time;
    }

    boolean changesRows() {
        return changesRows;
    }

    Map<String, String> parameters() {
        return parameters;
    }

    Map<String, String> metrics() {
        return metrics;
    }

    /** Makes the new files durable in a table's folder, and returns their keys in its storage. A file that lies there already stays. */
    public Set<String> storeFilesIn(TableFolder table) {
        Map<String, Location> files = new LinkedHashMap<>();
        written.forEach((named, file) -> {
            if (!file.logged().map(ParquetFile.Logged::path).equals(Optional.of(named.path()))) {
                files.put(table.key(named.key()), file.location());
            }
        });
        table.storage().moveIn(files);
        return files.keySet();
    }

    Set<DataFile> added() {
        return added;
    }

    Set<DataFile> changes() {
        return changes;
    }

    /** The table as it will be. */
    public TableSnapshot result() {
        Map<String, String> logged = new LinkedHashMap<>(bookkeeping.domains());
        TableMetadata noted = LoadNotes.move(logged, metadata);
        TableSnapshot.Identity before = base.identity();
        TableSnapshot.Identity identity = new TableSnapshot.Identity(
                base.exists() ? before.id() : UUID.randomUUID().toString(),
                base.exists() ? before.created() : time.toEpochMilli(),
                before.protocol().allowing(metadata, logged.keySet()),
                Optional.empty(),
                before.name(),
                base.exists()
                                && metadata.schema().equals(base.schema())
                                && metadata.comments().equals(base.metadata().comments())
                        ? before.schemaString()
                        : DeltaSchema.write(metadata, before.schemaString()));
        Map<String, DataFile> files = new LinkedHashMap<>(base.filesByPath());
        removed.forEach(file -> files.remove(file.path()));
        added.forEach(file -> files.put(file.path(), file));
        return new TableSnapshot(base.name(), version, identity, noted, files, logged, base.parsedReceipts());
    }
}
