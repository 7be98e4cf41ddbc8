package dev.varve.command.environment;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.StoredFormat;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.table.VersionFile;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The forks of one environment. Each is one file, which spells the whole table as a Delta log entry would, and a folder of data files. This is a stored
 * format: see {@code docs/format.md}.
 */
public record ForkStore(Storage storage) {
    private static final String TABLES = "tables";
    private static final String DATA = "data";
    private static final String ENDING = ".json";

    public SortedSet<TableName> names() {
        return storage.list(TABLES, "").stream()
                .map(Storage.Entry::key)
                .filter(key -> key.endsWith(ENDING))
                .flatMap(key ->
                        TableName.tryParse(key.substring(TABLES.length() + 1, key.length() - ENDING.length())).stream())
                .collect(toCollection(TreeSet::new));
    }

    private static String key(TableName table) {
        return TABLES + "/" + table + ENDING;
    }

    private TableFolder own(TableName table) {
        return new TableFolder(storage, DATA + "/" + table);
    }

    public String location(TableName table) {
        return storage.location(key(table));
    }

    /** Returns the folder in which both production's files and the environment's are found. */
    public TableFolder over(TableFolder production, TableName table) {
        return production.mounting(Fork.OWN, own(table));
    }

    /** @param folder from {@link #over} */
    public Optional<Fork> read(TableName name, TableFolder folder) {
        return new VersionFile(storage, key(name))
                .read("Remove the environment with varve env drop.")
                .map(content -> {
                    JsonNode json =
                            StoredFormat.require(location(name), content.notes().path("base"), StoredFormat.FIRST);
                    Fork.Base base = new Fork.Base(
                            json.path("id").asText(),
                            json.path("version").asLong(),
                            json.path("generation").asText(),
                            json.path("columns").asText());
                    return new Fork(content.table(name, base.version() + 1), base, folder);
                });
    }

    /** Makes the commit's files durable, and then replaces the fork in one step. */
    public TableSnapshot commit(Commit commit, Fork.Base base) {
        commit.check();
        commit.storeFilesIn(own(commit.base().name()));
        TableSnapshot result = commit.result();
        write(result, base);
        return result;
    }

    /** @param table absent to hide production's */
    public void write(TableSnapshot table, Fork.Base base) {
        new VersionFile(storage, key(table.name()))
                .write(
                        table,
                        Json.object()
                                .set(
                                        "base",
                                        StoredFormat.envelope()
                                                .put("id", base.id())
                                                .put("version", base.version())
                                                .put("generation", base.generation())
                                                .put("columns", base.columns())));
    }

    public void remove(TableName table) {
        storage.delete(key(table));
    }

    /** Deletes the data files that none of these forks names. */
    public void sweep(Collection<Fork> forks) {
        Set<String> needed = forks.stream()
                .flatMap(fork -> fork.table().files().stream()
                        .map(file -> DATA + "/" + fork.table().name() + "/" + file.key()))
                .collect(toSet());
        List<String> spare = storage.walk(DATA).stream()
                .map(Storage.Entry::key)
                .filter(key -> !needed.contains(key))
                .toList();
        if (!spare.isEmpty()) {
            spare.forEach(storage::delete);
            storage.prune(DATA);
        }
    }

    /** The forks go before their files, so that a crash leaves none that is damaged. */
    public void clear() {
        List<String> there = storage.folders("");
        Stream.of(TABLES, DATA).filter(there::contains).forEach(storage::deleteFolder);
    }
}
