package dev.varve.run;

import static java.util.Objects.requireNonNull;

import dev.varve.catalog.Environment;
import dev.varve.catalog.Lakehouse;
import dev.varve.catalog.Services;
import dev.varve.catalog.Workspace;
import dev.varve.catalog.WriteSession;
import dev.varve.error.Failure;
import dev.varve.error.Futures;
import dev.varve.error.UserError;
import dev.varve.model.Blocker;
import dev.varve.plan.PlanScope;
import dev.varve.project.ExternalTable;
import dev.varve.project.Project;
import dev.varve.project.ProjectFiles;
import dev.varve.project.Selectors;
import dev.varve.project.TableDefinition;
import dev.varve.run.context.Blockers;
import dev.varve.run.context.ProgressListener;
import dev.varve.run.context.RunContext;
import dev.varve.run.context.RunLog;
import dev.varve.schema.TableName;
import dev.varve.table.ForeignSlices;
import dev.varve.text.Words;
import java.util.HashMap;
import java.util.HashSet;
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
import java.util.function.Function;

/** The one loop behind {@code run}, {@code plan} and {@code status}. A table is planned when its inputs are done, so that its plan rests on facts. */
public final class Runner {
    /** The reason for which a slice is dropped that is not stale. */
    static final String BY_KEEP = "keep";

    private final Workspace workspace;
    private final Planner planner;
    private final TableUpdater tables;
    private final RunLog runLog;
    private final Map<TableName, Failure> failedAtOnce;

    private Runner(Planner planner, PlanExecutor executor, RunLog runLog, ProgressListener listener) {
        this.workspace = planner.workspace();
        this.planner = planner;
        this.tables = new TableUpdater(planner, executor, runLog, listener);
        this.runLog = runLog;
        this.failedAtOnce = new HashMap<>(workspace.check());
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
        run(Lakehouse.of(project, services, runLog::warn), spec, runLog, listener, (runner, run) -> {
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
            run.workspace().catalog().overlay().ifPresent(overlay -> ForkPlanner.prune(run.writer(), overlay, runLog));
            runner.updateAll(spec, run.writer());
            run.blockers().save(run.writer().notes());
            atEnd.accept(runner, run);
            return runLog;
        });
    }

    /** Runs in production, and adopts each slice of an environment whose receipt still holds. */
    public static void promote(
            Lakehouse lakehouse, Environment environment, RunSpec spec, RunLog runLog, ProgressListener listener) {
        Selectors.select(lakehouse.project(), spec.selectors());
        lakehouse
                .on(spec.date())
                .promote(
                        environment,
                        listener::waiting,
                        writer -> inSession(writer, spec.jobs(), runLog, listener, (runner, run) -> {
                            Unpromoted unpromoted =
                                    new Unpromoted(writer.promoted().orElseThrow(), run.workspace(), runLog);
                            unpromoted.refuseToTakeBackEdits();
                            unpromoted.reportOtherProjects();
                            runner.updateAll(spec, writer);
                            unpromoted.reportFrozen();
                            return runLog;
                        }));
    }

    private void updateAll(RunSpec spec, WriteSession writer) {
        Map<TableName, PlanScope> scopes = spec.scopes(workspace);
        writer.recordDefinitions();
        withThreads(spec.jobs(), threads -> {
            updateAll(scopes, threads);
            return runLog;
        });
        // A scheduler that asks for one slice goes by the exit code, also when the failure was an earlier run's.
        if (spec.to().isPresent()
                && spec.to().equals(spec.from())
                && runLog.entries(RunLog.Outcome.FAILED).isEmpty()) {
            runLog.entries(RunLog.Outcome.BLOCKED).stream()
                    .filter(entry -> planner.blockers().to(entry.table()).values().stream()
                            .anyMatch(blocker -> blocker.cause() == Blocker.Cause.FAILED
                                    && blocker.why().equals(entry.text())))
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
    public static DryRun plan(Workspace workspace, RunSpec spec, RunLog runLog, Map<TableName, String> broken) {
        return plan(workspace, spec, runLog, broken, DryRun.Reach.LANDING_FILES);
    }

    static DryRun plan(
            Workspace workspace, RunSpec spec, RunLog runLog, Map<TableName, String> broken, DryRun.Reach reach) {
        DryRun dryRun = new DryRun(workspace, runLog, reach);
        Planner planner = new Planner(workspace, dryRun::state, Blockers.of(workspace), workspace.notes());
        Runner runner = new Runner(planner, dryRun, runLog, ProgressListener.NONE);
        broken.forEach((table, why) -> runner.failedAtOnce.put(table, new Failure(why)));
        runner.updateAll(spec.scopes(workspace), Runnable::run);
        return dryRun;
    }

    /** Takes the lake's lock for some work, and notes the failures that it leaves. */
    public static <T> T underLock(
            Lakehouse lakehouse,
            int jobs,
            RunLog runLog,
            ProgressListener listener,
            BiFunction<Runner, RunContext, T> work) {
        return lakehouse.write(listener::waiting, writer -> inSession(writer, jobs, runLog, listener, work));
    }

    private static <T> T inSession(
            WriteSession writer,
            int jobs,
            RunLog runLog,
            ProgressListener listener,
            BiFunction<Runner, RunContext, T> work) {
        return withThreads(jobs, slices -> {
            RunContext run = new RunContext(writer, runLog, Blockers.of(writer.workspace()), listener, slices, jobs);
            Planner planner = Planner.ofStored(run.workspace(), run.blockers(), writer.notes());
            T result = work.apply(new Runner(planner, new LakeExecutor(run), runLog, listener), run);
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
        LostNames lost = LostNames.in(workspace, failedAtOnce.keySet());
        lost.warnings().forEach(runLog::warn);
        failedAtOnce.putAll(lost.refused());
        if (scopes.values().stream().noneMatch(PlanScope::allowsLoss)) {
            failedAtOnce.putAll(new EmptiedTables(workspace).among(project.withInputs(scopes.keySet()).stream()));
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
