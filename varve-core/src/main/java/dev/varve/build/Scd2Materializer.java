package dev.varve.build;

import static java.util.stream.Collectors.toSet;

import dev.varve.catalog.QueryContext;
import dev.varve.commit.CutOff;
import dev.varve.commit.Offer;
import dev.varve.commit.PendingSlice;
import dev.varve.commit.SchemaChange;
import dev.varve.commit.SliceResult;
import dev.varve.commit.TableUpdate;
import dev.varve.engine.FileSplit;
import dev.varve.model.ResolvedModel;
import dev.varve.model.Scd2Sql;
import dev.varve.plan.ModelPlan;
import dev.varve.project.Model;
import dev.varve.receipt.Receipt;
import dev.varve.schema.Schema;
import dev.varve.schema.SystemColumns;
import dev.varve.sql.Relation;
import dev.varve.table.DataFile;
import dev.varve.table.Partition;
import dev.varve.table.PartitionFiles;
import dev.varve.table.TableSnapshot;
import dev.varve.time.Slice;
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

    private final Optional<Offer> offer;

    Scd2Materializer(SliceQuery query, CutOff cutOff, Optional<Offer> offer) {
        this.offer = offer;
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

    /** @param drops these include {@link Slice#WHOLE} if nothing of the stored table stays */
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
                    Stream.concat(drops.stream(), Stream.of(Slice.WHOLE)).toList());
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
                results.stream().map(result -> new PendingSlice(result.rows().receipt(), List.of(), List.of()));
        return new TableUpdate(
                "BUILD",
                schema,
                Stream.concat(
                                receipts,
                                Stream.of(adopted(results, drops)
                                        .orElseGet(
                                                () -> cutOff.apply(whole(history, stored, results, schema), schema))))
                        .toList(),
                rejects,
                drops);
    }

    /** Returns the rows of an environment that has folded the very same slices. */
    private Optional<PendingSlice> adopted(List<SliceResult> results, List<Slice> drops) {
        Map<Slice, Receipt> receipts = new HashMap<>(table.state().receipts());
        drops.forEach(receipts::remove);
        results.forEach(result -> receipts.put(result.slice(), result.rows().receipt()));
        return offer.flatMap(slices -> slices.history(receipts));
    }

    private Relation rowsOf(SliceResult result) {
        return offer.filter(slices -> slices.gave(result))
                .map(slices -> Scd2Sql.at(result.slice(), context.session().scan(slices.scan())))
                .orElseGet(() -> context.scan(result.rows().parts().get(0).written()));
    }

    private PendingSlice whole(Scd2Sql history, List<DataFile> stored, List<SliceResult> results, Schema schema) {
        Map<Boolean, List<DataFile>> byUntouched = stored.stream()
                .collect(Collectors.partitioningBy(file -> file.maxWithoutNulls(Scd2Sql.TO)
                        .filter(history::leavesAlone)
                        .isPresent()));
        Map<Slice, Relation> built = new TreeMap<>();
        results.forEach(result -> built.put(result.slice(), rowsOf(result).as(schema)));
        Relation touched = stored.isEmpty()
                ? Relation.empty(schema)
                : context.scan(table, byUntouched.getOrDefault(false, List.of()))
                        .renaming(resolved.model().rules().was().columns())
                        .as(schema);
        // Closed stretches go to files of their own, which an ordinary night neither reads nor writes again.
        List<PartitionFiles> parts = context
                .session()
                .writeParts(
                        history.fold(touched, built, resolved.model().rules().key()),
                        schema,
                        FileSplit.by(Scd2Sql.TO + " IS NULL"),
                        context.scratch())
                .values()
                .stream()
                .map(file -> new PartitionFiles(file, Partition.NONE))
                .toList();
        return PendingSlice.of(
                Slice.WHOLE,
                new Receipt.Computed(resolved.recipe().hash(), List.of(), false),
                parts,
                byUntouched.getOrDefault(true, List.of()));
    }
}
