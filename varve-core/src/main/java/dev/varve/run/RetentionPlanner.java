package dev.varve.run;

import dev.varve.error.Failure;
import dev.varve.model.Blocker;
import dev.varve.model.Inputs;
import dev.varve.model.ResolvedModel;
import dev.varve.plan.DeliveredThrough;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.PlanScope;
import dev.varve.plan.Retention;
import dev.varve.project.KeepPolicy;
import dev.varve.project.Model;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.TableState;
import dev.varve.schema.TableName;
import dev.varve.time.Slice;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the slices that {@code keep} lets go, and that no reader still needs. */
record RetentionPlanner(Planner planner, PlanScope scope) {

    List<Slice> droppable(TableDefinition definition) {
        List<Slice> expired = expired(definition);
        if (expired.isEmpty()) {
            return expired;
        }
        Set<Slice> needed = new HashSet<>();
        for (Model reader : planner.workspace().project().models()) {
            for (TableName input : reader.reads().inputs()) {
                if (!reader.isView() && input.owner().equals(definition.name())) {
                    needed.addAll(neededBy(reader, input).orElse(expired));
                }
            }
        }
        return expired.stream().filter(slice -> !needed.contains(slice)).toList();
    }

    /**
     * Returns the slices that are older than {@code keep} allows. None expire in a table that has failed or is blocked as a whole, or whose
     * grain is about to change.
     */
    private List<Slice> expired(TableDefinition definition) {
        Optional<KeepPolicy> keep = definition.rules().keep();
        if (keep.isEmpty() || planner.blockers().to(definition.name()).containsKey(Slice.WHOLE)) {
            return List.of();
        }
        TableState state = planner.states().apply(definition.name());
        ZoneId zone = planner.workspace().zone();
        return state.grains().equals(Set.of(definition.tableGrain()))
                ? Retention.expired(
                        keep.get(),
                        state,
                        new DeliveredThrough(planner, scope.endOfHorizon(zone)).of(definition.name()),
                        zone)
                : List.of();
    }

    /** Returns the slices of a table that a reader has yet to read, or empty if that cannot be worked out. */
    private Optional<List<Slice>> neededBy(Model reader, TableName table) {
        ResolvedModel resolved = ResolvedModel.of(planner.workspace().project(), reader);
        try {
            Inputs inputs = planner.inputs(resolved);
            ModelPlan plan = planner.plan(resolved, inputs, scope.ordinary());
            if (plan.refusal().isPresent() || plan.blocked().containsKey(Slice.WHOLE)) {
                return Optional.empty();
            }
            Stream<Slice> held = plan.blocked().entrySet().stream()
                    .filter(entry -> entry.getValue().cause() == Blocker.Cause.FAILED)
                    .map(Map.Entry::getKey);
            return Optional.of(Stream.concat(plan.builds().stream().map(ModelPlan.Build::slice), held)
                    .flatMap(slice -> inputs.of(table).slices(resolved.window(resolved.input(table), slice)).stream())
                    .distinct()
                    .toList());
        } catch (Failure e) {
            return Optional.empty();
        }
    }
}
