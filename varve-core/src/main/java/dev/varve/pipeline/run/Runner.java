package dev.varve.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.catalog.ProjectValidation;
import dev.varve.lake.table.ForeignSlices;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.project.ExternalTable;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.Futures;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/** The one loop behind {@code run}, {@code plan} and {@code status}. A table is planned when its inputs are done, so that its plan rests on facts. */
public final class Runner {
    /** The reason for which a slice is dropped that is not stale. */
    public static final String BY_KEEP = "keep";

    private final Workspace workspace;
    private final Planner planner;
    private final PlanExecutor executor;
    private final TableUpdater tables;
    private final RunLog runLog;
    private final VerifiedTables verified;

    /** The tables that are checked against the lake: those that may need something, and all that they are built from. */
    private final Set<TableName> concerned;

    private final Map<TableName, Failure> failedAtOnce;

    private final RunSpec spec;

    Runner(
            Planner planner,
            PlanExecutor executor,
            Turns turns,
            RunLog runLog,
            ProgressListener listener,
            VerifiedTables verified,
            RunSpec spec) {
        List<String> selectors = spec.selectors();
        this.spec = spec;
        this.workspace = planner.workspace();
        this.planner = planner;
        this.tables = new TableUpdater(planner, turns, runLog, listener, verified);
        this.executor = executor;
        this.runLog = runLog;
        this.verified = verified;
        Set<TableName> selected = Selectors.select(workspace.project(), selectors);
        verified.warn(table -> selectors.isEmpty() || selected.contains(table), runLog);
        selected.removeIf(verified::holds);
        this.concerned = Selectors.withInputs(workspace.project(), selected);
        this.failedAtOnce =
                new HashMap<>(new ProjectValidation(workspace.project(), workspace.catalog()).check(concerned));
        for (TableDefinition table : workspace.project().definitions().values()) {
            if (table instanceof ExternalTable external
                    && external.slicing().isPresent()
                    && concerned.contains(table.name())
                    && !failedAtOnce.containsKey(table.name())) {
                warnOfUndatedRows(external);
            }
        }
    }

    private void warnOfUndatedRows(ExternalTable table) {
        long undated = ForeignSlices.undated(workspace.catalog().snapshot(table.name()));
        if (undated > 0) {
            runLog.warn("%s has %s where %s is null. Those rows lie in no slice, so no model reads them."
                    .formatted(
                            table.name(),
                            Words.count(undated, "file"),
                            table.slicing().orElseThrow().column()));
        }
    }

    /** @param recorded is told the id under which production has recorded the project's definitions */
    public void run(WriteSession writer, Consumer<String> recorded) {
        executor.begin();
        Map<TableName, PlanScope> scopes = scopes();
        writer.recordDefinitions().ifPresent(recorded);
        scopes.keySet().stream()
                .filter(table -> !failedAtOnce.containsKey(table))
                .forEach(table ->
                        tables.upgrade(workspace.project().definition(table).orElseThrow()));
        withThreads(spec.jobs(), threads -> {
            updateAll(scopes, threads);
            return runLog;
        });
        // A scheduler that asks for one slice goes by the exit code, also when the failure was an earlier run's.
        if (spec.to().isPresent()
                && spec.to().equals(spec.from())
                && runLog.entries(RunLog.Outcome.FAILED).isEmpty()) {
            runLog.entries(RunLog.Outcome.BLOCKED).stream()
                    .filter(entry -> planner.blockers()
                            .to(entry.table())
                            .blockers()
                            .anyMatch(blocker ->
                                    blocker.isFailure() && blocker.why().equals(entry.text())))
                    .forEach(entry -> runLog.add(
                            RunLog.Outcome.FAILED,
                            entry.table(),
                            entry.slice(),
                            "It was not built, because " + entry.text() + ". See varve status."));
        }
    }

    /** @param broken the tables that are known to fail, and why */
    void foresee(Map<TableName, String> broken) {
        broken.forEach((table, why) -> failedAtOnce.put(table, new Failure(why)));
        updateAll(scopes(), Runnable::run);
    }

    void saveIndex() {
        verified.save(planner, concerned, spec.date().orElse(workspace.today()));
    }

    private Map<TableName, PlanScope> scopes() {
        Map<TableName, PlanScope> scopes = spec.scopes(workspace);
        scopes.keySet().removeIf(verified::holds);
        return scopes;
    }

    /** Waits for the threads at the end, since nothing may still write to the scratch folder when the lock is given up. */
    static <T> T withThreads(int count, Function<ExecutorService, T> work) {
        ExecutorService threads = Executors.newFixedThreadPool(count);
        try {
            return work.apply(threads);
        } finally {
            threads.shutdown();
            try {
                threads.awaitTermination(Long.MAX_VALUE, TimeUnit.DAYS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    public Planner planner() {
        return planner;
    }

    private void updateAll(Map<TableName, PlanScope> scopes, Executor threads) {
        Project project = workspace.project();
        runLog.orderBy(scopes.keySet());
        MissedRenames lost = MissedRenames.in(
                project, workspace.catalog(), table -> concerned.contains(table) && !failedAtOnce.containsKey(table));
        lost.warnings().forEach(runLog::warn);
        failedAtOnce.putAll(lost.refused());
        if (scopes.values().stream().noneMatch(PlanScope::allowsLoss)) {
            failedAtOnce.putAll(new EmptiedTables(project, workspace.catalog())
                    .among(project.withInputs(scopes.keySet()).stream()));
        }
        project.withInputs(scopes.keySet()).stream()
                .filter(failedAtOnce::containsKey)
                .forEach(table -> tables.fail(table, requireNonNull(failedAtOnce.get(table))));
        scopes.keySet().removeAll(failedAtOnce.keySet());
        Map<TableName, CompletableFuture<Void>> done = new HashMap<>();
        for (TableDefinition definition : project.definitions().values()) {
            CompletableFuture<Void> inputs = CompletableFuture.allOf(
                    project.parents(definition.name()).stream().map(done::get).toArray(CompletableFuture<?>[]::new));
            PlanScope scope = scopes.get(definition.name());
            done.put(
                    definition.name(),
                    scope == null ? inputs : inputs.thenRunAsync(() -> update(definition, scope), threads));
        }
        Futures.await(CompletableFuture.allOf(done.values().toArray(CompletableFuture<?>[]::new)));

        Set<TableName> thinned = new HashSet<>();
        scopes.forEach((table, scope) -> {
            if (tables.expire(project.definition(table).orElseThrow(), scopes)) {
                thinned.add(table);
            }
        });
        Set<TableName> outdated = Selectors.withReaders(project, RetentionPlanner.readersOfAll(project, thinned));
        scopes.forEach((table, scope) -> {
            if (outdated.contains(table)) {
                tables.updateAgain(project.definition(table).orElseThrow(), scope);
            }
        });
    }

    /** Brings one table up to date. Whatever goes wrong fails that table alone. */
    public void update(TableDefinition definition, PlanScope scope) {
        tables.update(definition, scope);
    }
}
