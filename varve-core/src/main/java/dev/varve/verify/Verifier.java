package dev.varve.verify;

import dev.varve.bind.InputViews;
import dev.varve.build.SliceQuery;
import dev.varve.catalog.QueryContext;
import dev.varve.catalog.Workspace;
import dev.varve.commit.SliceResult;
import dev.varve.error.Failure;
import dev.varve.landing.FileStillChanging;
import dev.varve.load.DeliveryLoader;
import dev.varve.model.Inputs;
import dev.varve.model.RecipeCodec;
import dev.varve.model.ResolvedModel;
import dev.varve.model.Scd2Sql;
import dev.varve.parquet.Scan;
import dev.varve.plan.LostRows;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.PlanScope;
import dev.varve.plan.SourceEdits;
import dev.varve.plan.SourcePlan;
import dev.varve.project.ExternalTable;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.InputStamp;
import dev.varve.receipt.ReadingHistory;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.run.Planner;
import dev.varve.run.context.Blockers;
import dev.varve.run.context.ProgressListener;
import dev.varve.schema.SystemColumns;
import dev.varve.schema.TableName;
import dev.varve.sql.Relation;
import dev.varve.storage.Scratch;
import dev.varve.table.DataFile;
import dev.varve.table.PartitionFiles;
import dev.varve.table.TableDamage;
import dev.varve.table.TableSnapshot;
import dev.varve.time.Slice;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Tests the law: computes every slice again, and compares it with what is stored. It writes nothing to the lake. */
public final class Verifier {
    public record Difference(TableName table, Slice slice, String detail) {}

    /**
     * @param slices how many were compared
     * @param frozen the stale slices that {@code freeze_after} holds, which are not compared
     * @param keptStored the slices that {@code --keep-stored} has left as earlier settings read them
     */
    public record Result(
            int slices,
            List<Difference> differences,
            List<Difference> frozen,
            List<Difference> keptStored,
            List<InputStamp> foreign) {}

    private record Check(TableDefinition table, Slice slice, Function<QueryContext, Optional<String>> difference) {}

    private final Workspace workspace;
    private final Planner planner;
    private final PlanScope forced;
    private final List<Difference> staleFrozen = new ArrayList<>();
    private final List<Difference> keptStored = new ArrayList<>();

    private Verifier(Workspace workspace, LocalDate today) {
        this.workspace = workspace;
        this.planner = Planner.ofStored(workspace, Blockers.of(workspace), workspace.notes());
        this.forced = PlanScope.everything(today).with(PlanScope.Mode.FORCE);
    }

    public static Result verify(
            Workspace workspace, List<String> selectors, LocalDate today, ProgressListener listener) {
        workspace.check();
        Set<TableName> selected = Selectors.select(workspace.project(), selectors);
        Verifier verifier = new Verifier(workspace, today);
        List<Difference> differences = new ArrayList<>();
        int slices = 0;
        for (TableDefinition definition : workspace.project().definitions().values()) {
            List<Check> checks = selected.contains(definition.name()) ? verifier.checks(definition) : List.of();
            listener.planned(definition.name(), checks.size());
            slices += checks.size();
            try (Scratch scratch = workspace.storage().readersScratch()) {
                differences.addAll(checks.parallelStream()
                        .flatMap(check -> {
                            Optional<Difference> difference = verifier.run(check, scratch);
                            listener.finished(definition.name(), check.slice);
                            return difference.stream();
                        })
                        .toList());
            }
        }
        return new Result(slices, differences, verifier.staleFrozen, verifier.keptStored, List.of());
    }

    private Optional<Difference> run(Check check, Scratch scratch) {
        Optional<String> detail;
        try {
            detail = workspace.work(check.table, scratch, check.difference);
        } catch (Failure | FileStillChanging e) {
            detail = Optional.of("it cannot be computed again: " + e.getMessage());
        }
        Slice shown = check.table.reportedAs(check.slice);
        return detail.map(text -> new Difference(
                check.table.name(), shown, shown.equals(check.slice) ? text : "at " + check.slice + ", " + text));
    }

    private List<Check> checks(TableDefinition definition) {
        try {
            return withDamage(
                    definition,
                    definition instanceof Source source
                            ? checks(source)
                            : definition instanceof Model model ? checks(model) : List.of());
        } catch (RuntimeException e) {
            return List.of(new Check(definition, Slice.WHOLE, context -> {
                throw Failure.of(e);
            }));
        }
    }

    /** A slice with a damaged file differs, also if it could not have been compared. */
    private List<Check> withDamage(TableDefinition table, List<Check> checks) {
        Optional<TableDamage> damage = table instanceof ExternalTable
                ? Optional.empty()
                : workspace.catalog().damage(table.name());
        Set<Slice> damaged = damage.map(TableDamage::slices).orElse(Set.of());
        return Stream.concat(
                        damaged.stream()
                                .map(slice -> new Check(table, slice, context -> damage.map(TableDamage::message))),
                        checks.stream().filter(check -> !damaged.contains(table.reportedAs(check.slice))))
                .toList();
    }

    /** Returns the checks of a source. A feed has none, because its rows cannot be read again. */
    private List<Check> checks(Source source) {
        SourceEdits.keptStored(source, planner.state(source.name()), workspace.zone())
                .forEach(slice -> keptStored.add(new Difference(
                        source.name(), slice, "its files are gone, and it was read under earlier settings")));
        if (source.feed().isPresent()) {
            return List.of();
        }
        TableSnapshot table = workspace.catalog().snapshot(source.name());
        SourcePlan plan = planner.plan(source, forced).accepted();
        ReadingHistory readings = table.readings();
        return Stream.concat(
                        surplus(source, plan.drops()),
                        plan.loads().stream()
                                .filter(load -> !isDropped(table, load.slice()))
                                .map(load -> new Check(
                                        source,
                                        load.slice(),
                                        context -> compare(
                                                context,
                                                table,
                                                load.slice(),
                                                () -> new DeliveryLoader(
                                                                workspace,
                                                                plan.source(),
                                                                context,
                                                                plan.checks().usedBy(load.slice()))
                                                        .load(
                                                                load,
                                                                table.settledColumns()
                                                                        .orElse(List.of()),
                                                                readings.cluesFor(load.slice(), false),
                                                                Optional::empty)
                                                        .result()))))
                .toList();
    }

    /** Returns the checks of a model. Watermark merges, frozen slices and slices built from dropped inputs are exceptions to the law, and have none. */
    private List<Check> checks(Model model) {
        if (model.isView() || model.options().watermark().isPresent()) {
            return List.of();
        }
        TableSnapshot table = workspace.catalog().snapshot(model.name());
        ResolvedModel resolved = ResolvedModel.of(onLastDate(table.state()), model);
        Inputs inputs = planner.inputs(resolved);
        Map<Slice, String> frozen =
                planner.plan(resolved, inputs, forced.ordinary()).frozen();
        frozen.forEach((slice, reason) -> staleFrozen.add(new Difference(model.name(), slice, reason)));
        ModelPlan plan = planner.plan(resolved, inputs, forced).accepted();
        InputViews views = new InputViews(workspace, resolved);
        return Stream.concat(
                        surplus(model, plan.drops()),
                        plan.builds().stream()
                                .filter(build -> !frozen.containsKey(build.slice())
                                        && !isDropped(table, build.slice())
                                        && build.origin().inputs().stream()
                                                .noneMatch(stamp -> inputs.of(stamp.table())
                                                        .read(stamp.window())
                                                        .touchesDropped()))
                                .map(build -> new Check(
                                        model,
                                        build.slice(),
                                        context -> compare(
                                                context,
                                                table,
                                                build.slice(),
                                                () -> withItsSpills(
                                                        resolved,
                                                        table.state(),
                                                        new SliceQuery(resolved, views, context).wholeSlice(build))))))
                .toList();
    }

    /** Fails a slice whose rows that belong to another are in none. */
    private SliceResult withItsSpills(ResolvedModel resolved, TableState table, SliceResult result) {
        Receipt receipt = result.rows().receipt();
        LostRows.of(resolved, receipt, forced.today())
                .or(() -> receipt.spills().held().stream()
                        .filter(slice -> table.receipt(slice).isEmpty()
                                && !table.require(Optional.of(receipt.slice()))
                                        .spills()
                                        .held()
                                        .contains(slice))
                        .findFirst()
                        .map(slice -> "It gives rows for %s, which is missing. Build it again with --force."
                                .formatted(slice)))
                .ifPresent(problem -> {
                    throw new Failure(problem);
                });
        return result;
    }

    /** The law is about the last run, so {@code $today} keeps the value with which the table was last built. */
    private Project onLastDate(TableState table) {
        return RecipeCodec.lastDate(table).map(workspace.project()::on).orElse(workspace.project());
    }

    private static boolean isDropped(TableSnapshot table, Slice slice) {
        return table.state().receipt(slice).filter(Receipt::isDropped).isPresent();
    }

    private static Stream<Check> surplus(TableDefinition table, List<Slice> slices) {
        return slices.stream().map(slice -> new Check(table, slice, context -> Optional.of("it should not be there")));
    }

    private static Optional<String> compare(
            QueryContext context, TableSnapshot table, Slice slice, Supplier<SliceResult> again) {
        return table.state().receipt(slice).isEmpty()
                ? Optional.of("it is missing")
                : compare(
                        context,
                        table,
                        table.schema().has(SystemColumns.SLICE) ? table.files(slice) : table.files(),
                        slice,
                        again.get(),
                        Map.of());
    }

    /** @param files those that hold the slice, which an scd2 holds as the stretches that cover it */
    static Optional<String> compare(
            QueryContext context,
            TableSnapshot table,
            List<DataFile> files,
            Slice slice,
            SliceResult result,
            Map<String, List<String>> formerNames) {
        Relation stored = context.scan(table, files).renaming(formerNames);
        try {
            Relation fresh = context.session()
                    .scan(Scan.of(
                            result.schema()
                                    .plus(table.metadata()
                                            .fileSchema()
                                            .filter(name -> !Scd2Sql.isValidity(name))
                                            .columns()),
                            result.rows().parts().stream()
                                    .map(PartitionFiles::written)
                                    .toList()));
            Relation expected = result.rows().untouched().isEmpty()
                    ? fresh
                    : fresh.plus(context.scan(table, result.rows().untouched()).as(fresh.schema()));
            return RowComparison.difference(
                    context.session().shuffling(),
                    slice.isWhole() || table.schema().has(SystemColumns.SLICE) ? stored : Scd2Sql.at(slice, stored),
                    expected.renaming(formerNames));
        } finally {
            result.discard();
        }
    }
}
