package dev.varve.run;

import dev.varve.commit.Offer;
import dev.varve.model.ResolvedModel;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.PlanScope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.schema.TableName;
import dev.varve.table.Fork;
import dev.varve.time.Slice;
import java.util.List;
import java.util.Optional;

/** Receives each table's plan. A run executes it, and a dry run only records what it would leave. */
interface PlanExecutor {
    /** Returns whether a source is looked at in this run. */
    default boolean isDue(Source source, PlanScope scope) {
        return true;
    }

    /** Returns the fork whose slices a table may adopt, if there is one. */
    Optional<Fork> offer(TableName table);

    void load(SourcePlan plan, PlanScope scope, Optional<Offer> offer);

    void build(ResolvedModel resolved, ModelPlan plan, PlanScope scope, Optional<Offer> offer);

    /** Ends the work on a table whose fork was set aside, and whose plan differs in nothing from production's table unless it was committed. */
    void followProduction(TableName table);

    /** Drops the slices that {@code keep} lets go. */
    void expire(TableDefinition table, List<Slice> slices);
}
