package dev.varve.lake.catalog;

import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.DeltaTable;
import dev.varve.lake.table.TableDamage;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.error.NewerFormat;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Which tables there are, and where each lives, as one command sees them. A table is read once, and then follows the commits made here.
 * Safe for use by several threads, if each table has one writer.
 */
public abstract class Catalog {
    /** The one place that knows where a table lives. */
    public abstract TableFolder folder(TableName table);

    /** The lake's own tables. */
    public abstract List<TableName> tables();

    public abstract TableSnapshot snapshot(TableName table);

    /** Returns the catalog of the lake itself, which is this one or lies beneath it. */
    public abstract LakeCatalog production();

    /** This and the next three methods are only for the write session. */
    public abstract Commit begin(TableSnapshot base, String operation, Instant time);

    public abstract TableSnapshot commit(Commit commit);

    public abstract void drop(TableName table);

    /** Records a project's definitions, and returns their id if they are production's from now on. */
    public abstract Optional<String> recordDefinitions(Project project, Instant now);

    public boolean isProduction() {
        return this instanceof LakeCatalog;
    }

    /** Returns whether a version of a table has its entry in production's log. */
    public boolean isInProduction(TableName table, long version) {
        return true;
    }

    /** The tables that this catalog stores itself. */
    public List<TableName> ownTables() {
        return tables();
    }

    public String location(TableName table) {
        return folder(table).location();
    }

    public TableState state(TableName table) {
        TableSnapshot latest = snapshot(table);
        return production().closing().map(intent -> intent.applyTo(latest)).orElse(latest.state());
    }

    /** Returns why a table's log cannot be read, if it cannot. */
    public Optional<Failure> tryToRead(TableName table) {
        try {
            snapshot(table);
            return Optional.empty();
        } catch (NewerFormat e) {
            throw e;
        } catch (RuntimeException e) {
            return Optional.of(Failure.of(e));
        }
    }

    public boolean isReadable(TableName table) {
        return tryToRead(table).isEmpty();
    }

    /** Returns a source as it must be read to go on from one version of its table. */
    public Source asStored(Source declared, TableSnapshot table) {
        return production().upgrade().asStored(declared, table);
    }

    /** Returns a table's latest version, as it has been read, with today's names and in today's format. */
    protected TableSnapshot modernized(TableSnapshot latest) {
        return production().upgrade().ofLatest(production().renames().applyTo(latest, List.of()), this);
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
