package dev.varve.run;

import dev.varve.catalog.Overlay;
import dev.varve.catalog.Ownership;
import dev.varve.catalog.WriteSession;
import dev.varve.error.Failure;
import dev.varve.model.ResolvedModel;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.PlanScope;
import dev.varve.project.Model;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.run.context.RunLog;
import dev.varve.schema.TableName;
import dev.varve.table.Fork;
import dev.varve.table.TableSnapshot;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps an environment over production as that moves on. A fork is never merged with what production has gained. It is set aside, the table is planned
 * from production's, and what the old fork has of the planned slices is adopted.
 */
record ForkPlanner(Overlay overlay, Planner planner) {
    /** Returns whether a table is to be forked anew. Otherwise it is planned like any table, as the environment has it. */
    boolean startsAgain(TableDefinition definition, PlanScope scope) {
        TableName name = definition.name();
        Optional<Fork> fork = overlay.fork(name);
        if (fork.isEmpty()) {
            return overlay.fork(name.rejects()).isPresent();
        }
        TableSnapshot production = overlay.production().snapshot(name);
        if (fork.get().replaces(production)
                || Ownership.conflict(definition, production).isPresent()) {
            return false;
        }
        if (overlay.isBehind(name) || overlay.damage(name).isPresent()) {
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

    /** Refuses to set a fork aside that has deliveries which production lacks, and whose files are gone. */
    void guardOnlyCopies(TableName table, PlanScope scope) {
        OnlyCopies.in(planner.workspace(), table)
                .filter(any -> !scope.allowsLoss())
                .ifPresent(slices -> {
                    throw new Failure(
                            "To follow production, the environment would lose deliveries that only it has, and whose files are gone: %s. Nothing was changed. Put the files back, or go ahead with: varve run %s --allow-loss"
                                    .formatted(slices, table));
                });
    }

    /** Adds the builds that lie outside the run's range, which are adopted if they can be, and are not computed. */
    ModelPlan widened(ResolvedModel resolved, ModelPlan plan, PlanScope scope) {
        if (scope.coversAll()) {
            return plan;
        }
        Stream<ModelPlan.Build> outside = planner.plan(resolved, scope.ordinary()).builds().stream()
                .filter(build -> !scope.covers(build.slice(), resolved.zone()));
        return plan.with(Stream.concat(plan.builds().stream(), outside)
                .sorted(Comparator.comparing(ModelPlan.Build::slice))
                .toList());
    }

    /** Removes the forks that no run can bring up to date: those of tables that are no longer defined, and free tables that have lost files. */
    static void prune(WriteSession writer, Overlay overlay, RunLog runLog) {
        for (TableName table : overlay.forked()) {
            if (writer.workspace()
                    .project()
                    .definition(table.owner())
                    .filter(owner -> !(owner instanceof Model view && view.isView()))
                    .isPresent()) {
                continue;
            }
            if (overlay.snapshot(table).isManaged()) {
                writer.unfork(table);
            } else if (overlay.damage(table).isPresent()) {
                writer.unfork(table);
                runLog.warn(
                        "The environment's changes to %s are lost, since production has removed files that they rested on. It reads production's table again."
                                .formatted(table));
            }
        }
    }
}
