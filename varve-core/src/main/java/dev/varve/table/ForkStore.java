package dev.varve.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.error.Failure;
import dev.varve.parquet.ParquetFile;
import dev.varve.schema.TableName;
import dev.varve.storage.Location;
import dev.varve.storage.Storage;
import dev.varve.table.kernel.LogState;
import dev.varve.text.Json;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
        return production.beneath(own(table));
    }

    /** @param folder from {@link #over} */
    public Optional<Fork> read(TableName name, TableFolder folder) {
        return storage.read(key(name)).map(bytes -> {
            OwnLogReplay replay = new OwnLogReplay(Optional.empty());
            if (!replay.add(bytes)) {
                throw new Failure(location(name) + " is damaged. Remove the environment with varve env drop.");
            }
            JsonNode json = DomainMetadata.open(
                    location(name),
                    Json.lines(bytes).next().at("/commitInfo/base").toString());
            Fork.Base base = new Fork.Base(
                    json.path("id").asText(),
                    json.path("version").asLong(),
                    json.path("generation").asText(),
                    json.path("columns").asText());
            LogState log = replay.sum(base.version() + 1);
            return new Fork(
                    log.metadata().id().isEmpty()
                            ? TableSnapshot.absent(name)
                            : new DeltaTable(name, folder, new SnapshotCache(), false)
                                    .snapshot(log, ParsedReceipts.NONE),
                    base,
                    folder);
        });
    }

    /** Makes the commit's files durable, and then replaces the fork in one step. */
    public TableSnapshot commit(Commit commit, Fork.Base base) {
        commit.check();
        TableFolder own = own(commit.base().name());
        Map<String, Location> files = new LinkedHashMap<>();
        commit.written().forEach((named, file) -> {
            if (commit.added().contains(named)
                    && !file.logged().map(ParquetFile.Logged::path).equals(Optional.of(named.path()))) {
                files.put(own.key(named.key()), file.location());
            }
        });
        storage.moveIn(files);
        TableSnapshot result = commit.result();
        write(result, base);
        return result;
    }

    /** @param table absent to hide production's */
    public void write(TableSnapshot table, Fork.Base base) {
        ObjectNode line = Json.object();
        line.putObject("commitInfo")
                .put("engineInfo", CommitFile.ENGINE)
                .set(
                        "base",
                        DomainMetadata.envelope()
                                .put("id", base.id())
                                .put("version", base.version())
                                .put("generation", base.generation())
                                .put("columns", base.columns()));
        storage.put(
                key(table.name()),
                (line + "\n" + (table.exists() ? new String(CommitFile.whole(table), UTF_8) : "")).getBytes(UTF_8));
    }

    public void remove(TableName table) {
        storage.delete(key(table));
    }

    /** Deletes the data files that none of these forks names. */
    public void sweep(Collection<Fork> forks) {
        Set<String> needed = forks.stream()
                .flatMap(fork -> fork.table().files().stream()
                        .map(file -> own(fork.table().name()).key(file.key())))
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
