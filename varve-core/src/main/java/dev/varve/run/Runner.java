package dev.varve.run;

import static java.util.Objects.requireNonNull;

import dev.varve.catalog.Lakehouse;
import dev.varve.catalog.Workspace;
import dev.varve.error.Failure;
import dev.varve.error.Futures;
import dev.varve.model.Blocker;
import dev.varve.model.ResolvedModel;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.PlanScope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.run.context.Blockers;
import dev.varve.run.context.ProgressListener;
import dev.varve.run.context.RunContext;
import dev.varve.run.context.RunLog;
import dev.varve.schema.TableName;
import dev.varve.table.CommitConflict;
import dev.varve.time.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** The one loop behind {@code run}, {@code plan} and {@code status}. A table is planned when its inputs are done, so that its plan rests on facts. */
public final class Runner {
    private static final int ATTEMPTS = 3;

    private final Workspace workspace;
    private final Planner planner;
    private final PlanExecutor executor;
    private final RunLog runLog;
    private final BooleanSupplier stopped;
    private final Map<TableName, Failure> failedAtOnce;

    private Runner(Planner planner, PlanExecutor executor, RunLog runLog, BooleanSupplier stopped) {
        this.workspace = planner.workspace();
        this.planner = planner;
        this.executor = executor;
        this.runLog = runLog;
        this.stopped = stopped;
        this.failedAtOnce = new HashMap<>(workspace.check());
    }

    /** Loads what is new, and builds what is stale. */
    public static void run(Lakehouse lakehouse, RunSpec spec, RunLog runLog, ProgressListener listener) {
        Selectors.select(lakehouse.project(), spec.selectors());
        underLock(
                lakehouse.on(spec.date()),
                spec.jobs(),
                runLog,
                listener,
                (runner, run) -> withThreads(spec.jobs(), tables -> {
                    runner.updateAll(spec.scopes(run.workspace()), tables);
                    return runLog;
                }));
    }

    /**
     * Says what a run would do, by planning each table against what its inputs would become. It writes nothing, and takes no lock.
     *
     * @param broken the tables that are known to fail, and why
     */
    public static DryRun plan(Workspace workspace, RunSpec spec, RunLog runLog, Map<TableName, String> broken) {
        DryRun dryRun = new DryRun(workspace, runLog);
        Planner planner = new Planner(workspace, dryRun::state, Blockers.of(workspace), workspace.notes());
        Runner runner = new Runner(planner, dryRun, runLog, () -> false);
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
        return lakehouse.write(
                listener::waiting,
                writer -> withThreads(jobs, slices -> {
                    RunContext run =
                            new RunContext(writer, runLog, Blockers.of(writer.workspace()), listener, slices, jobs);
                    Planner planner = Planner.ofStored(run.workspace(), run.blockers(), writer.notes());
                    T result =
                            work.apply(new Runner(planner, new LakeExecutor(run), runLog, listener::wantsToStop), run);
                    run.blockers().save(writer.notes());
                    return result;
                }));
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
        project.withInputs(scopes.keySet()).stream()
                .filter(failedAtOnce::containsKey)
                .forEach(table -> fail(table, requireNonNull(failedAtOnce.get(table))));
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
        scopes.forEach((table, scope) ->
                attempt(table, () -> expire(project.definition(table).orElseThrow(), scope)));
    }

    /** Brings one table up to date. Whatever goes wrong fails that table alone. */
    public void update(TableDefinition definition, PlanScope scope) {
        attempt(definition.name(), () -> planAndExecute(definition, scope));
    }

    /** Does the work on one table. The lock keeps Varve's own writers apart; if another tool commits first, the table is planned again. */
    private void attempt(TableName table, Runnable work) {
        for (int attempt = 1; !stopped.getAsBoolean(); attempt++) {
            try {
                work.run();
                return;
            } catch (RuntimeException | StackOverflowError e) {
                if (attempt == ATTEMPTS || !(e instanceof CommitConflict)) {
                    fail(table, Failure.of(e));
                    return;
                }
            }
        }
    }

    private void fail(TableName table, Failure failure) {
        planner.blockers().fail(table.owner(), Slice.WHOLE, Failure.messageOf(failure));
        runLog.add(RunLog.Outcome.FAILED, table, Slice.WHOLE, Failure.messageOf(failure));
    }

    private void planAndExecute(TableDefinition definition, PlanScope scope) {
        if (definition instanceof Source source && !executor.isDue(source, scope)) {
            return;
        }
        planner.blockers()
                .clear(
                        definition.name(),
                        slice -> definition instanceof Source || scope.covers(slice, workspace.zone()));
        if (definition instanceof Source source) {
            SourcePlan plan = planner.plan(source, scope);
            plan.warnings().forEach(runLog::warn);
            noteBlocked(source, plan.blocked());
            executor.load(plan.accepted(), scope);
        } else if (definition instanceof Model model) {
            ResolvedModel resolved = ResolvedModel.of(workspace.project(), model);
            ModelPlan plan = planner.plan(resolved, scope).accepted();
            plan.warnings().forEach(runLog::warn);
            noteBlocked(model, plan.blocked());
            runLog.spare(model.name(), new SparedSlices(planner, runLog).of(resolved, plan, scope));
            executor.build(resolved, plan, scope);
        } else {
            workspace.stored(definition.name());
        }
    }

    private void noteBlocked(TableDefinition table, Map<Slice, Blocker> blocked) {
        blocked.forEach((slice, blocker) -> {
            planner.blockers().block(table.name(), slice, blocker);
            if (blocker.cause() != Blocker.Cause.GONE && (!slice.isWhole() || blocked.size() == 1)) {
                runLog.add(RunLog.Outcome.BLOCKED, table.name(), table.reportedAs(slice), blocker.why());
            }
        });
    }

    private void expire(TableDefinition table, PlanScope scope) {
        List<Slice> slices = new RetentionPlanner(planner, scope).droppable(table);
        if (!slices.isEmpty()) {
            executor.expire(table, slices);
            slices.forEach(slice -> runLog.add(RunLog.Outcome.DROPPED, table.name(), slice, "keep"));
        }
    }
}
