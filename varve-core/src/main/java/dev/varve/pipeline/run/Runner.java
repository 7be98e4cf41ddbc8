package dev.varve.pipeline.run;

import static java.util.Objects.requireNonNull;

import dev.varve.lake.catalog.ProjectValidation;
import dev.varve.lake.table.ForeignSlices;
import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.lake.workspace.Services;
import dev.varve.lake.workspace.Workspace;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.project.ExternalTable;
import dev.varve.project.Project;
import dev.varve.project.ProjectFiles;
import dev.varve.project.Selectors;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.Futures;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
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
    private final Map<TableName, Failure> failedAtOnce;

    private Runner(Planner planner, PlanExecutor executor, RunLog runLog, ProgressListener listener) {
        this.workspace = planner.workspace();
        this.planner = planner;
        this.tables = new TableUpdater(planner, executor, runLog, listener);
        this.executor = executor;
        this.runLog = runLog;
        this.failedAtOnce = new HashMap<>(new ProjectValidation(workspace.project(), workspace.catalog()).check());
        for (TableDefinition table : workspace.project().definitions().values()) {
            if (table instanceof ExternalTable external
                    && external.slicing().isPresent()
                    && !failedAtOnce.containsKey(table.name())) {
                long undated = ForeignSlices.undated(workspace.catalog().snapshot(table.name()));
                if (undated > 0) {
                    runLog.warn("%s has %s where %s is null. Those rows lie in no slice, so no model reads them."
                            .formatted(
                                    table.name(),
                                    Words.count(undated, "file"),
                                    external.slicing().orElseThrow().column()));
                }
            }
        }
    }

    /** Loads what is new, and builds what is stale. */
    public static void run(Lakehouse lakehouse, RunSpec spec, RunLog runLog, ProgressListener listener) {
        run(lakehouse, spec, runLog, listener, (runner, run) -> {});
    }

    /** Runs in production, and keeps in the lake's cache what lets the next run start sooner, or end at once. */
    public static void run(
            ProjectFiles files, Services services, RunSpec spec, RunLog runLog, ProgressListener listener) {
        Optional<IdleNote> note = Services.onDisk(files.root(), files.lake())
                .map(lake -> new IdleNote(
                        files, lake, services, spec, services.clock().instant()));
        if (note.filter(idle -> idle.holds(listener::waiting)).isPresent()) {
            return;
        }
        services.embedded().startSoon();
        Project project = services.read(files);
        run(ProductionLake.of(project, services, runLog::warn), spec, runLog, listener, (runner, run) -> {
            try {
                services.saveOutlines(project);
                if (runLog.isEmpty() && !run.writer().hasCommitted() && !listener.wantsToStop()) {
                    note.ifPresent(idle -> idle.write(runner.planner));
                }
            } catch (Failure | UserError e) {
                // The run is done, and the next is only slower without its cache.
            }
        });
    }

    private static void run(
            Lakehouse lakehouse,
            RunSpec spec,
            RunLog runLog,
            ProgressListener listener,
            BiConsumer<Runner, RunContext> atEnd) {
        Selectors.select(lakehouse.project(), spec.selectors());
        underLock(lakehouse.on(spec.date()), spec.jobs(), runLog, listener, (runner, run) -> {
            runner.run(spec, run.writer(), id -> {});
            run.blockers().save(run.writer().notes());
            atEnd.accept(runner, run);
            return runLog;
        });
    }

    /** @param recorded is told the id under which production has recorded the project's definitions */
    public void run(RunSpec spec, WriteSession writer, Consumer<String> recorded) {
        executor.begin();
        Map<TableName, PlanScope> scopes = spec.scopes(workspace);
        writer.recordDefinitions().ifPresent(recorded);
        scopes.keySet().stream()
                .filter(table -> !failedAtOnce.containsKey(table))
                .forEach(table -> tables.attempt(table, () -> writer.upgrade(table)));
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

    /**
     * Says what a run would do, by planning each table against what its inputs would become. It writes nothing, and takes no lock.
     *
     * @param broken the tables that are known to fail, and why
     */
    public static ExpectedTables plan(Workspace workspace, RunSpec spec, RunLog runLog, Map<TableName, String> broken) {
        return plan(workspace, spec, runLog, broken, DryRun.Reach.LANDING_FILES);
    }

    /** Foresees a rebuild of a table and of all that it is built from, over the sources as they are stored, and whatever holds their slices. */
    public static ExpectedTables planRebuild(Workspace workspace, TableName table) {
        if (workspace.project().model(table).isEmpty()) {
            throw new UserError(
                    table + " is no model, so nothing is pending for it. varve plan shows what a run would load.");
        }
        RunSpec all = RunSpec.EVERYTHING
                .selecting(List.of("+" + table))
                .with(PlanScope.Mode.FORCE)
                .consenting(PlanScope.Consent.ALLOW_LOSS)
                .consenting(PlanScope.Consent.AS_IF_REOPENED);
        RunLog runLog = new RunLog();
        ExpectedTables expected = plan(
                workspace,
                workspace.catalog().isProduction() ? all.unpinning() : all,
                runLog,
                Map.of(),
                DryRun.Reach.LAKE_ONLY);
        runLog.entries(RunLog.Outcome.FAILED).stream().findFirst().ifPresent(failed -> {
            throw new Failure("A rebuild would fail. %s: %s".formatted(failed.table(), failed.text()));
        });
        return expected;
    }

    static ExpectedTables plan(
            Workspace workspace, RunSpec spec, RunLog runLog, Map<TableName, String> broken, DryRun.Reach reach) {
        ExpectedTables expected = new ExpectedTables(workspace.catalog());
        Planner planner = Planner.of(workspace, expected::state, workspace.notes());
        PlanExecutor dryRun = new DryRun(expected, runLog, reach, workspace.zone(), Optional.empty());
        Runner runner = new Runner(
                planner,
                workspace.catalog() instanceof PlanExecutor.Wrapper wrapper
                        ? wrapper.aroundDryRun(dryRun, planner, expected)
                        : dryRun,
                runLog,
                ProgressListener.NONE);
        broken.forEach((table, why) -> runner.failedAtOnce.put(table, new Failure(why)));
        runner.updateAll(spec.scopes(workspace), Runnable::run);
        return expected;
    }

    /** Takes the lake's lock for some work, and notes the failures that it leaves. */
    public static <T> T underLock(
            Lakehouse lakehouse,
            int jobs,
            RunLog runLog,
            ProgressListener listener,
            BiFunction<Runner, RunContext, T> work) {
        return lakehouse.write(
                listener::waiting,
                writer -> inSession(
                        writer,
                        jobs,
                        runLog,
                        listener,
                        (executor, planner) -> writer.catalog() instanceof PlanExecutor.Wrapper wrapper
                                ? wrapper.aroundRun(executor, planner, runLog)
                                : executor,
                        work));
    }

    /** @param wrap gives the executor to use, given the one that loads and builds */
    public static <T> T inSession(
            WriteSession writer,
            int jobs,
            RunLog runLog,
            ProgressListener listener,
            BiFunction<PlanExecutor, Planner, PlanExecutor> wrap,
            BiFunction<Runner, RunContext, T> work) {
        return withThreads(jobs, slices -> {
            Planner planner = Planner.of(writer.workspace(), writer.catalog()::state, writer.notes());
            RunContext run = new RunContext(writer, runLog, planner.blockers(), listener, slices, jobs);
            T result = work.apply(
                    new Runner(
                            planner,
                            wrap.apply(new LakeExecutor(run, writer.workspace(), Optional.empty()), planner),
                            runLog,
                            listener),
                    run);
            run.blockers().save(writer.notes());
            return result;
        });
    }

    /** Waits for the threads at the end, since nothing may still write to the scratch folder when the lock is given up. */
    private static <T> T withThreads(int count, Function<ExecutorService, T> work) {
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
        MissedRenames lost = MissedRenames.in(project, workspace.catalog(), failedAtOnce.keySet());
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
        RetentionPlanner retention = new RetentionPlanner(planner, scopes, runLog);
        Set<TableName> thinned = new HashSet<>();
        scopes.forEach((table, scope) -> {
            if (tables.expire(project.definition(table).orElseThrow(), scope, retention)) {
                thinned.add(table);
            }
        });
        Set<TableName> outdated = Selectors.withReaders(project, retention.readersOfAll(thinned));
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
