package dev.varve.catalog;

import dev.varve.error.Failure;
import dev.varve.error.MissingVersion;
import dev.varve.parquet.Scan;
import dev.varve.schema.TableName;
import dev.varve.table.Commit;
import dev.varve.table.DataFile;
import dev.varve.table.DeltaTable;
import dev.varve.table.TableDamage;
import dev.varve.table.TableFolder;
import dev.varve.table.TableSnapshot;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Which tables there are, and where each lives, as one command sees them. A table is read once, and then follows the commits made here.
 * Safe for use by several threads, if each table has one writer.
 */
public abstract sealed class Catalog permits LakeCatalog, Overlay {
    /** The one place that knows where a table lives. */
    public abstract TableFolder folder(TableName table);

    /** The lake's own tables. */
    public abstract List<TableName> tables();

    public abstract TableSnapshot snapshot(TableName table);

    /** Returns the lake itself, without an environment over it. */
    public abstract LakeCatalog production();

    abstract Commit begin(TableSnapshot base, String operation, Instant time);

    abstract TableSnapshot commit(Commit commit);

    abstract void drop(TableName table);

    /** Returns the environment that lies over the lake, if one does. */
    public Optional<Overlay> overlay() {
        return this instanceof Overlay overlay ? Optional.of(overlay) : Optional.empty();
    }

    public TableSnapshot snapshot(TableName table, long version) {
        TableSnapshot latest = snapshot(table);
        return version == latest.version() ? latest : production().past(table, version);
    }

    /** A version whose rows can still be read. */
    public TableSnapshot readable(TableName table, long version) {
        TableSnapshot snapshot = snapshot(table, version);
        if (version != snapshot(table).version() && !hasAll(table, snapshot.files())) {
            throw gone(table, version);
        }
        return snapshot;
    }

    /** The files of the table's latest version that are missing or have the wrong size, if any are. */
    public Optional<TableDamage> damage(TableName table) {
        return TableDamage.find(folder(table), snapshot(table));
    }

    /** Some files of a table, as an engine needs to know them. */
    public Scan scan(TableSnapshot table, Collection<DataFile> files) {
        return DeltaTable.scan(folder(table.name()), table, files);
    }

    /** Returns whether these files of a past version can still be read. Vacuum may remove a deletion vector, and leave its file. */
    public boolean hasAll(TableName table, Collection<DataFile> files) {
        try {
            return files.stream()
                    .allMatch(file -> folder(table).has(file)
                            && file.deletions().stream()
                                    .allMatch(
                                            deletions -> deletions.rows().get().size() == deletions.count()));
        } catch (Failure e) {
            if (files.stream().allMatch(file -> file.deletions().isEmpty())) {
                throw e;
            }
            return false;
        }
    }

    public Failure gone(TableName table, long version) {
        if (production().externalTables().has(table)) {
            return new MissingVersion(
                    "Version %s of %s is gone: its owner's vacuum has removed files or log entries of it from %s. Varve keeps no copy of someone else's table, so choose a later version."
                            .formatted(version, table, folder(table).location()));
        }
        return new MissingVersion(
                "Version %s of %s is gone: vacuum or erase has removed it. Choose a later one; a tag protects a version from vacuum."
                        .formatted(version, table));
    }
}
