package dev.varve.pipeline.run;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.DeliveryHorizon;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.project.KeepPolicy;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.BlockedSlices;
import dev.varve.project.model.Blocker;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the slices that {@code keep} lets go, and that no reader still needs.
 *
 * @param scopes of the tables that the run has brought up to date, as far as it could
 */
record RetentionPlanner(Planner planner, Map<TableName, PlanScope> scopes, RunLog runLog) {
    List<Slice> droppable(TableDefinition definition, PlanScope scope) {
        List<Slice> expired = expired(definition, scope);
        if (expired.isEmpty()) {
            return expired;
        }
        Set<Slice> needed = new HashSet<>(neededByOrphans(definition.name(), expired));
        for (TableDefinition reader : project().definitions().values()) {
            for (TableName input : reader.reads().inputs()) {
                if (input.owner().equals(definition.name()) && !reader.isView()) {
                    needed.addAll(neededBy(reader, input, scope.ordinary()).orElse(expired));
                }
            }
        }
        return expired.stream().filter(slice -> !needed.contains(slice)).toList();
    }

    /** Returns the models that see all slices of one of these tables, and so change when {@code keep} drops some. */
    static Set<TableName> readersOfAll(Project project, Set<TableName> thinned) {
        return project.models().stream()
                .filter(model -> !model.isView()
                        && model.reads().inputs().stream()
                                .anyMatch(input -> thinned.contains(input.owner())
                                        && (model.grain() == Grain.WHOLE
                                                || model.reads().isLatest(input))
                                        && (Input.of(project, input).hasEvents()
                                                || (!model.reads().isLatest(input)
                                                        && model.reads().read().containsKey(input)))))
                .map(Model::name)
                .collect(toSet());
    }

    private Project project() {
        return planner.workspace().project();
    }

    /** Returns the slices that are older than {@code keep} allows. None expire in a table that has failed or is blocked as a whole, or whose grain is about to change. */
    private List<Slice> expired(TableDefinition definition, PlanScope scope) {
        Optional<KeepPolicy> keep = definition.rules().keep();
        if (keep.isEmpty()
                || !project().unread().mistakes().isEmpty()
                || planner.blockers().to(definition.name()).ofTable().isPresent()) {
            return List.of();
        }
        TableState state = planner.states().apply(definition.name());
        ZoneId zone = planner.workspace().zone();
        return state.grains().equals(Set.of(definition.tableGrain()))
                ? keep.get()
                        .expired(
                                state,
                                new DeliveryHorizon(planner, scope.endOfHorizon(zone)).of(definition.name()),
                                zone)
                : List.of();
    }

    /** Returns the slices of a table that a reader has yet to read, or empty if that cannot be worked out. */
    private Optional<List<Slice>> neededBy(TableDefinition reader, TableName table, PlanScope scope) {
        ResolvedModel resolved =
                ResolvedModel.of(project(), reader instanceof Source source ? source.checksAsModel() : (Model) reader);
        try {
            Inputs inputs = planner.inputs(resolved);
            Optional<List<Slice>> unbuilt =
                    reader instanceof Source ? unloaded(reader.name()) : unbuilt(resolved, inputs, table, scope);
            return unbuilt.map(slices -> Stream.concat(slices.stream(), toCome(resolved, inputs.of(table)))
                    .flatMap(slice -> inputs.of(table).slices(resolved.window(resolved.input(table), slice)).stream())
                    .distinct()
                    .toList());
        } catch (Failure e) {
            return Optional.empty();
        }
    }

    /** The reader's slices that the next delivery will build, where those look back for a limited time, as {@code 7d} or a month does. */
    private Stream<Slice> toCome(ResolvedModel resolved, InputTimeline input) {
        Grain grain = resolved.model().grain();
        return Stream.ofNullable(input.delivered().pollLast())
                .filter(newest -> grain != Grain.WHOLE && !newest.isWhole())
                .map(newest -> grain.at(newest.end(resolved.zone()), resolved.zone()))
                .filter(next -> {
                    Window window = resolved.window(input.input(), next);
                    return window.hasStart() && window.mode() != Window.Mode.BY;
                });
    }

    private Optional<List<Slice>> unloaded(TableName source) {
        BlockedSlices waiting = planner.blockers().to(source);
        return waiting.ofTable().isPresent()
                ? Optional.empty()
                : Optional.of(List.copyOf(waiting.bySlice().keySet()));
    }

    private Optional<List<Slice>> unbuilt(ResolvedModel resolved, Inputs inputs, TableName table, PlanScope scope) {
        ModelPlan plan = planner.plan(resolved, inputs, scope);
        if (plan.findings().refusal().isPresent()
                || plan.blocked().ofTable().isPresent()
                || waitsForAnUnselectedModel(resolved.name(), table, scope)) {
            return Optional.empty();
        }
        List<Slice> blocked = waiting(plan).toList();
        // A kind that allows no gaps plans no slice past a failed one.
        Stream<Slice> heldBack = blocked.isEmpty() || resolved.kind().allowsGaps()
                ? Stream.empty()
                : resolved.kind().range(inputs.rangingOver(resolved.model())).stream()
                        .flatMap(range -> range.from(blocked.get(0)).stream())
                        .filter(slice ->
                                planner.state(resolved.name()).receipt(slice).isEmpty());
        return Optional.of(Stream.of(plan.builds().stream().map(ModelPlan.Build::slice), blocked.stream(), heldBack)
                .flatMap(slices -> slices)
                .toList());
    }

    private static Stream<Slice> waiting(ModelPlan plan) {
        return plan.blocked().bySlice().entrySet().stream()
                .filter(entry -> entry.getValue().cause() != Blocker.Cause.INPUT_DROPPED)
                .map(Map.Entry::getKey);
    }

    /** The reader's own plan does not show the slices that it will get once a model which this run has left out is built. */
    private boolean waitsForAnUnselectedModel(TableName reader, TableName kept, PlanScope scope) {
        return Selectors.withInputs(project(), Set.copyOf(project().parents(reader))).stream()
                .filter(table -> !table.equals(kept.owner())
                        && Optional.ofNullable(scopes.get(table))
                                .filter(PlanScope::coversAll)
                                .isEmpty())
                .flatMap(table -> planner.resolved(table).stream())
                .filter(resolved -> !resolved.model().isView())
                .map(resolved -> planner.plan(resolved, scope))
                .anyMatch(plan -> !plan.builds().isEmpty()
                        || plan.blocked()
                                .blockers()
                                .anyMatch(blocker -> blocker.cause() != Blocker.Cause.INPUT_DROPPED));
    }

    /** A model whose file is missing may come back, and would then have a gap. */
    private Set<Slice> neededByOrphans(TableName table, List<Slice> expired) {
        Workspace workspace = planner.workspace();
        Set<Slice> needed = new HashSet<>();
        for (TableName orphan : workspace.catalog().tables()) {
            if (project().writerOf(orphan).isPresent()
                    || project().unread().contains(orphan.owner())
                    || workspace.catalog().tryToRead(orphan).isPresent()) {
                continue;
            }
            List<Slice> unread = workspace.catalog().state(orphan).receipts().values().stream()
                    .flatMap(receipt ->
                            receipt
                                    .input(table)
                                    .filter(stamp -> stamp.window().hasEnd())
                                    .flatMap(InputStamp::newest)
                                    .stream())
                    .max(Comparator.naturalOrder())
                    .stream()
                    .flatMap(lastRead -> expired.stream().filter(slice -> slice.compareTo(lastRead) > 0))
                    .toList();
            if (!unread.isEmpty()) {
                runLog.warn(
                        "keep leaves %s %s for %s, which has not read them. It is an orphan: put its model back, or remove it with DROP TABLE."
                                .formatted(table, Slice.fold(unread), orphan));
            }
            needed.addAll(unread);
        }
        return needed;
    }
}
