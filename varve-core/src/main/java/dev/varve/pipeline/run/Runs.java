package dev.varve.pipeline.run;

import dev.varve.lake.workspace.Lakehouse;
import dev.varve.lake.workspace.ProductionLake;
import dev.varve.lake.workspace.Services;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.project.Project;
import dev.varve.project.ProjectFiles;
import dev.varve.project.Selectors;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** Sets up a {@link Runner} that writes: the lake's lock, the threads, and the index. */
public final class Runs {
    private Runs() {}

    /** Loads what is new, and builds what is stale. */
    public static void run(Lakehouse lakehouse, RunSpec spec, RunLog runLog, ProgressListener listener) {
        if (Selectors.select(lakehouse.project(), spec.selectors()).isEmpty()
                && !spec.selectors().isEmpty()) {
            runLog.warn("All that is selected is also excluded.");
        }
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
        Project project = services.read(files, verified.unneeded()).requireWhole();
        run(ProductionLake.of(project, services, runLog::warn), spec, runLog, listener, verified);
    }

    private static void run(
            Lakehouse lakehouse, RunSpec spec, RunLog runLog, ProgressListener listener, VerifiedTables verified) {
        lakehouse.project().unread().warnings().forEach(runLog::warn);
        BiFunction<Runner, RunContext, RunLog> work = (runner, run) -> {
            runner.run(run.writer(), id -> {});
            if (run.catalog().isProduction() && !listener.wantsToStop()) {
                runner.saveIndex();
                lakehouse.services().saveOutlines(lakehouse.project());
            }
            return runLog;
        };
        lakehouse
                .on(spec.date())
                .share(
                        listener,
                        writer -> inSession(writer, spec, runLog, listener, verified, wrapped(writer, runLog), work));
    }

    /** Waits for a still lake for some work, and notes the failures that it leaves. */
    public static <T> T underLock(
            Lakehouse lakehouse,
            int jobs,
            RunLog runLog,
            ProgressListener listener,
            BiFunction<Runner, RunContext, T> work) {
        return lakehouse.write(
                listener,
                writer -> inSession(
                        writer, RunSpec.EVERYTHING.atATime(jobs), runLog, listener, wrapped(writer, runLog), work));
    }

    private static BiFunction<PlanExecutor, Planner, PlanExecutor> wrapped(WriteSession writer, RunLog runLog) {
        return (executor, planner) -> writer.catalog() instanceof PlanExecutor.Wrapper wrapper
                ? wrapper.aroundRun(executor, planner, runLog)
                : executor;
    }

    /**
     * @param writer must have the lake to itself
     * @param wrap gives the executor to use, given the one that loads and builds
     */
    public static <T> T inSession(
            WriteSession writer,
            RunSpec spec,
            RunLog runLog,
            ProgressListener listener,
            BiFunction<PlanExecutor, Planner, PlanExecutor> wrap,
            BiFunction<Runner, RunContext, T> work) {
        return inSession(writer, spec, runLog, listener, VerifiedTables.none(), wrap, work);
    }

    private static <T> T inSession(
            WriteSession writer,
            RunSpec spec,
            RunLog runLog,
            ProgressListener listener,
            VerifiedTables verified,
            BiFunction<PlanExecutor, Planner, PlanExecutor> wrap,
            BiFunction<Runner, RunContext, T> work) {
        return Runner.withThreads(spec.jobs(), slices -> {
            Planner planner = Planner.of(writer.workspace(), writer.catalog()::state, writer.notes());
            RunContext run = new RunContext(writer, runLog, planner.blockers(), listener, slices, spec.jobs());
            PlanExecutor executor = wrap.apply(new LakeExecutor(run, writer.workspace(), Optional.empty()), planner);
            T result = work.apply(
                    new Runner(planner, executor, Turns.of(run, planner, executor), runLog, listener, verified, spec),
                    run);
            run.blockers().save(writer, any -> true);
            return result;
        });
    }
}
