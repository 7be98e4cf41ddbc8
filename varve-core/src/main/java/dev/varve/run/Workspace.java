package dev.varve.run;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import dev.varve.engine.EmbeddedSession;
import dev.varve.engine.Session;
import dev.varve.ingest.Lister;
import dev.varve.maintain.Moments;
import dev.varve.maintain.Ownership;
import dev.varve.maintain.Workbench;
import dev.varve.project.Definition;
import dev.varve.project.Model;
import dev.varve.project.Mount;
import dev.varve.project.Place;
import dev.varve.project.Project;
import dev.varve.storage.Inbox;
import dev.varve.storage.LocalInbox;
import dev.varve.storage.Scratch;
import dev.varve.storage.Storage;
import dev.varve.storage.Store;
import dev.varve.table.DataFile;
import dev.varve.table.Lake;
import dev.varve.table.TableSnapshot;
import dev.varve.table.Tags;
import dev.varve.value.Failure;
import dev.varve.value.Mistake;
import dev.varve.value.NewerFormat;
import dev.varve.value.SqlDialect;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A project and its lake, as one command sees them. */
public record Workspace(Project project, Storage storage, Lake lake, Services services) {
    private static final ExecutorService READERS = Executors.newWorkStealingPool();

    public static Workspace of(Project project, Services services, Consumer<String> warnings) {
        return of(project, services.storage(project.root(), project.lake()), services, warnings);
    }

    public static Workspace of(Project project, Storage storage, Services services, Consumer<String> warnings) {
        Map<TableName, Storage> mounts = project.definitions().values().stream()
                .filter(Mount.class::isInstance)
                .map(Mount.class::cast)
                .collect(toMap(Mount::name, mount -> services.storage(project.root(), mount.location())));
        return new Workspace(project, storage, new Lake(storage, mounts, services.known(), warnings), services);
    }

    /** Does something as the lake's one writer, and then tells the metastore what it should know. */
    public <T> T writing(Runnable onWait, Consumer<String> warnings, Function<Scratch, T> work) {
        try (Storage.Lease lease = storage.lease(onWait)) {
            T result = work.apply(lease.scratch());
            Registrar.catchUp(this, warnings);
            return result;
        }
    }

    /** @param specifications as {@code --at} takes them */
    public Moments moments(List<String> specifications) {
        Moments moments = new Moments(lake, new Tags(storage), zone(), specifications);
        moments.named().forEach(this::stored);
        return moments;
    }

    public ZoneId zone() {
        return project.zone();
    }

    public EmbeddedSession session() {
        return services.embedded().open(zone());
    }

    public Session session(SqlDialect dialect, ZoneId zone) {
        return services.engine(dialect, project).open(zone);
    }

    public Lister lister() {
        Inbox disk = new LocalInbox(project.root(), Optional.of(project.root().resolve(project.lake())));
        return new Lister(path -> services.store(path).map(Store::inbox).orElse(disk));
    }

    public LocalDate today() {
        return LocalDate.now(zone());
    }

    /** Does something with a session of its own. */
    public <T> T work(Scratch scratch, Function<Workbench, T> task) {
        return work(SqlDialect.DUCKDB, scratch, task);
    }

    public <T> T work(SqlDialect dialect, Scratch scratch, Function<Workbench, T> task) {
        try (Session session = session(dialect, zone())) {
            return task.apply(new Workbench(lake, session, scratch));
        }
    }

    /** By the statistics, and by counting where another tool wrote none. */
    public long rows(TableSnapshot table) {
        List<DataFile> unknown = table.files().stream()
                .filter(file -> file.statistics().isEmpty())
                .toList();
        try (Session session = session()) {
            return table.files().stream().mapToLong(DataFile::rows).sum()
                    + (unknown.isEmpty()
                            ? 0
                            : session.query("SELECT count(*) FROM "
                                            + session.scan(lake.scan(table, unknown))
                                                    .from())
                                    .get(0)
                                    .number(0));
        }
    }

    /** Every table that the project defines or the lake holds. */
    public SortedSet<TableName> tables() {
        return Stream.concat(project.definitions().keySet().stream(), lake.tables().stream())
                .collect(toCollection(TreeSet::new));
    }

    /** A table that exists in the lake. */
    public TableSnapshot stored(TableName table) {
        if (project.definitions().get(table) instanceof Model view && view.isView()) {
            throw new Mistake("%s is a view, and stores nothing. It reads %s."
                    .formatted(table, Words.list(view.reads().inputs())));
        }
        TableSnapshot snapshot = lake.snapshot(table);
        if (snapshot.exists()) {
            return snapshot;
        }
        if (project.definitions().get(table) instanceof Mount mount) {
            throw new Failure("%s: there is no Delta table in %s."
                    .formatted(mount.place(), lake.folder(table).location()));
        }
        if (project.writerOf(table).isPresent()) {
            throw new Failure(table + " has not been written yet. See varve status, or use varve run.");
        }
        throw new Mistake("There is no table " + table + "." + Words.suggest(table, tables()));
    }

    /** Refuses a setting that names a view, or a table that neither exists nor will. */
    public void requireStorable(TableName table, Place place) {
        if (project.definitions().get(table) instanceof Model model && model.isView()) {
            throw place.mistake(table + " is a view, and has no rows of its own. Store it, with kind: table.");
        }
        if (project.writerOf(table).isEmpty() && !lake.snapshot(table).exists()) {
            throw place.mistake("there is no table " + table + "." + Words.suggest(table, tables()));
        }
    }

    /**
     * Refuses a project that reads what it may not, or would write over what is not its own.
     *
     * @return why each of the tables that it writes or reads cannot be read, if any cannot
     */
    public Map<TableName, Failure> check() {
        Map<TableName, Failure> unreadable = new ConcurrentHashMap<>();
        // Logs are read side by side. Someone else's table is read, and may fail, in its turn.
        Stream.concat(
                        project.definitions().keySet().stream(),
                        project.models().stream().flatMap(model -> model.references().keySet().stream()))
                .distinct()
                .filter(table -> !(project.definitions().get(table) instanceof Mount))
                .map(table -> CompletableFuture.runAsync(
                        () -> tryToRead(table).ifPresent(failure -> unreadable.put(table, failure)), READERS))
                .toList()
                .forEach(Run::await);
        for (Model model : project.models()) {
            model.references().forEach((table, line) -> {
                if (project.writerOf(table).isEmpty() && !unreadable.containsKey(table)) {
                    requireFreeTable(table, model, line);
                }
            });
        }
        for (Definition definition : project.definitions().values()) {
            if (!(definition instanceof Mount) && !unreadable.containsKey(definition.name())) {
                Ownership.conflict(definition, lake.snapshot(definition.name())).ifPresent(what -> {
                    throw definition
                            .place()
                            .mistake(
                                    "the lake already holds %s as %s. Choose another name, or remove it with DROP TABLE."
                                            .formatted(definition.name(), what));
                });
            }
        }
        return unreadable;
    }

    /** Why a table's log cannot be read, if it cannot. */
    public Optional<Failure> tryToRead(TableName table) {
        try {
            lake.snapshot(table);
            return Optional.empty();
        } catch (NewerFormat e) {
            throw e;
        } catch (RuntimeException e) {
            return Optional.of(Failure.of(e));
        }
    }

    private void requireFreeTable(TableName table, Model reader, int line) {
        TableSnapshot stored = lake.snapshot(table);
        if (stored.isManaged()) {
            throw reader.place()
                    .atLine(line)
                    .mistake(
                            table
                                    + " is an orphan: nothing defines it any more, so it is not kept up to date. Restore its definition, or read another table.");
        }
        if (!stored.exists()) {
            throw reader.place()
                    .atLine(line)
                    .mistake("there is no table " + table + "."
                            + Words.suggest(
                                    table,
                                    tables().stream()
                                            .filter(other -> !other.equals(reader.name()))
                                            .toList()));
        }
    }
}
