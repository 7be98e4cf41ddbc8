package dev.varve.pipeline.build;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.Rename;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Catches a column's {@code was} that has a typo, or that a closed table needs. The slices that are not rebuilt would keep their values under the old name, and have nulls under the new. */
final class FormerColumns {
    private FormerColumns() {}

    static void check(RunContext run, ResolvedModel resolved, InputViews views, ModelPlan plan) {
        refuseTypo(run, resolved, views, plan);
        refuseUndeclared(run, resolved, views, plan);
    }

    private static void refuseUndeclared(RunContext run, ResolvedModel resolved, InputViews views, ModelPlan plan) {
        TableSnapshot table = run.catalog().snapshot(resolved.name());
        TableState state = table.state();
        if (plan.builds().isEmpty() || state.closedSlices().isEmpty() || state.wasBuiltBy(resolved.recipe())) {
            return;
        }
        Map<String, List<String>> renames = resolved.model().rules().was().columns();
        long last = state.stored()
                .filter(receipt -> receipt.rows() > 0)
                .mapToLong(Receipt::version)
                .max()
                .orElse(-1);
        List<DataFile> newest = table.files(state.stored()
                .filter(receipt -> receipt.version() == last)
                .map(Receipt::slice)
                .toList());
        run.work(resolved.model(), context -> {
            Schema given = new SliceQuery(resolved, views, context, stamp -> Optional.empty())
                    .columns(plan.builds().get(0))
                    .data();
            List<String> come = given.filter(
                            name -> !table.schema().has(name) && !renames.containsKey(name.toLowerCase(Locale.ROOT)))
                    .names();
            List<String> gone = lost(resolved, context, given, newest);
            if (!come.isEmpty() && !gone.isEmpty()) {
                throw new Failure(
                        "The query now gives %s, and no longer %s, so the closed slices would have nulls in the one and the open ones in the other. If it is a rename, say columns: {%s: {was: %s}}. If not, add the one and remove the other in two runs."
                                .formatted(Words.list(come), Words.list(gone), come.get(0), gone.get(0)));
            }
            return given;
        });
    }

    /** The columns in which these files have values, and which the query neither gives nor renames. */
    private static List<String> lost(ResolvedModel resolved, QueryContext context, Schema given, List<DataFile> files) {
        TableSnapshot table = context.catalog().snapshot(resolved.name());
        return table.schema().data().names().stream()
                .filter(name -> !given.has(name)
                        && !Scd2Sql.isValidity(name)
                        && resolved.model().rules().was().columns().values().stream()
                                .flatMap(List::stream)
                                .noneMatch(name::equalsIgnoreCase))
                .filter(name -> context.hasValues(table, files, name))
                .toList();
    }

    private static void refuseTypo(RunContext run, ResolvedModel resolved, InputViews views, ModelPlan plan) {
        Map<String, List<String>> renames = resolved.model().rules().was().columns();
        TableSnapshot table = run.catalog().snapshot(resolved.name());
        Optional<String> unknown = renames.keySet().stream()
                .filter(name -> renames.getOrDefault(name, List.of()).stream().noneMatch(table.schema()::has)
                        && Rename.ofColumns(table).values().stream().noneMatch(name::equalsIgnoreCase))
                .findFirst();
        if (unknown.isEmpty() || plan.replaces()) {
            return;
        }
        Set<Slice> going = Stream.concat(plan.builds().stream().map(ModelPlan.Build::slice), plan.drops().stream())
                .collect(toSet());
        Map<Boolean, List<Receipt>> byCurrent = table.state()
                .stored()
                .filter(receipt -> !receipt.slice().isWhole() && !going.contains(receipt.slice()))
                .collect(Collectors.partitioningBy(receipt ->
                        receipt.recipe().equals(Optional.of(resolved.recipe().hash()))));
        List<Slice> staying = byCurrent.getOrDefault(false, List.of()).stream()
                .map(Receipt::slice)
                .toList();
        Optional<ModelPlan.Build> sample = Stream.concat(
                        plan.builds().stream(),
                        byCurrent.getOrDefault(true, List.of()).stream()
                                .sorted(Comparator.comparing(Receipt::version).reversed())
                                .map(receipt ->
                                        new ModelPlan.Build(receipt.slice(), (Receipt.Computed) receipt.origin())))
                .findFirst();
        if (staying.isEmpty() || sample.isEmpty()) {
            return;
        }
        List<DataFile> files = table.layout() == SliceLayout.HISTORY ? table.files() : table.files(staying);
        List<String> lost = run.work(resolved.model(), context -> {
            Schema given = new SliceQuery(resolved, views, context, stamp -> Optional.empty()).columns(sample.get());
            return lost(resolved, context, given, files);
        });
        if (!lost.isEmpty()) {
            throw new Failure(
                    "columns says that %s was %s, which the table does not have. %s would keep %s, and have nulls in %1$s. Correct was, or remove it."
                            .formatted(
                                    unknown.get(),
                                    Words.list(renames.getOrDefault(unknown.get(), List.of())),
                                    Slice.fold(staying),
                                    Words.list(lost)));
        }
    }
}
