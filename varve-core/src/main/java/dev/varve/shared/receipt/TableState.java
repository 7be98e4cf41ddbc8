package dev.varve.shared.receipt;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.shared.error.Failure;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.ClosedPeriod;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * All that planning needs to know of one version of a table.
 *
 * @param version -1 if the table does not exist
 * @param generation changes when the schema changes in any other way than by a new column
 * @param typeIds the same for each column alone
 * @param addedColumns those that the table has gained since the base of those ids began
 */
public record TableState(
        TableName name,
        long version,
        Schema schema,
        String generation,
        ColumnIds typeIds,
        Set<String> addedColumns,
        NavigableMap<Slice, Receipt> receipts,
        Map<String, Recipe> recipes,
        AppliedSettings settings,
        Optional<ClosedPeriod> closed) {
    public static TableState absent(TableName name) {
        return new TableState(
                name,
                -1,
                Schema.EMPTY,
                "",
                ColumnIds.of(""),
                Set.of(),
                Collections.emptyNavigableMap(),
                Map.of(),
                AppliedSettings.NONE,
                Optional.empty());
    }

    public boolean exists() {
        return version >= 0;
    }

    /** Returns whether it is someone else's table, whose partitions are its slices. */
    public boolean hasForeignSlices() {
        return receipt(Slice.WHOLE)
                .filter(all -> all.origin() instanceof Receipt.Foreign)
                .isPresent();
    }

    public Optional<Receipt> receipt(Slice slice) {
        return Optional.ofNullable(receipts.get(slice));
    }

    /** Returns the receipt of a slice that is there, and that {@code keep} has not dropped. */
    public Optional<Receipt> stored(Slice slice) {
        return receipt(slice).filter(receipt -> !receipt.isDropped());
    }

    /** The receipts of {@link #slices}. */
    public Stream<Receipt> stored() {
        return receipts.values().stream().filter(receipt -> !receipt.isDropped());
    }

    /** The landing files of all its deliveries. */
    public Stream<LoadedFile> loadedFiles() {
        return receipts.values().stream().flatMap(receipt -> receipt.files().stream());
    }

    /** Returns the recipe by which one of its slices was computed. */
    public Recipe recipeOf(Receipt receipt) {
        return requireNonNull(recipes.get(receipt.recipe().orElseThrow()));
    }

    /** Applies a change to each receipt, and returns those that come out different. */
    public List<Receipt> changedReceipts(UnaryOperator<Receipt> change) {
        return receipts.values().stream()
                .map(change)
                .filter(receipt -> !receipt.equals(receipts.get(receipt.slice())))
                .toList();
    }

    /** Returns whether a stored slice was built by this recipe, on whatever date. */
    public boolean wasBuiltBy(Recipe recipe) {
        return recipes.containsKey(recipe.hash())
                || (recipe.parts().containsKey(Recipe.TODAY)
                        && recipes.values().stream().map(Recipe::undatedHash).anyMatch(recipe.undatedHash()::equals));
    }

    /** The slices that hold rows or are empty, but not those that {@code keep} dropped. */
    public List<Slice> slices() {
        return stored().map(Receipt::slice).toList();
    }

    /** Returns the slice that someone means by its name, or by a date in it. */
    public Slice find(Slice asked) {
        return grains().stream()
                .min(Comparator.naturalOrder())
                .orElse(Grain.WHOLE)
                .find(asked);
    }

    /** The receipt of the given slice, or else of the whole table or its newest slice. */
    public Receipt require(Optional<Slice> slice) {
        List<Slice> slices = slices();
        Optional<Receipt> found = slice.map(this::find)
                .or(() -> slices.contains(Slice.WHOLE)
                        ? Optional.of(Slice.WHOLE)
                        : slices.stream().max(Comparator.naturalOrder()))
                .flatMap(this::receipt);
        if (found.filter(Receipt::isDropped).isPresent()) {
            throw new Failure(found.get().slice().in(name) + " was dropped by keep.");
        }
        return found.orElseThrow(() -> new Failure("%s has no slice%s. %s"
                .formatted(
                        name,
                        slice.map(wanted -> " " + wanted).orElse("s"),
                        slices.equals(List.of(Slice.WHOLE))
                                ? "It is one whole."
                                : slices.isEmpty() ? "See varve status." : "It has " + Slice.fold(slices) + ".")));
    }

    public TableState withReceipts(NavigableMap<Slice, Receipt> others) {
        return new TableState(
                name, version, schema, generation, typeIds, addedColumns, others, recipes, settings, closed);
    }

    public TableState withClosed(Optional<ClosedPeriod> other) {
        return new TableState(
                name, version, schema, generation, typeIds, addedColumns, receipts, recipes, settings, other);
    }

    /** Returns whether a slice, stored or not, lies in a closed period. */
    public boolean isClosed(Slice slice) {
        return closed.isPresent() && closed.get().covers(slice);
    }

    /** The stored slices that are closed. */
    public List<Slice> closedSlices() {
        return slices().stream().filter(this::isClosed).toList();
    }

    /** Returns the table as it would be after one more commit that changes no column. */
    public TableState next(NavigableMap<Slice, Receipt> others, AppliedSettings applied) {
        return new TableState(
                name, version + 1, schema, generation, typeIds, addedColumns, others, recipes, applied, closed);
    }

    /** Returns the grains of the stored slices. Slices that {@code keep} has dropped do not count. */
    public Set<Grain> grains() {
        return slices().stream().map(Slice::grain).collect(toSet());
    }
}
