package dev.varve.table;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.value.Digest;
import dev.varve.value.ParquetFile;
import dev.varve.value.Receipt;
import dev.varve.value.Recipe;
import dev.varve.value.Slice;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The changes that will become a table's next version, all at once or not at all. */
public final class Commit {
    private final TableSnapshot base;
    private final String operation;
    private final Instant time = Instant.now();
    private final Map<String, String> parameters = new LinkedHashMap<>();
    private final Map<DataFile, ParquetFile> added = new LinkedHashMap<>();
    private final Set<DataFile> removed = new LinkedHashSet<>();
    private final Map<String, String> domains;
    private TableDefinition definition;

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

    public Commit define(TableDefinition next) {
        definition = next;
        return this;
    }

    public Commit add(ParquetFile file, Partition partition) {
        if (file.rows() > 0) {
            added.put(DataFile.of(file, partition, time), file);
        }
        return this;
    }

    public Commit remove(Collection<DataFile> files) {
        removed.addAll(files);
        return this;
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

    /** Whether committing would change nothing. */
    public boolean isEmpty() {
        return added.isEmpty()
                && removed.isEmpty()
                && definition.equals(base.definition())
                && domains.equals(base.domains());
    }

    TableSnapshot base() {
        return base;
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

    Map<String, String> parameters() {
        return parameters;
    }

    Map<DataFile, ParquetFile> added() {
        return added;
    }

    Set<DataFile> removed() {
        return removed;
    }

    /** The table as it will be. */
    TableSnapshot result() {
        TableSnapshot.Identity before = base.identity();
        Protocol protocol =
                domains.isEmpty() ? before.protocol() : before.protocol().withDomains();
        if (definition.hasChangeFeed()) {
            protocol = protocol.withChangeFeed();
        }
        TableSnapshot.Identity identity = base.exists()
                ? new TableSnapshot.Identity(before.id(), before.created(), protocol)
                : new TableSnapshot.Identity(UUID.randomUUID().toString(), time.toEpochMilli(), protocol);
        Map<String, DataFile> files = new LinkedHashMap<>(base.filesByPath());
        removed.forEach(file -> files.remove(file.path()));
        added.keySet().forEach(file -> files.put(file.path(), file));
        return new TableSnapshot(
                base.name(), version(), identity, definition, files, new LinkedHashMap<>(domains), base);
    }
}
