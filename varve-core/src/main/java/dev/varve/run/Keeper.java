package dev.varve.run;

import dev.varve.model.Blueprint;
import dev.varve.model.Inputs;
import dev.varve.model.Obstacle;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.Retention;
import dev.varve.plan.Scope;
import dev.varve.project.Definition;
import dev.varve.project.Model;
import dev.varve.value.Failure;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Drops the slices that {@code keep} lets go, once no reader still needs them. */
record Keeper(Planning planning, LocalDate today) {
    static final String REASON = "keep";

    List<Slice> droppable(Definition definition) {
        List<Slice> expired = definition
                .rules()
                .keep()
                .map(keep -> Retention.expired(
                        keep,
                        planning.states().apply(definition.name()),
                        planning.workspace().zone()))
                .orElse(List.of());
        if (expired.isEmpty()) {
            return expired;
        }
        Set<Slice> needed = new HashSet<>();
        for (Model reader : planning.workspace().project().models()) {
            if (!reader.isView() && reader.reads().inputs().contains(definition.name())) {
                needed.addAll(neededBy(reader, definition.name()).orElse(expired));
            }
        }
        return expired.stream().filter(slice -> !needed.contains(slice)).toList();
    }

    /** What the reader's unbuilt slices will read; nothing, if there is no telling. */
    private Optional<List<Slice>> neededBy(Model reader, TableName table) {
        Blueprint blueprint = Blueprint.of(planning.workspace().project(), reader);
        try {
            Inputs inputs = planning.inputs(blueprint);
            ModelPlan plan = planning.plan(blueprint, inputs, Scope.everything(today));
            if (plan.refusal().isPresent() || plan.blocked().containsKey(Slice.WHOLE)) {
                return Optional.empty();
            }
            Stream<Slice> held = plan.blocked().entrySet().stream()
                    .filter(entry -> entry.getValue().cause() == Obstacle.Cause.FAILED)
                    .map(Map.Entry::getKey);
            return Optional.of(Stream.concat(plan.builds().stream().map(ModelPlan.Build::slice), held)
                    .flatMap(slice -> inputs.of(table).slices(blueprint.window(blueprint.input(table), slice)).stream())
                    .distinct()
                    .toList());
        } catch (Failure e) {
            return Optional.empty();
        }
    }

    /** A tombstone keeps the slice's content id, so that dropping it makes no reader stale. */
    void drop(Run run, Definition definition) {
        TableState state = planning.states().apply(definition.name());
        List<Written> tombstones = droppable(definition).stream()
                .flatMap(slice -> state.receipt(slice).stream())
                .map(receipt -> new Written(
                        new Receipt(
                                receipt.slice(),
                                receipt.contentId(),
                                receipt.version(),
                                receipt.rows(),
                                new Receipt.Dropped()),
                        List.of(),
                        List.of()))
                .toList();
        if (!tombstones.isEmpty()) {
            new Revision("KEEP", state.schema(), tombstones, List.of(), List.of())
                    .commit(run, definition, Optional.empty());
            tombstones.forEach(tombstone ->
                    run.journal().add(Journal.Outcome.DROPPED, definition.name(), tombstone.slice(), REASON));
        }
    }
}
