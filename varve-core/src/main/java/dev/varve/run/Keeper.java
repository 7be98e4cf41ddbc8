package dev.varve.run;

import dev.varve.model.Blueprint;
import dev.varve.model.Inputs;
import dev.varve.model.Obstacle;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.Reach;
import dev.varve.plan.Retention;
import dev.varve.plan.Scope;
import dev.varve.project.Definition;
import dev.varve.project.Keep;
import dev.varve.project.Model;
import dev.varve.value.Failure;
import dev.varve.value.InputStamp;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Drops the slices that {@code keep} lets go, once no reader still needs them. */
record Keeper(Planning planning, Scope scope) {
    static final String REASON = "keep";

    List<Slice> droppable(Definition definition) {
        List<Slice> expired = expired(definition);
        if (expired.isEmpty()) {
            return expired;
        }
        Set<Slice> needed = new HashSet<>();
        for (Model reader : planning.workspace().project().models()) {
            for (TableName input : reader.reads().inputs()) {
                if (!reader.isView() && input.owner().equals(definition.name())) {
                    needed.addAll(neededBy(reader, input).orElse(expired));
                }
            }
        }
        return expired.stream().filter(slice -> !needed.contains(slice)).toList();
    }

    /** A table that has failed or waits as a whole is left as it is, and so is one that is still sliced in another way. */
    private List<Slice> expired(Definition definition) {
        Optional<Keep> keep = definition.rules().keep();
        if (keep.isEmpty() || planning.obstacles().to(definition.name()).containsKey(Slice.WHOLE)) {
            return List.of();
        }
        TableState state = planning.states().apply(definition.name());
        ZoneId zone = planning.workspace().zone();
        return state.grains().equals(Set.of(definition.tableGrain()))
                ? Retention.expired(
                        keep.get(), state, new Reach(planning, scope.endOfHorizon(zone)).of(definition.name()), zone)
                : List.of();
    }

    /** What the reader's unbuilt slices will read; nothing, if there is no telling. */
    private Optional<List<Slice>> neededBy(Model reader, TableName table) {
        Blueprint blueprint = Blueprint.of(planning.workspace().project(), reader);
        try {
            Inputs inputs = planning.inputs(blueprint);
            ModelPlan plan = planning.plan(blueprint, inputs, scope.ordinary());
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
        List<Slice> slices = droppable(definition);
        if (!slices.isEmpty()) {
            TableState state = planning.states().apply(definition.name());
            List<Written> rejects =
                    tombstones(planning.states().apply(definition.name().rejects()), slices);
            new Revision("KEEP", state.schema(), tombstones(state, slices), rejects, List.of())
                    .commit(run, definition, Optional.empty());
            slices.forEach(slice -> run.journal().add(Journal.Outcome.DROPPED, definition.name(), slice, REASON));
            orphansThatLack(definition.name(), slices)
                    .forEach(orphan -> run.journal()
                            .warn(
                                    "keep has dropped slices of %s that %s never read. It is an orphan: put its model back, or remove it with DROP TABLE."
                                            .formatted(definition.name(), orphan)));
        }
    }

    /** A reader whose file has gone astray cannot hold slices back, so its loss is at least told. */
    private List<TableName> orphansThatLack(TableName table, List<Slice> dropped) {
        Workspace workspace = planning.workspace();
        return workspace.lake().tables().stream()
                .filter(other -> workspace.project().writerOf(other).isEmpty()
                        && workspace.tryToRead(other).isEmpty())
                .filter(orphan -> planning.state(orphan).receipts().values().stream()
                        .flatMap(receipt -> receipt.input(table).flatMap(InputStamp::newest).stream())
                        .max(Comparator.naturalOrder())
                        .filter(lastRead -> lastRead.compareTo(dropped.get(dropped.size() - 1)) < 0)
                        .isPresent())
                .toList();
    }

    private static List<Written> tombstones(TableState table, List<Slice> slices) {
        return slices.stream()
                .flatMap(slice -> table.receipt(slice).stream())
                .map(receipt -> new Written(receipt.withOrigin(new Receipt.Dropped()), List.of(), List.of()))
                .toList();
    }
}
