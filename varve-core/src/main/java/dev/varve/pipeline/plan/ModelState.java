package dev.varve.pipeline.plan;

import dev.varve.project.Model;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * What one model is planned from.
 *
 * @param replaced whether the stored table is laid out for another kind or grain, so that all of it goes
 * @param receipts those that the plan may build on
 */
record ModelState(
        ResolvedModel resolved,
        TableState table,
        Inputs inputs,
        PlanScope scope,
        boolean replaced,
        NavigableMap<Slice, Receipt> receipts) {
    static ModelState of(ResolvedModel resolved, TableState own, Inputs inputs, PlanScope scope) {
        TableState table =
                scope.consents().contains(PlanScope.Consent.AS_IF_REOPENED) ? own.withClosed(Optional.empty()) : own;
        Model model = resolved.model();
        Set<Grain> stored = table.grains();
        boolean replaced = !stored.isEmpty() && !stored.equals(Set.copyOf(List.of(model.grain(), model.tableGrain())));
        NavigableMap<Slice, Receipt> receipts = new TreeMap<>(table.receipts());
        // A kind that allows no gaps builds a slice again that keep once dropped.
        receipts.values()
                .removeIf(receipt -> receipt.slice().grain() != model.grain()
                        || (receipt.isDropped() ? !resolved.kind().allowsGaps() : replaced));
        return new ModelState(resolved, table, inputs, scope, replaced, receipts);
    }

    Model model() {
        return resolved.model();
    }

    ZoneId zone() {
        return resolved.zone();
    }

    Optional<Receipt> stored(Slice slice) {
        return Optional.ofNullable(receipts.get(slice)).filter(receipt -> !receipt.isDropped());
    }

    /** Returns whether today's recipe has built a slice. */
    boolean hasBuilt(Receipt receipt) {
        return receipt.recipe().equals(Optional.of(resolved.recipe().hash()));
    }
}
