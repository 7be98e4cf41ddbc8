package dev.varve.pipeline.run;

import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Says what a run would do, by planning each table against what its inputs would become. It writes nothing, and takes no lock. */
public final class Plans {
    private Plans() {}

    /** @param broken the tables that are known to fail, and why */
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
        PlanExecutor executor = workspace.catalog() instanceof PlanExecutor.Wrapper wrapper
                ? wrapper.aroundDryRun(dryRun, planner, expected)
                : dryRun;
        new Runner(
                        planner,
                        executor,
                        Turns.withoutLocks(planner, executor),
                        runLog,
                        ProgressListener.NONE,
                        verified,
                        spec)
                .foresee(broken);
        return expected;
    }
}
