package dev.varve.command.environment;

import dev.varve.lake.catalog.Catalog;
import dev.varve.pipeline.commit.BuildCache;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.pipeline.run.PlanExecutor;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Wraps an executor, so that it adopts each slice of a fork whose receipt says what a planned step would say. */
abstract class AdoptingExecutor implements PlanExecutor {
    private final PlanExecutor executor;
    private final Catalog catalog;
    private final ZoneId zone;
    private final Consumer<RunLog.Entry> report;

    /**
     * @param catalog has the tables that adopt
     * @param report takes each slice that has been adopted
     */
    AdoptingExecutor(PlanExecutor executor, Catalog catalog, ZoneId zone, Consumer<RunLog.Entry> report) {
        this.executor = executor;
        this.catalog = catalog;
        this.zone = zone;
        this.report = report;
    }

    /** Returns the fork whose slices a table may adopt, if there is one. */
    abstract Optional<Fork> forkOf(TableName table, PlanScope scope);

    final boolean adopts(TableName table, PlanScope scope) {
        return forkOf(table, scope).filter(fork -> fork.table().isManaged()).isPresent();
    }

    private PlanExecutor executorOf(TableDefinition table, PlanScope scope) {
        return adopts(table.name(), scope)
                ? using(new ForkCache(
                        forkOf(table.name(), scope).orElseThrow(),
                        forkOf(table.name().rejects(), scope),
                        table,
                        catalog,
                        zone,
                        report))
                : executor;
    }

    @Override
    public boolean isDue(Source source, PlanScope scope) {
        return executor.isDue(source, scope);
    }

    @Override
    public boolean update(TableDefinition table, PlanScope scope, Predicate<PlanScope> planAndExecute) {
        return executor.update(
                table,
                adopts(table.name(), scope) && !scope.forces() ? scope.with(PlanScope.Mode.MOSTLY_CACHED) : scope,
                planAndExecute);
    }

    @Override
    public void load(SourcePlan plan, PlanScope scope) {
        executorOf(plan.source(), scope).load(plan, scope);
    }

    @Override
    public void build(ResolvedModel resolved, ModelPlan plan, PlanScope scope) {
        executorOf(resolved.model(), scope).build(resolved, plan, scope);
    }

    @Override
    public void expire(TableDefinition table, List<Slice> slices) {
        executor.expire(table, slices);
    }

    @Override
    public PlanExecutor using(BuildCache cache) {
        return executor.using(cache);
    }
}
