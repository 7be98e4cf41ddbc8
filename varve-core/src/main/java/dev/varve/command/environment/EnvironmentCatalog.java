package dev.varve.command.environment;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.catalog.LakeCatalog;
import dev.varve.lake.landing.FileLister;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableDamage;
import dev.varve.lake.table.TableFolder;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.run.ExpectedTables;
import dev.varve.pipeline.run.IrreplaceableDeliveries;
import dev.varve.pipeline.run.PlanExecutor;
import dev.varve.pipeline.run.Planner;
import dev.varve.project.Project;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Production with an environment over it. A table is read from the environment's fork if it has one, and every commit goes to a fork. */
public final class EnvironmentCatalog extends Catalog implements PlanExecutor.Wrapper {
    private final LakeCatalog production;
    private final Environment environment;
    private final ForkStore store;
    private final Set<TableName> names = ConcurrentHashMap.newKeySet();
    private final Map<TableName, Fork> forks = new ConcurrentHashMap<>();
    private final Map<TableName, Fork> aside = new ConcurrentHashMap<>();

    EnvironmentCatalog(LakeCatalog production, Environment environment) {
        this.production = production;
        this.environment = environment;
        this.store = environment.forks();
        names.addAll(store.names());
    }

    /** Returns the catalog of a workspace that an {@link EnvironmentLake} has given. */
    static EnvironmentCatalog of(Workspace workspace) {
        return (EnvironmentCatalog) workspace.catalog();
    }

    @Override
    public PlanExecutor aroundRun(PlanExecutor executor, Planner planner, RunLog runLog) {
        return new FollowingExecutor(executor, this, planner, this::discardAside) {
            @Override
            public void begin() {
                prune(planner.workspace().project(), runLog);
            }
        };
    }

    @Override
    public PlanExecutor aroundDryRun(PlanExecutor executor, Planner planner, ExpectedTables expected) {
        return new FollowingExecutor(
                executor,
                this,
                planner,
                table -> List.of(table, table.rejects()).forEach(each -> expected.expect(each, expected.state(each))));
    }

    /** Removes the forks that no run can bring up to date: those of tables that are no longer defined, and free tables that have lost files. */
    private void prune(Project project, RunLog runLog) {
        for (TableName table : forked()) {
            if (project.definition(table.owner()).isPresent() && !project.isView(table.owner())) {
                continue;
            }
            if (snapshot(table).isManaged()) {
                remove(table);
            } else if (damage(table).isPresent()) {
                remove(table);
                runLog.warn(
                        "The environment's changes to %s are lost, since production has removed files that they rested on. It reads production's table again."
                                .formatted(table));
            }
        }
    }

    /** Describes the deliveries of a table that only the environment has, and whose files are gone. A fork that cannot be read has nothing to lose. */
    Optional<String> irreplaceableDeliveries(TableName table, Project project, FileLister lister) {
        return fork(table)
                .filter(any -> isReadable(table))
                .map(fork ->
                        IrreplaceableDeliveries.lostFrom(fork.table(), production.snapshot(table), project, lister)
                                .stream()
                                .filter(slice -> fork.owns(
                                        fork.table().state().receipt(slice).orElseThrow()))
                                .toList())
                .filter(slices -> !slices.isEmpty())
                .map(slices -> Slice.in(table, slices));
    }

    @Override
    public Optional<String> recordDefinitions(Project project, Instant now) {
        environment.record(project, production.projectHistory());
        return Optional.empty();
    }

    @Override
    public boolean isInProduction(TableName table, long version) {
        return fork(table).filter(fork -> version > fork.base().version()).isEmpty();
    }

    @Override
    public List<TableName> ownTables() {
        return tables().stream().filter(names::contains).toList();
    }

    Environment environment() {
        return environment;
    }

    @Override
    public LakeCatalog production() {
        return production;
    }

    @Override
    public TableFolder folder(TableName table) {
        return store.over(production.folder(table), table);
    }

    /** The tables that the environment has written or dropped. */
    public NavigableSet<TableName> forked() {
        return new TreeSet<>(names);
    }

    Optional<Fork> fork(TableName table) {
        // Reading one fork may read others, which computeIfAbsent does not allow.
        if (names.contains(table) && !forks.containsKey(table)) {
            store.read(table, folder(table))
                    .ifPresent(fork -> forks.putIfAbsent(table, fork.with(modernized(fork.table()))));
        }
        return Optional.ofNullable(forks.get(table));
    }

    @Override
    public String location(TableName table) {
        return names.contains(table) ? store.location(table) : folder(table).location();
    }

    @Override
    public List<TableName> tables() {
        return Stream.concat(production.tables().stream(), names.stream())
                .distinct()
                .filter(table -> !names.contains(table) || snapshot(table).exists())
                .sorted()
                .toList();
    }

    @Override
    public TableSnapshot snapshot(TableName table) {
        return fork(table).map(Fork::table).orElseGet(() -> production.snapshot(table));
    }

    /** Returns whether production has committed to the table, or to its rejects, since the environment forked it. */
    public boolean isBehind(TableName table) {
        return Stream.of(table, table.rejects())
                .anyMatch(each -> fork(each)
                        .filter(fork -> fork.isBehind(production.snapshot(each)))
                        .isPresent());
    }

    @Override
    public Optional<TableDamage> damage(TableName table) {
        return super.damage(table)
                .map(damage -> names.contains(table) ? new TableDamage(damage.slices(), lost(table)) : damage);
    }

    private String lost(TableName table) {
        return "The environment %s has lost files of %s, as it does after a vacuum in production. Mend it with: varve run --env %1$s"
                .formatted(environment.name(), table);
    }

    @Override
    public Scan scan(TableSnapshot table, Collection<DataFile> files) {
        TableName name = table.name();
        if (fork(name)
                        .filter(fork -> fork.table().equals(table) && fork.isBehind(production.snapshot(name)))
                        .isPresent()
                && !files.stream().allMatch(folder(name)::has)) {
            throw new Failure(lost(name));
        }
        return super.scan(table, files);
    }

    /** Shows a table and its rejects as production has them, for this command alone. Their next commit begins new forks. */
    public void setAside(TableName table) {
        for (TableName each : List.of(table, table.rejects())) {
            fork(each).ifPresent(fork -> aside.put(each, fork));
            names.remove(each);
            forks.remove(each);
        }
    }

    /** Returns the fork that has been set aside, whose slices may be used again. */
    public Optional<Fork> aside(TableName table) {
        return Optional.ofNullable(aside.get(table));
    }

    /** Takes back what was set aside, unless new forks have been begun. */
    public void putBack(TableName table) {
        boolean renewed = names.contains(table);
        for (TableName each : List.of(table, table.rejects())) {
            Fork fork = aside.remove(each);
            if (fork != null && !renewed && names.add(each)) {
                forks.put(each, fork);
            } else if (fork != null && !names.contains(each)) {
                store.remove(each);
            }
        }
    }

    /** Removes what was set aside, and has not been replaced. */
    void discardAside(TableName table) {
        Stream.of(table, table.rejects())
                .filter(each -> aside.remove(each) != null && !names.contains(each))
                .forEach(store::remove);
    }

    /** Lets production's table show again. */
    void remove(TableName table) {
        store.remove(table);
        names.remove(table);
        forks.remove(table);
    }

    private Fork.Base baseOf(TableName table) {
        return fork(table).map(Fork::base).orElseGet(() -> Fork.Base.of(production.snapshot(table)));
    }

    @Override
    public Commit begin(TableSnapshot base, String operation, Instant time) {
        return baseOf(base.name()).begin(base, operation, time);
    }

    @Override
    public TableSnapshot commit(Commit commit) {
        Fork.Base base = baseOf(commit.base().name());
        return keep(store.commit(commit, base), base);
    }

    private TableSnapshot keep(TableSnapshot table, Fork.Base base) {
        forks.put(table.name(), new Fork(table, base, folder(table.name())));
        names.add(table.name());
        return table;
    }

    @Override
    public void drop(TableName table) {
        TableSnapshot hidden = production.snapshot(table);
        if (hidden.exists()) {
            store.write(TableSnapshot.absent(table), Fork.Base.of(hidden));
            keep(TableSnapshot.absent(table), Fork.Base.of(hidden));
        } else {
            remove(table);
        }
    }

    /** Deletes the files that no fork names. They are read anew, since a commit that has failed may yet have happened. */
    void sweep() {
        store.sweep(store.names().stream()
                .flatMap(table -> store.read(table, folder(table)).stream())
                .toList());
    }
}
