package dev.varve.command.erase;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.run.Planner;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * All that an erase is to write, worked out before anything is.
 *
 * @param tables each after those that it reads
 */
record ErasurePlan(CleanedSlices cleaned, List<Table> tables) {
    /**
     * @param lost the slices that cannot be computed from their receipts, each with the reason
     * @param held those of them that a run would not build from today's inputs either
     * @param current for each slice, the inputs whose latest versions have what it read
     * @param upToDate whether a run had nothing to do for it
     */
    record Table(
            TableSnapshot stored,
            NavigableMap<Slice, String> lost,
            List<Slice> held,
            Map<Slice, Set<TableName>> current,
            boolean upToDate) {}

    static ErasurePlan of(Planner planner, CleanedSlices cleaned, Set<TableName> affected) {
        Catalog catalog = planner.workspace().catalog();
        return new ErasurePlan(
                cleaned,
                inOrderOfReads(affected, catalog).stream()
                        .map(catalog::snapshot)
                        .map(table -> plan(planner, cleaned, table))
                        .toList());
    }

    /** Receipts decide the order, since they may be of orphans, or of queries that have been edited since. */
    private static Set<TableName> inOrderOfReads(Set<TableName> tables, Catalog catalog) {
        Set<TableName> ordered = new LinkedHashSet<>();
        Set<TableName> seen = new HashSet<>();
        tables.forEach(table -> visit(table, tables, catalog, seen, ordered));
        return ordered;
    }

    private static void visit(
            TableName table, Set<TableName> tables, Catalog catalog, Set<TableName> seen, Set<TableName> ordered) {
        if (tables.contains(table) && seen.add(table)) {
            catalog.state(table).receipts().values().stream()
                    .flatMap(receipt -> receipt.inputs().stream())
                    .map(stamp -> stamp.table().owner())
                    .distinct()
                    .forEach(input -> visit(input, tables, catalog, seen, ordered));
            ordered.add(table);
        }
    }

    private static Table plan(Planner planner, CleanedSlices cleaned, TableSnapshot table) {
        TableSnapshot rejects =
                planner.workspace().catalog().snapshot(table.name().rejects());
        NavigableMap<Slice, String> lost = new TreeMap<>();
        Map<Slice, Set<TableName>> current = new HashMap<>();
        for (Slice slice : table.state().slices()) {
            Receipt receipt = table.state().receipt(slice).orElseThrow();
            for (CleanedSlices.Outcome outcome : List.of(
                    cleaned.of(table, slice),
                    receipt.recipe().isEmpty() ? cleaned.of(rejects, slice) : new CleanedSlices.Clean())) {
                if (outcome instanceof CleanedSlices.Lost cause) {
                    lost.put(slice, cause.why());
                }
            }
            current.put(
                    slice,
                    ReceiptReads.stampsOf(receipt)
                            .filter(stamp -> cleaned.readsOf(table, receipt).isCurrent(stamp, receipt))
                            .map(InputStamp::table)
                            .collect(toSet()));
        }
        Optional<ModelPlan> repair = planOfARun(planner, table.name(), lost.keySet());
        Set<Slice> going = repair.stream()
                .flatMap(plan -> Stream.concat(
                        plan.builds().stream().map(ModelPlan.Build::slice), plan.removedFrom(table.state()).stream()))
                .collect(toSet());
        return new Table(
                table,
                lost,
                lost.keySet().stream()
                        .filter(slice -> !going.contains(slice)
                                || table.state().receipt(slice).orElseThrow().isPinned())
                        .toList(),
                current,
                repair.filter(ModelPlan::isIdle).isPresent());
    }

    private static Optional<ModelPlan> planOfARun(Planner planner, TableName table, Set<Slice> repairs) {
        try {
            return planner.resolved(table)
                    .filter(resolved -> !resolved.model().isView())
                    .map(resolved -> planner.plan(
                                    resolved,
                                    planner.inputs(resolved),
                                    PlanScope.everything(planner.workspace().today())
                                            .repairing(repairs))
                            .accepted());
        } catch (Failure e) {
            return Optional.empty();
        }
    }

    /** Names the slices that would have to be built from today's inputs although they are held, or that cannot be built at all. */
    Optional<String> refusal() {
        List<String> held = tables.stream()
                .filter(table -> !table.held.isEmpty())
                .map(table -> "%s (%s)"
                        .formatted(
                                Slice.in(table.stored.name(), table.held),
                                requireNonNull(table.lost.get(table.held.get(0)))
                                        .replaceFirst("(?s)\\.( .*)?$", "")))
                .toList();
        return held.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "Nothing was erased. These slices may hold what the rows have made, and cannot be built again as they were: %s. With --allow-loss, they are built from today's inputs and queries, which may restate them."
                                .formatted(String.join("; ", held)));
    }
}
