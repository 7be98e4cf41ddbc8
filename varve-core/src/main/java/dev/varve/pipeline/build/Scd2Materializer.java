package dev.varve.pipeline.build;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.FileSplit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.Partition;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.commit.BuildCache;
import dev.varve.pipeline.commit.CutOff;
import dev.varve.pipeline.commit.PendingSlice;
import dev.varve.pipeline.commit.SchemaChange;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.commit.TableUpdate;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.project.Model;
import dev.varve.project.model.RecipeCodec;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Computes what a snapshot would, and folds each key's unchanged neighbours into one row with its time of validity. */
final class Scd2Materializer implements Materializer {
    private final SliceQuery query;
    private final QueryContext context;
    private final ResolvedModel resolved;
    private final TableSnapshot table;
    private final CutOff cutOff;

    private final Optional<BuildCache> cache;

    Scd2Materializer(SliceQuery query, CutOff cutOff, Optional<BuildCache> cache) {
        this.cache = cache;
        this.cutOff = cutOff;
        this.query = query;
        this.context = query.context();
        this.resolved = query.resolved();
        this.table = context.catalog().snapshot(resolved.name());
    }

    @Override
    public SliceResult build(ModelPlan.Build build) {
        return cutOff.applyToRejects(query.wholeSlice(build));
    }

    @Override
    public List<SliceResult> build(SliceBatch batch) {
        return batch.compute(query).values().stream()
                .map(cutOff::applyToRejects)
                .toList();
    }

    /** @param drops these include {@link SliceLayout#HISTORY_ROWS} if nothing of the stored table stays */
    @Override
    public TableUpdate update(List<SliceResult> results, List<Slice> drops) {
        if (results.isEmpty() && drops.isEmpty()) {
            return Materializer.super.update(results, drops);
        }
        Model model = resolved.model();
        Set<Slice> rebuilt = results.stream().map(SliceResult::slice).collect(toSet());
        List<Slice> before = table.state().slices().stream()
                .filter(slice -> !slice.isWhole())
                .toList();
        boolean fromNothing = before.stream().allMatch(slice -> rebuilt.contains(slice) || drops.contains(slice));
        Scd2Sql history = new Scd2Sql(
                model,
                table.state().closed(),
                fromNothing ? List.of() : before,
                rebuilt,
                drops.stream().filter(slice -> !rebuilt.contains(slice)).toList());
        List<PendingSlice> rejects = results.stream().map(SliceResult::rejects).toList();
        if (history.leavesNothing()) {
            return new TableUpdate(
                    "BUILD",
                    table.schema(),
                    List.of(),
                    rejects,
                    Stream.concat(drops.stream(), Stream.of(SliceLayout.HISTORY_ROWS))
                            .toList());
        }
        List<DataFile> stored = fromNothing ? List.of() : table.files();
        Schema wanted = results.isEmpty()
                ? table.schema()
                : SliceResult.columns(results)
                        .data()
                        .plus(Scd2Sql.columns(model.grain()))
                        .plus(List.of(SystemColumns.INSERTED_AT));
        Schema schema =
                new SchemaChange(context, table, model.rules().was().columns()).schema(wanted, stored, List.of());
        Stream<PendingSlice> receipts =
                results.stream().map(result -> result.rows().withoutFiles());
        return new TableUpdate(
                "BUILD",
                schema,
                Stream.concat(
                                receipts,
                                Stream.of(cached(results, drops)
                                        .orElseGet(
                                                () -> cutOff.apply(whole(history, stored, results, schema), schema))))
                        .toList(),
                rejects,
                drops);
    }

    /** Returns the rows of a cache that has folded the very same slices. */
    private Optional<PendingSlice> cached(List<SliceResult> results, List<Slice> drops) {
        Map<Slice, Receipt> receipts = new HashMap<>(table.state().receipts());
        drops.forEach(receipts::remove);
        results.forEach(result -> receipts.put(result.slice(), result.rows().receipt()));
        return cache.flatMap(slices -> slices.history(receipts));
    }

    private Relation rowsOf(SliceResult result) {
        return result.rows()
                .cache()
                .map(slices -> Scd2Sql.at(result.slice(), context.session().scan(slices.rows())))
                .orElseGet(() -> context.scan(result.rows().parts().get(0).written()));
    }

    /** Returns what the first slice has read, if the time before it is to be taken anew. */
    private Optional<Receipt.Computed> newFirst(Slice first, List<SliceResult> results) {
        TableState state = table.state();
        if (resolved.model().options().history().isEmpty() && !RecipeCodec.hasEarlierHistory(state)) {
            return Optional.empty();
        }
        return results.stream()
                .filter(result -> result.slice().equals(first))
                .map(result -> result.rows().receipt())
                .findFirst()
                .or(() -> state.receipt(first)
                        .filter(receipt -> receipt.recipe()
                                        .equals(Optional.of(resolved.recipe().hash()))
                                && state.slices().stream()
                                        .anyMatch(slice -> !slice.isWhole() && slice.compareTo(first) < 0)))
                .map(receipt -> (Receipt.Computed) receipt.origin());
    }

    private PendingSlice whole(Scd2Sql history, List<DataFile> stored, List<SliceResult> results, Schema schema) {
        Optional<Receipt.Computed> first = newFirst(history.first(), results);
        Map<Boolean, List<DataFile>> byUntouched = stored.stream()
                .collect(Collectors.partitioningBy(file -> file.maxWithoutNulls(Scd2Sql.TO)
                        .filter(end -> first.isEmpty() && history.leavesAlone(end))
                        .isPresent()));
        Map<Slice, Relation> built = new TreeMap<>();
        results.forEach(result -> built.put(result.slice(), rowsOf(result).as(schema)));
        Relation touched = stored.isEmpty()
                ? Relation.empty(schema)
                : context.scan(table, byUntouched.getOrDefault(false, List.of()))
                        .renaming(resolved.model().rules().was().columns())
                        .as(schema);
        Optional<Relation> earlier = first.isPresent()
                ? query.earlierHistory(history.first(), first.get(), schema)
                : Scd2Sql.earlier(table.state(), () -> touched);
        // Closed stretches go to files of their own, which an ordinary night neither reads nor writes again.
        List<PartitionFiles> parts = context
                .session()
                .writeParts(
                        history.fold(touched, built, resolved.model().rules().key(), earlier),
                        schema,
                        FileSplit.by(Scd2Sql.TO + " IS NULL"),
                        context.scratch())
                .values()
                .stream()
                .map(file -> new PartitionFiles(file, Partition.NONE))
                .toList();
        return PendingSlice.of(
                SliceLayout.HISTORY_ROWS,
                new Receipt.Computed(resolved.recipe().hash(), List.of(), false),
                parts,
                byUntouched.getOrDefault(true, List.of()));
    }
}
