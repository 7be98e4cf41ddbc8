package dev.varve.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.lake.catalog.Catalog;
import dev.varve.pipeline.commit.BuildCache;
import dev.varve.pipeline.plan.HeldChanges;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.project.TableDefinition;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The tables as a dry run expects them to be after its steps so far. */
public final class ExpectedTables {
    private final Catalog catalog;
    private final Map<TableName, TableState> expected = new HashMap<>();
    private final Map<TableName, ModelPlan> plans = new HashMap<>();
    private final Map<TableName, NavigableMap<Slice, Receipt>> atBest = new HashMap<>();

    ExpectedTables(Catalog catalog) {
        this.catalog = catalog;
    }

    public TableState state(TableName table) {
        return hasChanged(table) ? requireNonNull(expected.get(table)) : catalog.state(table);
    }

    boolean hasChanged(TableName table) {
        return expected.containsKey(table);
    }

    /** Returns what a table's readers would find if all that is written again came out the same. It is empty if nothing is written. */
    Optional<TableState> atBest(TableName table) {
        return Optional.ofNullable(atBest.get(table))
                .map(receipts -> state(table).withReceipts(receipts));
    }

    /** Returns a model's plan, unless it has failed or was not selected. */
    public Optional<ModelPlan> planOf(TableName table) {
        return Optional.ofNullable(plans.get(table));
    }

    public HeldChanges held(TableName table) {
        return planOf(table).map(ModelPlan::held).orElse(HeldChanges.NONE);
    }

    /** A model is planned again after {@code keep} has thinned its input, and the first plan has the news. */
    void note(TableName table, ModelPlan plan) {
        plans.putIfAbsent(table, plan);
    }

    public void expect(TableName table, TableState state) {
        expected.put(table, state);
    }

    /** Expects slices from a cache, in the columns that they have there. */
    void expect(TableName table, BuildCache cache, List<Receipt> receipts) {
        if (!receipts.isEmpty()) {
            NavigableMap<Slice, Receipt> all = new TreeMap<>(state(table).receipts());
            receipts.forEach(receipt ->
                    all.put(receipt.slice(), receipt.committedAt(state(table).version() + 1)));
            cache.history(all).ifPresent(rows -> all.put(SliceLayout.HISTORY_ROWS, rows.receipt()));
            expect(table, cache.table().state().withReceipts(all));
        }
    }

    /** Expects one commit to a table and to its rejects. */
    void expect(
            TableDefinition definition,
            Map<Slice, Receipt.Origin> written,
            AppliedSettings settings,
            Collection<Slice> removed) {
        if (written.isEmpty() && removed.isEmpty()) {
            return;
        }
        Map<Slice, String> contents =
                written.keySet().stream().collect(toMap(slice -> slice, slice -> Digest.randomId()));
        for (TableName table : definition.quarantines()
                ? List.of(definition.name(), definition.name().rejects())
                : List.of(definition.name())) {
            TableState before = state(table);
            NavigableMap<Slice, Receipt> receipts = new TreeMap<>(before.receipts());
            removed.forEach(receipts::remove);
            written.forEach((slice, origin) -> receipts.put(
                    slice, new Receipt(slice, requireNonNull(contents.get(slice)), before.version() + 1, 1, origin)));
            expect(table, before.next(receipts, settings));
            NavigableMap<Slice, Receipt> best = new TreeMap<>(receipts);
            best.replaceAll((slice, receipt) -> before.stored(slice).orElse(receipt));
            atBest.put(table, best);
        }
    }
}
