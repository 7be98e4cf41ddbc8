package dev.varve.lake.table;

import dev.varve.lake.storage.Storage;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.util.Collection;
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
        return file(version)
                .read("Put it back from a backup, or delete it.")
                .map(content -> content.table(name, version));
    }

    /** Moves rows into the table's folder, where no version of its log names them. */
    public List<DataFile> store(List<PartitionFiles> parts, Instant now) {
        Commit commit = new Commit(TableSnapshot.absent(name), "ERASE", now);
        parts.forEach(part -> commit.add(part.written(), part.partition()));
        commit.storeFilesIn(folder);
        return List.copyOf(commit.added());
    }

    /** Keeps some slices of a table, in these files, under the number of a version. */
    public void write(
            long version, TableSnapshot table, Predicate<Slice> slices, Collection<DataFile> files, Instant now) {
        Commit commit = new Commit(table, "ERASE", now).remove(table.files());
        commit.added().addAll(files);
        table.state().receipts().keySet().stream().filter(slices.negate()).forEach(commit.bookkeeping()::removeReceipt);
        file(version).write(commit.result(), Json.object());
    }

    public void delete(long version) {
        folder.storage().delete(file(version).key());
    }

    private VersionFile file(long version) {
        return new VersionFile(folder.storage(), folder.key(FOLDER + "/" + version + ".json"));
    }
}
