package dev.varve.run;

import dev.varve.model.ResolvedModel;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.PlanScope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.time.Slice;
import java.util.List;

/** Receives each table's plan. A run executes it, and a dry run only records what it would leave. */
interface PlanExecutor {
    /** Returns whether a source is looked at in this run. */
    default boolean isDue(Source source, PlanScope scope) {
        return true;
    }

    void load(SourcePlan plan, PlanScope scope);

    void build(ResolvedModel resolved, ModelPlan plan, PlanScope scope);

    /** Drops the slices that {@code keep} lets go. */
    void expire(TableDefinition table, List<Slice> slices);
}
