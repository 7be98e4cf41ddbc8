package dev.varve.command.erase;

import dev.varve.pipeline.run.Planner;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Brings the receipts of one table in line with its inputs' new ids, so that an erase makes no slice stale, and none fresh. It takes the slices in order. */
final class Restamping {
    private final Planner planner;
    private final CleanedSlices cleaned;
    private final ErasurePlan.Table table;
    private final Map<String, Optional<Inputs>> inputs = new HashMap<>();
    private Optional<Receipt> before = Optional.empty();

    Restamping(Planner planner, CleanedSlices cleaned, ErasurePlan.Table table) {
        this.planner = planner;
        this.cleaned = cleaned;
        this.table = table;
    }

    /** Takes the receipt that the last slice now has. */
    void passed(Receipt receipt) {
        before = Optional.of(receipt);
    }

    /** @param rewritten whether the slice gets other rows or rejects */
    Receipt.Origin originOf(Receipt receipt, boolean rewritten) {
        if (receipt.origin() instanceof Receipt.Delivered delivered) {
            return rewritten
                    ? delivered.withFiles(delivered.files().stream()
                            .map(file -> file.renewed(file.eventHours()))
                            .toList())
                    : delivered;
        }
        Receipt.Computed origin = (Receipt.Computed) receipt.origin();
        Set<TableName> current = table.current().getOrDefault(receipt.slice(), Set.of());
        if (current.isEmpty() || table.lost().containsKey(receipt.slice())) {
            return origin;
        }
        ResolvedModel resolved = cleaned.readsOf(table.stored(), receipt).resolved();
        Optional<Inputs> now = inputs.computeIfAbsent(origin.recipe(), any -> ReceiptReads.inputs(planner, resolved));
        UnaryOperator<InputStamp> moved = stamp -> now.filter(any -> current.contains(stamp.table()))
                .map(all ->
                        stamp.movedTo(all.of(stamp.table()).state().version(), all.contentNow(stamp, receipt.slice())))
                .filter(other -> !other.digest().equals(stamp.digest()))
                .orElse(stamp);
        UnaryOperator<InputStamp> chained = stamp -> !current.contains(stamp.table())
                        || resolved.previous().orElseThrow().follows(receipt, before)
                ? stamp
                : resolved.previous()
                        .orElseThrow()
                        .stamp(
                                receipt.slice(),
                                before,
                                planner.state(resolved.name()).version() + 1);
        return origin.reading(
                origin.inputs().stream().map(moved).toList(), origin.previous().map(chained));
    }
}
