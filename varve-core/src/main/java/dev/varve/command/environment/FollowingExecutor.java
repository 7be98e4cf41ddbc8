package dev.varve.command.environment;

import dev.varve.lake.catalog.Ownership;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.run.PlanExecutor;
import dev.varve.pipeline.run.Planner;
import dev.varve.project.Model;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.TableName;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Keeps an environment over production as that moves on. A fork is never merged with what production has gained. It is set aside, the table is
 * planned from production's, and what the old fork has of the planned slices is adopted. That only keeps what was there, and is no news.
 */
class FollowingExecutor extends AdoptingExecutor {
    private final EnvironmentCatalog catalog;
    private final Planner planner;
    private final Consumer<TableName> unfork;

    /** @param unfork is told of a table that has been set aside, and needs nothing that production's lacks */
    public FollowingExecutor(
            PlanExecutor executor, EnvironmentCatalog catalog, Planner planner, Consumer<TableName> unfork) {
        super(executor, catalog, planner.workspace().zone(), entry -> {});
        this.catalog = catalog;
        this.planner = planner;
        this.unfork = unfork;
    }

    @Override
    Optional<Fork> forkOf(TableName table, PlanScope scope) {
        return scope.forces() ? Optional.empty() : catalog.aside(table);
    }

    /** Only production reads a feed. */
    @Override
    public boolean isDue(Source source, PlanScope scope) {
        return source.feed().isEmpty() && super.isDue(source, scope);
    }

    @Override
    public boolean update(TableDefinition table, PlanScope scope, Predicate<PlanScope> planAndExecute) {
        if (!startsAgain(table, scope)) {
            return super.update(table, scope, planAndExecute);
        }
        TableName name = table.name();
        catalog.irreplaceableDeliveries(
                        name, planner.workspace().project(), planner.workspace().lister())
                .filter(any -> !scope.allowsLoss())
                .ifPresent(slices -> {
                    throw new Failure(
                            "To follow production, the environment would lose deliveries that only it has, and whose files are gone: %s. Nothing was changed. Put the files back, or go ahead with: varve run %s --allow-loss"
                                    .formatted(slices, name));
                });
        catalog.setAside(name);
        try {
            boolean neededNothing = super.update(table, scope, planAndExecute);
            if (neededNothing) {
                unfork.accept(name);
            }
            return neededNothing;
        } finally {
            catalog.putBack(name);
        }
    }

    /** Returns whether a table is to be forked anew. Otherwise it is planned like any table, as the environment has it. */
    private boolean startsAgain(TableDefinition definition, PlanScope scope) {
        TableName name = definition.name();
        Optional<Fork> fork = catalog.fork(name);
        if (fork.isEmpty()) {
            return catalog.fork(name.rejects()).isPresent();
        }
        TableSnapshot production = catalog.production().snapshot(name);
        if (fork.get().replaces(production)
                || Ownership.conflict(definition, production).isPresent()) {
            return false;
        }
        if (catalog.isBehind(name) || catalog.damage(name).isPresent()) {
            return true;
        }
        // Where the definition is production's, a slice may have come to equal production's again, as it does when an
        // edit is taken back.
        if (definition instanceof Model model) {
            ResolvedModel resolved = ResolvedModel.of(planner.workspace().project(), model);
            return !scope.forces()
                    && production.state().wasBuiltBy(resolved.recipe())
                    && !planner.plan(resolved, scope).isIdle();
        }
        return definition instanceof Source source
                && !scope.forces()
                && !planner.plan(source, scope).isIdle();
    }

    /** Adds the builds that lie outside the run's range, which are adopted if they can be, and are not computed. */
    @Override
    public void build(ResolvedModel resolved, ModelPlan plan, PlanScope scope) {
        Stream<ModelPlan.Build> outside = scope.coversAll() || !adopts(resolved.name(), scope)
                ? Stream.empty()
                : planner.plan(resolved, scope.ordinary()).builds().stream()
                        .filter(build -> !scope.covers(build.slice(), resolved.zone()));
        super.build(
                resolved,
                plan.with(Stream.concat(plan.builds().stream(), outside)
                        .sorted(Comparator.comparing(ModelPlan.Build::slice))
                        .toList()),
                scope);
    }
}
