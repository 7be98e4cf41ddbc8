package dev.varve.table;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.value.AppliedSettings;
import dev.varve.value.Digest;
import dev.varve.value.Failure;
import dev.varve.value.ParquetFile;
import dev.varve.value.Receipt;
import dev.varve.value.Recipe;
import dev.varve.value.Scan;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.WrittenRows;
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
    private final Instant time = Instant.now();
    private final Map<String, String> parameters = new LinkedHashMap<>();
    private final Map<String, String> metrics = new LinkedHashMap<>();
    private final Map<DataFile, ParquetFile> written = new LinkedHashMap<>();
    private final Set<DataFile> added = new LinkedHashSet<>();
    private final Set<DataFile> removed = new LinkedHashSet<>();
    private final Set<DataFile> changes = new LinkedHashSet<>();
    private final Map<String, String> domains;
    private TableDefinition definition;
    private boolean changesRows = true;

    /** @param operation what the table's history will call this commit */
    public Commit(TableSnapshot base, String operation) {
        this.base = base;
        this.operation = operation;
        this.definition = base.definition();
        this.domains = new LinkedHashMap<>(base.domains());
    }

    public Commit parameter(String name, String value) {
        parameters.put(name, value);
        return this;
    }

    public Commit metric(String name, long value) {
        metrics.put(name, String.valueOf(value));
        return this;
    }

    public Commit define(TableDefinition next) {
        definition = next;
        return this;
    }

    public Commit add(WrittenRows rows, Partition partition) {
        rows.files().stream()
                .filter(file -> file.rows() > 0)
                .forEach(file -> add(DataFile.of(file, "", partition, time), file));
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
    public Commit addChanges(WrittenRows rows, Partition partition) {
        for (ParquetFile file : rows.files()) {
            DataFile named = DataFile.of(file, "_change_data/", partition, time);
            written.put(named, file);
            changes.add(named);
        }
        return this;
    }

    /** Puts the same rows into other files of their partition. The new files weigh what the old ones did, so no reader goes stale. */
    public Commit repack(List<DataFile> old, List<ParquetFile> packed, Map<String, String> tags) {
        changesRows = false;
        long rest = old.stream().mapToLong(DataFile::weight).sum();
        for (int i = 0; i < packed.size(); i++) {
            DataFile named = DataFile.of(
                    packed.get(i),
                    "",
                    new Partition(definition.partitionColumns(), old.get(0).partition()),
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
        domains.keySet().removeIf(domain -> !domain.equals(Domains.ERASURES) && !domain.equals(Domains.ANCESTORS));
        older.domains().forEach(domains::putIfAbsent);
        return define(older.definition());
    }

    public Commit put(Receipt receipt) {
        domains.put(Domains.SLICE + receipt.slice(), Domains.write(receipt.committedAt(version())));
        return this;
    }

    public Commit removeReceipt(Slice slice) {
        domains.remove(Domains.SLICE + slice);
        return this;
    }

    /** Leaves the table with just these recipes. One that is stored already keeps its text. */
    public Commit keepRecipes(Collection<Recipe> recipes) {
        Set<String> needed =
                recipes.stream().map(recipe -> Domains.RECIPE + recipe.hash()).collect(toSet());
        domains.keySet().removeIf(domain -> domain.startsWith(Domains.RECIPE) && !needed.contains(domain));
        recipes.forEach(recipe -> domains.putIfAbsent(Domains.RECIPE + recipe.hash(), Domains.write(recipe)));
        return this;
    }

    public Commit settleColumns(JsonNode settled) {
        domains.put(Domains.COLUMNS, Domains.envelope().set("settled", settled).toString());
        return this;
    }

    /** Adds to the tables that any version of this one was built from. */
    public Commit descendFrom(Collection<TableName> tables) {
        ObjectNode json = Domains.envelope();
        Stream.concat(base.ancestors().stream(), tables.stream())
                .distinct()
                .sorted()
                .forEach(table -> json.withArrayProperty("tables").add(table.toString()));
        if (!tables.isEmpty()) {
            domains.put(Domains.ANCESTORS, json.toString());
        }
        return this;
    }

    /** Says how far a feed has been read. */
    public Commit advance(JsonNode position) {
        domains.put(
                Domains.POSITION, Domains.envelope().set("position", position).toString());
        return this;
    }

    public Commit recordErasures(JsonNode erasures) {
        domains.put(Domains.ERASURES, Domains.envelope().set("erased", erasures).toString());
        return this;
    }

    /** For a free table whose rows are all replaced: its files may be loaded again, and its columns are no longer intake's. */
    public Commit forgetLoads() {
        domains.remove(Domains.COLUMNS);
        return removeReceipt(Slice.WHOLE);
    }

    /** Marks the table as a source's or a model's, and makes all of its readers stale. */
    public Commit newGeneration() {
        domains.put(
                Domains.GENERATION, Domains.envelope().put("id", Digest.fresh()).toString());
        return this;
    }

    /** Notes the columns that the table gains, since a query that has not changed may now mean something else. */
    public Commit noteAddedColumns(Collection<String> names) {
        if (!names.isEmpty()) {
            ObjectNode json = Domains.envelope().put("id", base.state().generation());
            Stream.concat(base.state().addedColumns().stream(), names.stream())
                    .distinct()
                    .sorted()
                    .forEach(json.putArray("added")::add);
            domains.put(Domains.GENERATION, json.toString());
        }
        return this;
    }

    public Commit recordSettings(AppliedSettings settings) {
        if (settings.equals(AppliedSettings.NONE)) {
            domains.remove(Domains.SETTINGS);
        } else {
            domains.put(Domains.SETTINGS, Domains.write(settings));
        }
        return this;
    }

    /** Whether committing would change nothing. */
    public boolean isEmpty() {
        return added.isEmpty()
                && removed.isEmpty()
                && definition.equals(base.definition())
                && domains.equals(base.domains());
    }

    public TableSnapshot base() {
        return base;
    }

    public TableDefinition definition() {
        return definition;
    }

    public Set<DataFile> removed() {
        return Collections.unmodifiableSet(removed);
    }

    /** The rows that were written for this commit, where they lie until it is made. */
    public Scan newRows() {
        return new Scan(
                definition.schema(),
                definition.partitionColumns(),
                written.entrySet().stream()
                        .filter(file -> added.contains(file.getKey()))
                        .map(file -> new Scan.File(
                                file.getValue().location(), file.getKey().partition()))
                        .toList());
    }

    void check() {
        base.checkWritable();
        if (base.definition().isAppendOnly() && changesRows && !removed.isEmpty()) {
            throw new Failure("%s is append-only. To change its rows, first set its property %s to false."
                    .formatted(base.name(), TableDefinition.APPEND_ONLY));
        }
    }

    long version() {
        return base.version() + 1;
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
        TableSnapshot.Identity before = base.identity();
        TableSnapshot.Identity identity = new TableSnapshot.Identity(
                base.exists() ? before.id() : UUID.randomUUID().toString(),
                base.exists() ? before.created() : time.toEpochMilli(),
                before.protocol().allowing(definition, domains.keySet()),
                Optional.empty(),
                before.name(),
                base.exists() && definition.schema().equals(base.schema())
                        ? before.schemaString()
                        : DeltaSchema.write(definition.schema(), before.schemaString()));
        Map<String, DataFile> files = new LinkedHashMap<>(base.filesByPath());
        removed.forEach(file -> files.remove(file.path()));
        added.forEach(file -> files.put(file.path(), file));
        return new TableSnapshot(
                base.name(), version(), identity, definition, files, new LinkedHashMap<>(domains), base);
    }
}
