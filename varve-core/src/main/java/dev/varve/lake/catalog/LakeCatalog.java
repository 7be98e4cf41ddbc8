package dev.varve.lake.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.varve.lake.storage.Storage;
import dev.varve.lake.table.CloseIntent;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DeltaTable;
import dev.varve.lake.table.Rename;
import dev.varve.lake.table.RetainedVersions;
import dev.varve.lake.table.SnapshotCache;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.table.Tags;
import dev.varve.project.Definitions;
import dev.varve.project.Project;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.schema.TableName;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of production, under the names that the project gives them. */
public final class LakeCatalog extends Catalog {
    private record Version(TableName table, long number) {}

    private final Storage storage;
    private final ExternalTables externalTables;
    private final Renames renames;
    private final Map<TableName, String> places;
    private final SnapshotCache snapshots;
    private final FormatUpgrade upgrade;
    private final Consumer<String> warnings;
    private final Map<TableName, TableSnapshot> current = new ConcurrentHashMap<>();
    private final Map<Version, TableSnapshot> past = new ConcurrentHashMap<>();
    private final Map<Version, TableSnapshot> retained = new ConcurrentHashMap<>();

    private final AtomicReference<@Nullable Optional<CloseIntent>> closing = new AtomicReference<>();

    /** @param storages gives the files at a location that the project names */
    public LakeCatalog(
            Project project,
            Storage storage,
            Function<String, Storage> storages,
            SnapshotCache snapshots,
            FormatUpgrade upgrade,
            Consumer<String> warnings) {
        this.storage = storage;
        this.externalTables = new ExternalTables(project, storages, new Notes(storage, storage, false));
        this.renames = new Renames(project, storage, snapshots);
        this.places = renames.places();
        this.snapshots = snapshots;
        this.upgrade = upgrade;
        this.warnings = warnings;
    }

    /** @param places the folders of the tables that do not lie under their names */
    private LakeCatalog(LakeCatalog other, Map<TableName, String> places) {
        this.storage = other.storage;
        this.externalTables = other.externalTables;
        this.renames = other.renames;
        this.places = places;
        this.snapshots = other.snapshots;
        this.upgrade = other.upgrade;
        this.warnings = other.warnings;
    }

    public static String usualPlace(TableName table) {
        return table.schema() + "/" + table.table();
    }

    @Override
    public LakeCatalog production() {
        return this;
    }

    public Storage storage() {
        return storage;
    }

    ExternalTables externalTables() {
        return externalTables;
    }

    Renames renames() {
        return renames;
    }

    FormatUpgrade upgrade() {
        return upgrade;
    }

    void checkRenames() {
        renames.check();
    }

    /** Returns whether a rename, a move or a close has yet to be carried out. */
    public boolean needsStillLake() {
        return closing().isPresent() || new FolderMoves(storage).isUnderWay() || renames.areDue(this);
    }

    /** Commits the project's renames, and returns whether there were any. This catalog is then out of date. */
    public boolean carryOutRenames(Instant now) {
        return renames.carryOut(this, now, warnings);
    }

    /** Returns whether a table's log has its bookkeeping in an earlier format. One that has missed a rename takes that first, since only that commit records it. */
    public boolean awaitsUpgrade(TableName table) {
        return snapshot(table).hasUnwrittenBookkeeping()
                && !renames.isDue(snapshot(table).asLogged());
    }

    /** Keeps what the logs of other people's tables have told, since they may clear those. Only for the lake's writer. */
    public void rememberExternalTables() {
        externalTables.remember();
    }

    public ProjectHistory projectHistory() {
        return new ProjectHistory(storage);
    }

    @Override
    public Optional<String> recordDefinitions(Project project, Instant now) {
        return project.text().equals(Definitions.NONE)
                ? Optional.empty()
                : Optional.of(projectHistory().record(project.text(), now));
    }

    /** Returns the close or the reopen that has not reached all its tables yet. */
    public Optional<CloseIntent> closing() {
        return requireNonNull(
                closing.updateAndGet(known -> requireNonNullElseGet(known, () -> CloseIntent.read(storage))));
    }

    public Tags tags() {
        return new Tags(storage);
    }

    public DroppedTables dropped() {
        return new DroppedTables(storage, snapshots);
    }

    /** Returns the lake with the tables of a tag that have been dropped since. */
    public LakeCatalog withDropped(Tags.Tag tag) {
        Map<TableName, String> all = new HashMap<>(places);
        all.putAll(dropped().placesOf(tag));
        return all.equals(places) ? this : new LakeCatalog(this, all);
    }

    /** Returns the lake in which some tables, and their rejects, also answer to a name that they have had. */
    public LakeCatalog withFormerNames(Map<TableName, TableName> formerNames) {
        Map<TableName, String> all = new HashMap<>(places);
        formerNames.forEach((now, former) -> Map.of(now, former, now.rejects(), former.rejects())
                .forEach((table, alias) -> {
                    all.putIfAbsent(table, usualPlace(table));
                    all.put(alias, places.getOrDefault(table, usualPlace(table)));
                }));
        return all.equals(places) ? this : new LakeCatalog(this, all);
    }

    /** Returns what an erase has left of a version, for the slices that were built from it. It is no version to query. */
    public Optional<TableSnapshot> retained(TableName table, long version) {
        return Optional.ofNullable(retained.computeIfAbsent(
                new Version(table, version),
                key -> new RetainedVersions(table, folder(table))
                        .read(version)
                        .map(kept -> modernized(kept, snapshot(table)))
                        .orElse(null)));
    }

    @Override
    public TableFolder folder(TableName table) {
        return externalTables
                .folder(table)
                .orElseGet(() -> new TableFolder(storage, places.getOrDefault(table, usualPlace(table))));
    }

    /** Every folder in which a table could be, or could have been about to be. */
    public List<TableName> folders() {
        Stream<TableName> found = storage.folders("").stream()
                .flatMap(schema -> storage.folders(schema).stream()
                        .flatMap(table -> TableName.tryParse(schema + "." + table)
                                .filter(name -> name.schema().equals(schema)
                                        && name.table().equals(table))
                                .stream()));
        return Stream.concat(found.filter(table -> !hasLeft(table)), places.keySet().stream())
                .filter(table -> !externalTables.has(table))
                .distinct()
                .sorted()
                .toList();
    }

    /** Returns whether the folder of this name holds a table that is about to get another. */
    private boolean hasLeft(TableName table) {
        return !places.containsKey(table) && places.containsValue(usualPlace(table));
    }

    @Override
    public List<TableName> tables() {
        return folders().stream().filter(table -> folder(table).hasLog()).toList();
    }

    @Override
    public TableSnapshot snapshot(TableName table) {
        TableSnapshot seen = current.get(table);
        if (seen != null) {
            return seen;
        }
        TableSnapshot read = externalTables.sliced(modernized(asLogged(table)));
        return requireNonNullElse(current.putIfAbsent(table, read), read);
    }

    private TableSnapshot modernized(TableSnapshot past, TableSnapshot latest) {
        return upgrade.ofPast(renames.applyTo(past, Rename.since(past.version(), latest)));
    }

    /** Returns the latest version, with the names that its log has. */
    TableSnapshot asLogged(TableName table) {
        return !hasLeft(table) && folder(table).hasLog()
                ? table(table).read(OptionalLong.empty())
                : TableSnapshot.absent(table);
    }

    TableSnapshot past(TableName table, long version) {
        TableSnapshot latest = snapshot(table);
        if (version > latest.version()) {
            throw new MissingVersion("%s has no version %s. See varve history %s.".formatted(table, version, table));
        }
        if (version < 0 || version == latest.version()) {
            return version < 0 ? TableSnapshot.absent(table) : latest;
        }
        try {
            return past.computeIfAbsent(
                    new Version(table, version),
                    key -> externalTables.sliced(modernized(table(table).read(OptionalLong.of(version)), latest)));
        } catch (Failure e) {
            throw LongStream.rangeClosed(0, version).allMatch(folder(table).versions()::contains)
                    ? e
                    : gone(table, version);
        }
    }

    private DeltaTable table(TableName name) {
        return new DeltaTable(name, folder(name), snapshots, externalTables.has(name));
    }

    /** Forgets the versions that have been read, once an erase has removed them. */
    public void forgetPast() {
        past.clear();
        retained.clear();
    }

    @Override
    public Commit begin(TableSnapshot base, String operation, Instant time) {
        return new Commit(base, operation, time);
    }

    @Override
    public TableSnapshot commit(Commit commit) {
        TableName table = commit.base().name();
        // If the commit fails halfway, the table's version is not known, so the next look must read it again.
        current.remove(table);
        TableSnapshot result = table(table).commit(commit, warnings);
        current.put(table, result);
        return result;
    }

    @Override
    public void drop(TableName table) {
        TableSnapshot stored = snapshot(table);
        if (tags().all().stream().anyMatch(tag -> tag.versionOf(stored).isPresent())) {
            dropped().keep(usualPlace(table), stored);
        } else {
            storage.deleteFolder(usualPlace(table));
        }
        current.remove(table);
    }
}
