package dev.varve.pipeline.run;

import dev.varve.pipeline.commit.BuildCache;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.function.Predicate;

/** Carries out each table's plan. A run's executor loads and builds, and a dry run's only notes what that would leave. */
public interface PlanExecutor {
    /** A catalog whose tables need more than their plans implements this, to put an executor of its own around each run's. */
    interface Wrapper {
        PlanExecutor aroundRun(PlanExecutor executor, Planner planner, RunLog runLog);

        PlanExecutor aroundDryRun(PlanExecutor executor, Planner planner, ExpectedTables expected);
    }

    /** Is called once the project has been found valid, and before any table is planned. */
    default void begin() {}

    /** Returns whether a source is looked at in this run. */
    boolean isDue(Source source, PlanScope scope);

    /**
     * Brings one table up to date, and returns whether it needed nothing.
     *
     * @param planAndExecute plans the table, hands the plan to this executor, and returns the same
     */
    default boolean update(TableDefinition table, PlanScope scope, Predicate<PlanScope> planAndExecute) {
        return planAndExecute.test(scope);
    }

    void load(SourcePlan plan, PlanScope scope);

    void build(ResolvedModel resolved, ModelPlan plan, PlanScope scope);

    /** Drops the slices that {@code keep} lets go. */
    void expire(TableDefinition table, List<Slice> slices);

    /** Returns an executor for one table, which computes only what the cache lacks. */
    PlanExecutor using(BuildCache cache);
}
