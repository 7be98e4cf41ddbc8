package dev.varve.command.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.UsedColumns;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.TimeSpan;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * How the frozen slices of a model differ in their columns from what its query gives today.
 *
 * @param leftOver the columns that only they still have
 * @param lacking the columns in which they have no values
 */
record FrozenColumns(TableName table, List<Slice> slices, Schema leftOver, Schema lacking) {
    /** Returns nothing unless an earlier query built slices that are frozen now. */
    static Optional<FrozenColumns> of(
            ResolvedModel resolved, Schema output, TableSnapshot stored, QueryContext context) {
        List<Slice> all = stored.state().slices().stream()
                .filter(slice -> !slice.isWhole())
                .toList();
        Optional<TimeSpan> span = resolved.model().schedule().freezeAfter();
        if (span.isEmpty() || all.isEmpty()) {
            return Optional.empty();
        }
        Instant boundary = span.get().before(all.get(all.size() - 1).start(resolved.zone()), resolved.zone());
        Map<String, List<Slice>> byRecipe = all.stream()
                .filter(slice -> !slice.start(resolved.zone()).isAfter(boundary)
                        && stored.state().receipt(slice).orElseThrow().rows() > 0)
                .collect(groupingBy(slice -> requireNonNull(stored.state()
                                .recipes()
                                .get(stored.state()
                                        .receipt(slice)
                                        .flatMap(Receipt::recipe)
                                        .orElseThrow()))
                        .undatedHash()));
        byRecipe.remove(resolved.recipe().undatedHash());
        if (byRecipe.isEmpty()) {
            return Optional.empty();
        }
        // An scd2's slices share their files.
        BiPredicate<List<Slice>, String> have =
                (slices, column) -> stored.schema().has(column)
                        && context.hasValues(
                                stored,
                                stored.schema().has(SystemColumns.SLICE) ? stored.files(slices) : stored.files(),
                                column);
        List<Slice> frozen = byRecipe.values().stream().flatMap(List::stream).toList();
        Map<String, List<String>> was = resolved.model().rules().was().columns();
        return Optional.of(new FrozenColumns(
                resolved.name(),
                frozen,
                stored.schema()
                        .data()
                        .filter(column -> !output.has(column)
                                && was.values().stream().noneMatch(former -> former.contains(column))
                                && have.test(frozen, column)),
                output.data()
                        .filter(column -> !have.test(frozen, column)
                                && was.getOrDefault(column, List.of()).stream()
                                        .noneMatch(former -> have.test(frozen, former))
                                && (!stored.schema().has(column) || have.test(all, column)))));
    }

    /** Returns a warning for each of these columns that a reader uses. */
    List<String> warningsFor(TableName reader, UsedColumns used) {
        return Stream.concat(
                        lacking.filter(used::byQuery).names().stream()
                                .map(column ->
                                        "%s uses %s, which is null for %s: those slices of %s are frozen, and were built without it. Fill it in the query, or rebuild them with --force."
                                                .formatted(reader, column, Slice.fold(slices), table)),
                        leftOver.filter(used::byQuery).names().stream()
                                .map(column ->
                                        "%s uses %s, which the query of %s no longer gives. Only older, frozen slices still have it."
                                                .formatted(reader, column, table)))
                .toList();
    }
}
