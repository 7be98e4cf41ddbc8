package dev.varve.pipeline.run;

import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds, for the report, the slices that this run would have rebuilt had it not compared values. */
record SparedSlices(Planner planner, RunLog runLog) {
    /** Returns the slices that the plan leaves alone, although they read one that was written again or is spared itself. */
    Set<Slice> of(ResolvedModel resolved, ModelPlan plan, PlanScope scope) {
        Set<Slice> spared = new HashSet<>();
        TableState own = planner.state(resolved.name());
        for (Input input : resolved.inputs()) {
            TableState state = planner.state(input.table());
            NavigableMap<Slice, Receipt> touched = new TreeMap<>();
            Stream.concat(
                            runLog.written(input.table()).stream()
                                    .flatMap(slice -> state.receipt(slice).filter(Receipt::wasCompared).stream()),
                            runLog.spared(input.table()).stream().flatMap(slice -> state.receipt(slice).stream()))
                    .forEach(receipt -> touched.put(receipt.slice(), receipt));
            if (touched.isEmpty() || resolved.mode(input) == Window.Mode.BY) {
                continue;
            }
            InputTimeline timeline = new InputTimeline(input, state.withReceipts(touched), resolved.zone());
            own.receipts().values().stream()
                    .filter(receipt -> scope.covers(receipt.slice(), resolved.zone()))
                    .filter(receipt -> receipt.input(input.table())
                            .filter(stamp -> stamp.pin().isEmpty())
                            .flatMap(stamp -> timeline.readsOneSlice(stamp.window())
                                    ? stamp.newest().map(touched::get)
                                    : timeline.read(stamp.window()).newest())
                            .isPresent())
                    .forEach(receipt -> spared.add(resolved.model().layout().storedAs(receipt.slice())));
        }
        Stream.of(
                        plan.builds().stream().map(ModelPlan.Build::slice),
                        plan.drops().stream(),
                        plan.blocked().bySlice().keySet().stream(),
                        plan.held().reasons().keySet().stream())
                .flatMap(slices -> slices)
                .forEach(slice -> spared.remove(resolved.model().layout().storedAs(slice)));
        return plan.blocked().ofTable().isPresent() ? Set.of() : spared;
    }
}
