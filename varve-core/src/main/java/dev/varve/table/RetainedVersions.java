package dev.varve.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.error.Failure;
import dev.varve.schema.TableName;
import dev.varve.storage.Location;
import dev.varve.storage.Storage;
import dev.varve.text.Json;
import dev.varve.time.Slice;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * What an erase has left of a table's old versions: the slices that some stored slice was built from, less the erased rows. They keep their receipts, so that the stamps of their
 * readers still find them. Each is one file beside the log, which spells a table as a log entry would. This is a stored format.
 */
public record RetainedVersions(TableName name, TableFolder folder) {
    private static final String FOLDER = "_varve_retained";
    private static final Pattern NAME = Pattern.compile(".*/(\\d+)\\.json");

    /** Returns the versions, each with the time at which it was written. */
    public Map<Long, Instant> all() {
        Map<Long, Instant> versions = new TreeMap<>();
        for (Storage.Entry file : folder.storage().list(folder.key(FOLDER), "")) {
            NAME.matcher(file.key())
                    .results()
                    .forEach(number -> versions.put(Long.valueOf(number.group(1)), file.modified()));
        }
        return versions;
    }

    public Optional<TableSnapshot> read(long version) {
        return folder.storage().read(key(version)).map(bytes -> {
            OwnLogReplay replay = new OwnLogReplay(Optional.empty());
            if (!replay.add(bytes)) {
                throw new Failure(folder.storage().location(key(version))
                        + " is damaged. Put it back from a backup, or delete it.");
            }
            return new DeltaTable(name, folder, new SnapshotCache(), false)
                    .snapshot(replay.sum(version), ParsedReceipts.NONE);
        });
    }

    /** Moves rows into the table's folder, where no version of its log names them. */
    public List<DataFile> store(List<PartitionFiles> parts, Instant now) {
        Commit commit = new Commit(TableSnapshot.absent(name), "ERASE", now);
        parts.forEach(part -> commit.add(part.written(), part.partition()));
        Map<String, Location> files = new LinkedHashMap<>();
        commit.written().forEach((added, file) -> files.put(folder.key(added.key()), file.location()));
        folder.storage().moveIn(files);
        return List.copyOf(commit.added());
    }

    /** Keeps some slices of a table, in these files, under the number of a version. */
    public void write(
            long version, TableSnapshot table, Predicate<Slice> slices, Collection<DataFile> files, Instant now) {
        Commit commit = new Commit(table, "ERASE", now).remove(table.files());
        commit.added().addAll(files);
        table.state().receipts().keySet().stream().filter(slices.negate()).forEach(commit::removeReceipt);
        ObjectNode line = Json.object();
        line.putObject("commitInfo").put("engineInfo", CommitFile.ENGINE);
        folder.storage()
                .put(
                        key(version),
                        (line + "\n" + new String(CommitFile.whole(commit.result()), UTF_8)).getBytes(UTF_8));
    }

    public void delete(long version) {
        folder.storage().delete(key(version));
    }

    private String key(long version) {
        return folder.key(FOLDER + "/" + version + ".json");
    }
}
