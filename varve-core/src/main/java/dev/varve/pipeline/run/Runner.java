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
    private final VerifiedTables verified;

    /** The tables that are checked against the lake: those that may need something, and all that they are built from. */
    private final Set<TableName> concerned;

    private final Map<TableName, Failure> failedAtOnce;

    private Runner(
            Planner planner,
            PlanExecutor executor,
            RunLog runLog,
            ProgressListener listener,
            VerifiedTables verified,
            List<String> selectors) {
        this.workspace = planner.workspace();
        this.planner = planner;
        this.tables = new TableUpdater(planner, executor, runLog, listener, verified);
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

    /** Loads what is new, and builds what is stale. */
    public static void run(Lakehouse lakehouse, RunSpec spec, RunLog runLog, ProgressListener listener) {
        Selectors.select(lakehouse.project(), spec.selectors());
        run(
                lakehouse,
                spec,
                runLog,
                listener,
                lakehouse instanceof ProductionLake
                        ? VerifiedTables.of(lakehouse.project(), lakehouse.storage(), lakehouse.services(), spec)
                        : VerifiedTables.none());
    }

    /** Runs in production. Where all is selected, it parses only the models that the index cannot vouch for. */
    public static void run(
            ProjectFiles files, Services services, RunSpec spec, RunLog runLog, ProgressListener listener) {
        if (!spec.selectors().isEmpty()) {
            services.embedded().startSoon();
            run(ProductionLake.of(services.read(files, Set.of()), services, runLog::warn), spec, runLog, listener);
            return;
        }
        VerifiedTables verified = VerifiedTables.of(files, services, spec, services.embedded()::startSoon);
        run(
                ProductionLake.of(services.read(files, verified.unneeded()), services, runLog::warn),
                spec,
                runLog,
                listener,
                verified);
    }

    private static void run(
            Lakehouse lakehouse, RunSpec spec, RunLog runLog, ProgressListener listener, VerifiedTables verified) {
        lakehouse
                .on(spec.date())
                .write(
                        listener::waiting,
                        writer -> inSession(
                                writer, spec, runLog, listener, verified, wrapped(writer, runLog), (runner, run) -> {
                                    runner.run(spec, writer, id -> {});
                                    run.blockers().save(writer.notes());
                                    if (writer.catalog().isProduction() && !listener.wantsToStop()) {
                                        verified.save(
                                                runner.planner,
                                                runner.concerned,
                                                spec.date()
                                                        .orElse(writer.workspace()
                                                                .today()));
                                        lakehouse.services().saveOutlines(lakehouse.project());
                                    }
                                    return runLog;
                                }));
    }

    /** @param recorded is told the id under which production has recorded the project's definitions */
    public void run(RunSpec spec, WriteSession writer, Consumer<String> recorded) {
        executor.begin();
        Map<TableName, PlanScope> scopes = scopes(spec);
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

    private Map<TableName, PlanScope> scopes(RunSpec spec) {
        Map<TableName, PlanScope> scopes = spec.scopes(workspace);
        scopes.keySet().removeIf(verified::holds);
        return scopes;
    }

    /**
     * Says what a run would do, by planning each table against what its inputs would become. It writes nothing, and takes no lock.
     *
     * @param broken the tables that are known to fail, and why
     */
    public static ExpectedTables plan(Workspace workspace, RunSpec spec, RunLog runLog, Map<TableName, String> broken) {
        return plan(workspace, spec, runLog, broken, DryRun.Reach.LANDING_FILES);
    }

    /** As {@link #plan}, but without a plan for the tables that the index vouches for. */
    public static ExpectedTables planNews(
            Workspace workspace, RunSpec spec, RunLog runLog, Map<TableName, String> broken) {
        return plan(
                workspace,
                spec,
                runLog,
                broken,
                DryRun.Reach.LANDING_FILES,
                workspace.catalog().isProduction()
                        ? VerifiedTables.of(workspace.project(), workspace.storage(), workspace.services(), spec)
                                .readOnly()
                        : VerifiedTables.none());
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
        return plan(workspace, spec, runLog, broken, reach, VerifiedTables.none());
    }

    private static ExpectedTables plan(
            Workspace workspace,
            RunSpec spec,
            RunLog runLog,
            Map<TableName, String> broken,
            DryRun.Reach reach,
            VerifiedTables verified) {
        ExpectedTables expected = new ExpectedTables(workspace.catalog());
        Planner planner = Planner.of(workspace, expected::state, workspace.notes());
        PlanExecutor dryRun = new DryRun(expected, runLog, reach, workspace.zone(), Optional.empty());
        Runner runner = new Runner(
                planner,
                workspace.catalog() instanceof PlanExecutor.Wrapper wrapper
                        ? wrapper.aroundDryRun(dryRun, planner, expected)
                        : dryRun,
                runLog,
                ProgressListener.NONE,
                verified,
                spec.selectors());
        broken.forEach((table, why) -> runner.failedAtOnce.put(table, new Failure(why)));
        runner.updateAll(runner.scopes(spec), Runnable::run);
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
                listener::waiting, writer -> inSession(writer, jobs, runLog, listener, wrapped(writer, runLog), work));
    }

    private static BiFunction<PlanExecutor, Planner, PlanExecutor> wrapped(WriteSession writer, RunLog runLog) {
        return (executor, planner) -> writer.catalog() instanceof PlanExecutor.Wrapper wrapper
                ? wrapper.aroundRun(executor, planner, runLog)
                : executor;
    }

    /** @param wrap gives the executor to use, given the one that loads and builds */
    public static <T> T inSession(
            WriteSession writer,
            int jobs,
            RunLog runLog,
            ProgressListener listener,
            BiFunction<PlanExecutor, Planner, PlanExecutor> wrap,
            BiFunction<Runner, RunContext, T> work) {
        return inSession(writer, RunSpec.EVERYTHING.atATime(jobs), runLog, listener, VerifiedTables.none(), wrap, work);
    }

    private static <T> T inSession(
            WriteSession writer,
            RunSpec spec,
            RunLog runLog,
            ProgressListener listener,
            VerifiedTables verified,
            BiFunction<PlanExecutor, Planner, PlanExecutor> wrap,
            BiFunction<Runner, RunContext, T> work) {
        int jobs = spec.jobs();
        return withThreads(jobs, slices -> {
            Planner planner = Planner.of(writer.workspace(), writer.catalog()::state, writer.notes());
            RunContext run = new RunContext(writer, runLog, planner.blockers(), listener, slices, jobs);
            T result = work.apply(
                    new Runner(
                            planner,
                            wrap.apply(new LakeExecutor(run, writer.workspace(), Optional.empty()), planner),
                            runLog,
                            listener,
                            verified,
                            spec.selectors()),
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
