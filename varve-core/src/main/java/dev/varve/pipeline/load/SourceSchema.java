package dev.varve.pipeline.load;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.commit.TableUpdate;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.shared.receipt.NeighbourNotations;
import dev.varve.shared.receipt.NotationHistory;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.time.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a source's deliveries have settled so far, committed or not: its columns, and the notations of their numbers and dates. */
final class SourceSchema {
    private final Catalog catalog;
    private final SourcePlan plan;
    private final Map<String, List<String>> formerNames = new HashMap<>();
    private boolean buildsOnStored;
    private List<SettledColumn> settled;
    private NotationHistory notations;
    private Optional<Schema> written = Optional.empty();

    /** All that the reading of a delivery takes from the others. */
    record Basis(List<SettledColumn> columns, NeighbourNotations neighbours) {}

    SourceSchema(Catalog catalog, SourcePlan plan) {
        this.catalog = catalog;
        this.plan = plan;
        this.buildsOnStored = plan.start() == SourcePlan.Start.KEEP_COLUMNS;
        this.settled = storedColumns();
        this.notations = storedNotations();
    }

    TableSnapshot table() {
        return catalog.snapshot(plan.source().name());
    }

    private List<SettledColumn> storedColumns() {
        return table().settledColumns().filter(stored -> buildsOnStored).orElse(List.of());
    }

    private NotationHistory storedNotations() {
        return new NotationHistory(table().state().receipts().values().stream()
                .filter(receipt -> receipt.slice().grain() == plan.source().tableGrain()
                        && !plan.drops().contains(receipt.slice()))
                .toList());
    }

    boolean hasColumns() {
        return !settled.isEmpty();
    }

    /** Returns whether the stored rows are in these columns, and are not about to be replaced. */
    boolean buildsOnStored() {
        return buildsOnStored;
    }

    Schema columns() {
        return written.orElse(table().metadata().fileSchema());
    }

    NotationHistory notations() {
        return notations;
    }

    Basis basisFor(SourcePlan.Load load) {
        return new Basis(
                settled, notations.neighboursOf(load.slice(), !load.kept().isEmpty()));
    }

    void takeFrom(TableSnapshot other) {
        settled = other.settledColumns().orElse(List.of());
        written = Optional.of(other.metadata().fileSchema());
    }

    void add(DeliveryLoader.Loaded loaded) {
        notations.put(loaded.result().slice(), loaded.result().rows().receipt().notations());
        loaded.ingested().ifPresent(ingested -> {
            settled = ingested.settled();
            written = Optional.of(loaded.result().schema());
            ingested.formerNames()
                    .forEach((name, former) -> formerNames.merge(
                            name,
                            former,
                            (one, other) -> Stream.concat(one.stream(), other.stream())
                                    .distinct()
                                    .toList()));
        });
    }

    /** Returns the update that stores some deliveries with these columns. */
    TableUpdate update(List<SliceResult> results, List<Slice> drops) {
        return TableUpdate.of("LOAD", columns(), results, drops)
                .renaming(formerNames)
                .with(update -> written.ifPresent(any -> update.settleColumns(settled)));
    }

    void rowsAreCommitted() {
        buildsOnStored = true;
    }

    /** Forgets all that is not committed. */
    void rollBack() {
        settled = storedColumns();
        notations = storedNotations();
        written = Optional.empty();
    }
}
