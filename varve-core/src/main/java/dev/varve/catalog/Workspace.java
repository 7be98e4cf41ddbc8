package dev.varve.catalog;

import static java.util.stream.Collectors.toCollection;

import dev.varve.cluster.Cluster;
import dev.varve.cluster.HashJob;
import dev.varve.cluster.SplitSession;
import dev.varve.engine.EmbeddedSession;
import dev.varve.engine.EngineSession;
import dev.varve.error.Failure;
import dev.varve.error.Futures;
import dev.varve.error.NewerFormat;
import dev.varve.error.UserError;
import dev.varve.landing.FileLister;
import dev.varve.project.Definitions;
import dev.varve.project.ExternalTable;
import dev.varve.project.FileLine;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.schema.TableName;
import dev.varve.sql.SqlDialect;
import dev.varve.storage.Scratch;
import dev.varve.storage.Storage;
import dev.varve.table.DataFile;
import dev.varve.table.Rename;
import dev.varve.table.TableSnapshot;
import dev.varve.table.Tags;
import dev.varve.text.Words;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A project and its lake, as one command sees them.
 *
 * @param storage the environment's, or else the lake's
 */
public record Workspace(Project project, Storage storage, Catalog catalog, Services services) {
    private static final ExecutorService READERS = Executors.newWorkStealingPool();

    Workspace beneath(Environment environment) {
        return new Workspace(project, environment.storage(), new Overlay(catalog.production(), environment), services);
    }

    public Tags tags() {
        return catalog.production().tags();
    }

    public ProjectHistory projectHistory() {
        return new ProjectHistory(catalog.production().storage());
    }

    /** Returns production under earlier definitions, for reading. A table that has been renamed since answers to both names. */
    public Workspace definedBy(Definitions earlier, LocalDate today) {
        Project then = services.read(earlier, project).on(today);
        LakeCatalog lake = catalog.production();
        Map<TableName, TableName> formerNames = new HashMap<>();
        for (TableDefinition table : project.definitions().values()) {
            if (then.definition(table.name()).isEmpty()
                    && tryToRead(table.name()).isEmpty()
                    && (lake.snapshot(table.name()).exists() || (table instanceof Model model && model.isView()))) {
                Stream.concat(
                                Rename.formerNames(lake.snapshot(table.name())).stream(),
                                table.rules().was().tables().stream())
                        .filter(former -> then.definition(former).isPresent())
                        .forEach(former -> formerNames.put(table.name(), former));
            }
        }
        return new Workspace(
                then.withAliases(formerNames), lake.storage(), lake.withFormerNames(formerNames), services);
    }

    /** Returns the lake as a tag among these specifications needs it, which is with the tables that have been dropped since. */
    public Workspace at(List<String> specifications) {
        return specifications.stream()
                .flatMap(text -> tags().find(text).stream())
                .map(catalog.production()::withDropped)
                .filter(lake -> !lake.equals(catalog.production()))
                .findFirst()
                .map(lake -> new Workspace(project, storage, lake, services))
                .orElse(this);
    }

    /** @param specifications as {@code --at} takes them */
    public TimeTravel timeTravel(List<String> specifications) {
        TimeTravel timeTravel = new TimeTravel(catalog, tags(), zone(), specifications);
        timeTravel.named().forEach(this::stored);
        return timeTravel;
    }

    public ZoneId zone() {
        return project.zone();
    }

    public EmbeddedSession session() {
        return services.embedded().open(zone());
    }

    public EngineSession session(SqlDialect dialect, ZoneId zone) {
        return services.engine(dialect, project).open(zone);
    }

    public FileLister lister() {
        return services.lister(project.root(), List.of(project.lake(), project.environments()));
    }

    /** Returns a lister that hashes a source's files where they are loaded. */
    public FileLister lister(Source source) {
        return !source.loadsOnSpark()
                ? lister()
                : lister().hashingBy(items -> {
                    Cluster cluster = services.cluster(project);
                    try {
                        return cluster.run(new HashJob(), items);
                    } finally {
                        cluster.session().close();
                    }
                });
    }

    public LocalDate today() {
        return LocalDate.ofInstant(now(), zone());
    }

    public Instant now() {
        return services.clock().instant();
    }

    public Notes notes() {
        return new Notes(storage, catalog.production().storage(), false);
    }

    public QueryContext context(EngineSession session, Scratch scratch) {
        return new QueryContext(catalog, session, scratch, services.clock());
    }

    /** Runs a task with a DuckDB session of its own. */
    public <T> T work(Scratch scratch, Function<QueryContext, T> task) {
        return work(SqlDialect.DUCKDB, scratch, task);
    }

    public <T> T work(SqlDialect dialect, Scratch scratch, Function<QueryContext, T> task) {
        try (EngineSession session = session(dialect, zone())) {
            return task.apply(context(session, scratch));
        }
    }

    /** Runs a task on the engine that makes a table's rows. */
    public <T> T work(TableDefinition table, Scratch scratch, Function<QueryContext, T> task) {
        if (!(table instanceof Source source && source.loadsOnSpark())) {
            return work(table.dialect(), scratch, task);
        }
        try (EngineSession session = new SplitSession(services.cluster(project), session())) {
            return task.apply(context(session, scratch));
        }
    }

    /** Counts a table's rows from its statistics. Files for which another tool wrote none are read. */
    public long rows(TableSnapshot table) {
        List<DataFile> unknown = table.files().stream()
                .filter(file -> file.statistics().isEmpty())
                .toList();
        try (EngineSession session = session()) {
            return table.files().stream().mapToLong(DataFile::rows).sum()
                    + (unknown.isEmpty()
                            ? 0
                            : session.query("SELECT count(*) FROM "
                                            + session.scan(catalog.scan(table, unknown))
                                                    .from())
                                    .get(0)
                                    .number(0));
        }
    }

    /** Every table that the project defines or the lake holds. */
    public SortedSet<TableName> tables() {
        return Stream.concat(project.definitions().keySet().stream(), catalog.tables().stream())
                .collect(toCollection(TreeSet::new));
    }

    /** Returns a table that must exist in the lake, and explains why if it does not. */
    public TableSnapshot stored(TableName table) {
        if (project.definitions().get(table) instanceof Model view && view.isView()) {
            throw new UserError("%s is a view, and stores nothing. It reads %s."
                    .formatted(table, Words.list(view.reads().inputs())));
        }
        TableSnapshot snapshot = catalog.snapshot(table);
        if (snapshot.exists()) {
            return snapshot;
        }
        if (project.definitions().get(table) instanceof ExternalTable external) {
            throw new Failure("%s: there is no Delta table in %s."
                    .formatted(external.place(), catalog.folder(table).location()));
        }
        if (project.writerOf(table).isPresent()) {
            throw new Failure(table + " has not been written yet. See varve status, or use varve run.");
        }
        throw new UserError(
                project.renamed(table).equals(table)
                        ? "There is no table " + table + "." + Words.suggestOrList(table, tables())
                        : table + " is now called " + project.renamed(table) + ".");
    }

    /** Refuses a setting that names a view, or a table that neither exists nor will. */
    public void requireStorable(TableName table, FileLine place) {
        if (project.definitions().get(table) instanceof Model model && model.isView()) {
            throw place.error(table + " is a view, and has no rows of its own. Store it, with kind: table.");
        }
        if (project.writerOf(table).isEmpty() && !catalog.snapshot(table).exists()) {
            throw place.error("there is no table " + table + "." + Words.suggestOrList(table, tables()));
        }
    }

    /**
     * Refuses a project that reads what it may not, or would write over what is not its own.
     *
     * @return why each of the tables that it writes or reads cannot be read, if any cannot
     */
    public Map<TableName, Failure> check() {
        catalog.production().renames().check();
        Map<TableName, Failure> unreadable = new ConcurrentHashMap<>();
        // The logs are read side by side. An external table is read later, in its turn.
        Stream.concat(
                        project.definitions().keySet().stream(),
                        project.definitions().values().stream()
                                .flatMap(reader -> reader.references().keySet().stream()))
                .distinct()
                .filter(table -> !(project.definitions().get(table) instanceof ExternalTable))
                .map(table -> CompletableFuture.runAsync(
                        () -> tryToRead(table).ifPresent(failure -> unreadable.put(table, failure)), READERS))
                .toList()
                .forEach(Futures::await);
        for (TableDefinition definition : project.definitions().values()) {
            if (definition instanceof ExternalTable external
                    && external.slicing().isPresent()) {
                try {
                    // A slice_by that does not fit is a mistake in the project, and is thrown.
                    catalog.snapshot(external.name());
                } catch (Failure e) {
                    unreadable.put(external.name(), e);
                }
            }
        }
        for (TableDefinition reader : project.definitions().values()) {
            reader.references().forEach((table, line) -> {
                if (project.writerOf(table).isEmpty() && !unreadable.containsKey(table)) {
                    requireFreeTable(table, reader, line);
                }
            });
        }
        for (TableDefinition definition : project.definitions().values()) {
            if (!(definition instanceof ExternalTable) && !unreadable.containsKey(definition.name())) {
                Ownership.conflict(definition, catalog.snapshot(definition.name()))
                        .ifPresent(what -> {
                            throw definition
                                    .place()
                                    .error(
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
            catalog.snapshot(table);
            return Optional.empty();
        } catch (NewerFormat e) {
            throw e;
        } catch (RuntimeException e) {
            return Optional.of(Failure.of(e));
        }
    }

    private void requireFreeTable(TableName table, TableDefinition reader, int line) {
        TableSnapshot stored = catalog.snapshot(table);
        if (stored.isManaged()) {
            throw reader.place()
                    .atLine(line)
                    .error(
                            table
                                    + " is an orphan: nothing defines it any more, so it is not kept up to date. Restore its definition, or read another table.");
        }
        if (!stored.exists()) {
            throw reader.place()
                    .atLine(line)
                    .error("there is no table " + table + "."
                            + Words.suggestOrList(
                                    table,
                                    tables().stream()
                                            .filter(other -> !other.equals(reader.name()))
                                            .toList()));
        }
    }
}
