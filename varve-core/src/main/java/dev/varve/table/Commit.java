package dev.varve.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.error.Failure;
import dev.varve.parquet.ParquetFile;
import dev.varve.parquet.ParquetOutput;
import dev.varve.parquet.Scan;
import dev.varve.receipt.AppliedSettings;
import dev.varve.receipt.ColumnIds;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.Recipe;
import dev.varve.receipt.TableState;
import dev.varve.schema.SettledColumn;
import dev.varve.schema.TableName;
import dev.varve.text.Digest;
import dev.varve.text.Json;
import dev.varve.time.Slice;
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
import java.util.stream.Stream;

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
    private final Map<String, String> domains;
    private final long version;
    private final String folder;
    private TableMetadata metadata;
    private boolean changesRows = true;

    /** @param operation what the table's history will call this commit */
    public Commit(TableSnapshot base, String operation, Instant time) {
        this(base, operation, time, base.version() + 1, "");
    }

    /** @param folder in which the new files lie */
    Commit(TableSnapshot base, String operation, Instant time, long version, String folder) {
        this.version = version;
        this.folder = folder;
        this.time = time;
        this.base = base;
        this.operation = operation;
        this.metadata = base.metadata();
        this.domains = new LinkedHashMap<>(base.bookkeeping());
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

    /** Makes the table what it was in an older version, receipts included. Erasures stay in force. */
    public Commit restore(TableSnapshot older) {
        base.files().stream()
                .filter(file -> !older.filesByPath().containsKey(file.path()))
                .forEach(removed::add);
        older.files().stream()
                .filter(file -> !base.filesByPath().containsKey(file.path()))
                .forEach(added::add);
        domains.keySet().retainAll(List.of(DomainMetadata.ERASURES, DomainMetadata.ANCESTORS, DomainMetadata.RENAMES));
        older.bookkeeping().forEach(domains::putIfAbsent);
        return define(older.metadata());
    }

    public Commit put(Receipt receipt) {
        ReceiptPages.put(domains, receipt.committedAt(version()));
        return this;
    }

    public Commit removeReceipt(Slice slice) {
        ReceiptPages.remove(domains, slice);
        return this;
    }

    /** A recipe that is stored already keeps its text. */
    public Commit addRecipe(Recipe recipe) {
        Recipe stored = base.state().recipes().getOrDefault(recipe.hash(), recipe);
        domains.put(
                DomainMetadata.RECIPE + recipe.hash(),
                DomainMetadata.write(new Recipe(recipe.hash(), stored.parts(), recipe.details())));
        return this;
    }

    /** Leaves the table with just the recipes of these hashes. */
    public Commit keepRecipes(Set<String> hashes) {
        domains.keySet()
                .removeIf(domain -> domain.startsWith(DomainMetadata.RECIPE)
                        && !hashes.contains(domain.substring(DomainMetadata.RECIPE.length())));
        return this;
    }

    public Commit settleColumns(List<SettledColumn> settled) {
        domains.put(
                DomainMetadata.COLUMNS,
                DomainMetadata.envelope()
                        .set("settled", SettledColumnsJson.write(settled))
                        .toString());
        return this;
    }

    /** Adds to the tables that any version of this one was built from. */
    public Commit descendFrom(Collection<TableName> tables) {
        if (!tables.isEmpty()) {
            domains.put(
                    DomainMetadata.ANCESTORS,
                    DomainMetadata.ancestors(Stream.concat(base.ancestors().stream(), tables.stream())));
        }
        return this;
    }

    /** Says how far a feed has been read. */
    public Commit advance(JsonNode position) {
        domains.put(
                DomainMetadata.POSITION,
                DomainMetadata.envelope().set("position", position).toString());
        return this;
    }

    public Commit recordErasures(JsonNode erasures) {
        domains.put(
                DomainMetadata.ERASURES,
                DomainMetadata.envelope().set("erased", erasures).toString());
        return this;
    }

    /** Forgets what was loaded into a free table whose rows are all replaced. Its files may then be loaded again, and its columns are no longer inferred. */
    public Commit forgetLoads() {
        domains.remove(DomainMetadata.COLUMNS);
        return removeReceipt(Slice.WHOLE);
    }

    /** Marks the table as a source's or a model's, and makes all of its readers stale. */
    public Commit newGeneration() {
        domains.put(
                DomainMetadata.GENERATION,
                DomainMetadata.envelope().put("id", Digest.randomId()).toString());
        return this;
    }

    /**
     * Notes how the columns differ from the stored ones, which makes only their users stale.
     *
     * @param changed those whose stored values are converted or lost
     * @param gained a query that has not changed may now mean one of these
     */
    public Commit noteColumns(Collection<String> changed, Collection<String> gained, boolean reordered) {
        if (!changed.isEmpty() || !gained.isEmpty() || reordered) {
            TableState before = base.state();
            String fresh = Digest.randomId();
            String generation = changed.isEmpty() ? before.generation() : fresh;
            ObjectNode json = DomainMetadata.envelope().put("id", generation);
            Stream.concat(before.addedColumns().stream(), gained.stream())
                    .distinct()
                    .sorted()
                    .forEach(json.putArray("added")::add);
            DomainMetadata.write(
                    before.typeIds()
                            .changing(changed, fresh)
                            .changing(reordered ? List.of(ColumnIds.COLUMN_ORDER) : List.of(), fresh),
                    generation,
                    json);
            domains.put(DomainMetadata.GENERATION, json.toString());
        }
        return this;
    }

    /** Takes the ids of a fork's column types, if it began from this table and ends with the same columns. What was built on the fork then holds here too. */
    public Commit takeGeneration(Fork fork) {
        if (fork.base().generation().equals(Fork.Base.of(base).generation())
                && fork.table().schema().equals(metadata.schema())) {
            domains.put(
                    DomainMetadata.GENERATION,
                    requireNonNull(fork.table().domains().get(DomainMetadata.GENERATION)));
        }
        return this;
    }

    /** Stores the receipts as they read after some renames, which the older versions are to follow too. */
    public Commit rename(TableSnapshot translated, List<Rename> renames) {
        domains.clear();
        domains.putAll(translated.bookkeeping());
        domains.put(DomainMetadata.RENAMES, Rename.write(base, renames));
        return parameter("renamed", renames.stream().map(Rename::toString).collect(joining(", ")));
    }

    /** Notes that a stored column has been given a new name. */
    public Commit noteRenamedColumn(String from, String to) {
        ObjectNode json = (ObjectNode) Json.parse(domains.getOrDefault(
                DomainMetadata.RENAMES, DomainMetadata.envelope().toString()));
        json.withObjectProperty("columns").put(from, to);
        domains.put(DomainMetadata.RENAMES, json.toString());
        return this;
    }

    public Commit recordSettings(AppliedSettings settings) {
        if (settings.equals(AppliedSettings.NONE)) {
            domains.remove(DomainMetadata.SETTINGS);
        } else {
            domains.put(DomainMetadata.SETTINGS, DomainMetadata.write(settings));
        }
        return this;
    }

    /** Returns whether committing would change nothing. */
    public boolean isEmpty() {
        return added.isEmpty()
                && removed.isEmpty()
                && metadata.equals(base.metadata())
                && domains.equals(base.bookkeeping());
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

    void check() {
        base.checkWritable();
        if (base.metadata().isAppendOnly() && changesRows && !removed.isEmpty()) {
            throw new Failure("%s is append-only. To change its rows, first set its property %s to false."
                    .formatted(base.name(), TableMetadata.APPEND_ONLY));
        }
    }

    long version() {
        return version;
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

    Map<DataFile, ParquetFile> written() {
        return written;
    }

    Set<DataFile> added() {
        return added;
    }

    Set<DataFile> changes() {
        return changes;
    }

    /** The table as it will be. */
    TableSnapshot result() {
        Map<String, String> logged = new LinkedHashMap<>(domains);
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
        return new TableSnapshot(base.name(), version(), identity, noted, files, logged, base.parsedReceipts());
    }
}
