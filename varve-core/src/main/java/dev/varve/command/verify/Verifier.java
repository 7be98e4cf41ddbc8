package dev.varve.command.verify;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.catalog.ProjectValidation;
import dev.varve.lake.landing.FileStillChanging;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableDamage;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.build.SliceBatch;
import dev.varve.pipeline.build.SliceQuery;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.pipeline.load.DeliveryLoader;
import dev.varve.pipeline.load.LoadBatch;
import dev.varve.pipeline.plan.LostRows;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.SourceEdits;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.pipeline.run.Planner;
import dev.varve.project.ExternalTable;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.BlockedSlices;
import dev.varve.project.model.Blocker;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.RecipeCodec;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.NotationHistory;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Tests the law: computes every slice again, and compares it with what is stored. It writes nothing to the lake. */
public final class Verifier {
    public record Difference(TableName table, Slice slice, String detail) {}

    /**
     * @param slices how many were compared
     * @param frozen the stale slices that a close or {@code freeze_after} holds, which are not compared
     * @param keptStored the slices that {@code --keep-stored} has left as earlier settings read them
     */
    public record Result(
            int slices,
            List<Difference> differences,
            List<Difference> frozen,
            List<Difference> keptStored,
            List<InputStamp> foreign) {}

    private record Check(TableDefinition table, Slice slice, Function<QueryContext, Optional<String>> difference) {}

    /** @param batches compute many of the slices at once. Only those that come out otherwise are then checked alone */
    private record Checks(List<Check> each, List<Function<QueryContext, Collection<SliceResult>>> batches) {
        static final Checks NONE = new Checks(List.of(), List.of());
    }

    private final Workspace workspace;
    private final Planner planner;
    private final PlanScope forced;

    private final List<Difference> staleFrozen = new ArrayList<>();
    private final List<Difference> keptStored = new ArrayList<>();

    private Verifier(Workspace workspace, LocalDate today) {
        this.workspace = workspace;
        this.planner = Planner.of(workspace);
        this.forced = PlanScope.everything(today).with(PlanScope.Mode.FORCE).with(PlanScope.Consent.RECOMPUTE_CLOSED);
    }

    public static Result verify(
            Workspace workspace, List<String> selectors, LocalDate today, ProgressListener listener) {
        Set<TableName> selected = Selectors.select(workspace.project(), selectors);
        new ProjectValidation(workspace.project(), workspace.catalog())
                .check(Selectors.withInputs(workspace.project(), selected));
        // A library keeps its state from slice to slice, and what depends on that is to show.
        workspace.services().workers().close();
        Verifier verifier = new Verifier(workspace, today);
        List<Difference> differences = new ArrayList<>();
        int slices = 0;
        for (TableDefinition definition : workspace.project().definitions().values()) {
            Checks all = selected.contains(definition.name()) ? verifier.checks(definition) : Checks.NONE;
            List<Check> checks = all.each;
            listener.planned(definition.name(), checks.size());
            slices += checks.size();
            try (Scratch scratch = workspace.storage().readersScratch()) {
                Set<Slice> identical = verifier.runBatches(definition, all, scratch);
                differences.addAll(checks.parallelStream()
                        .flatMap(check -> {
                            Optional<Difference> difference =
                                    identical.contains(check.slice) ? Optional.empty() : verifier.run(check, scratch);
                            listener.finished(definition.name(), check.slice);
                            return difference.stream();
                        })
                        .toList());
            }
        }
        return new Result(slices, differences, verifier.staleFrozen, verifier.keptStored, List.of());
    }

    /** Returns the slices that the table's batches show to be identical. */
    private Set<Slice> runBatches(TableDefinition table, Checks checks, Scratch scratch) {
        return checks.batches.parallelStream()
                .filter(any -> table.layout() == SliceLayout.PARTITIONS)
                .flatMap(batch -> workspace
                        .engines()
                        .work(
                                table,
                                scratch,
                                context -> new BatchComparison(
                                                context, workspace.catalog().snapshot(table.name()))
                                        .identical(batch.apply(context)))
                        .stream())
                .collect(toSet());
    }

    private Optional<Difference> run(Check check, Scratch scratch) {
        Optional<String> detail;
        try {
            detail = workspace.engines().work(check.table, scratch, check.difference);
        } catch (Failure | FileStillChanging e) {
            detail = Optional.of("it cannot be computed again: " + e.getMessage());
        }
        Slice shown = check.table.layout().storedAs(check.slice);
        return detail.map(text -> new Difference(
                check.table.name(), shown, shown.equals(check.slice) ? text : "at " + check.slice + ", " + text));
    }

    private Checks checks(TableDefinition definition) {
        try {
            return withDamage(
                    definition,
                    definition instanceof Source source
                            ? checks(source)
                            : definition instanceof Model model ? checks(model) : Checks.NONE);
        } catch (RuntimeException e) {
            return new Checks(
                    List.of(new Check(definition, Slice.WHOLE, context -> {
                        throw Failure.of(e);
                    })),
                    List.of());
        }
    }

    /** A slice with a damaged file differs, also if it could not have been compared. */
    private Checks withDamage(TableDefinition table, Checks checks) {
        Optional<TableDamage> damage = table instanceof ExternalTable
                ? Optional.empty()
                : workspace.catalog().damage(table.name());
        Set<Slice> damaged = damage.map(TableDamage::slices).orElse(Set.of());
        return damage.isEmpty()
                ? checks
                : new Checks(
                        Stream.concat(
                                        damaged.stream()
                                                .map(slice -> new Check(
                                                        table, slice, context -> damage.map(TableDamage::message))),
                                        checks.each.stream()
                                                .filter(check -> !damaged.contains(
                                                        table.layout().storedAs(check.slice))))
                                .toList(),
                        List.of());
    }

    /** Returns the checks of a source. A feed has none, because its rows cannot be read again. */
    private Checks checks(Source source) {
        SourceEdits.keptStored(
                        workspace.catalog().asStored(source, workspace.catalog().snapshot(source.name())),
                        planner.state(source.name()),
                        workspace.zone())
                .forEach(slice -> keptStored.add(new Difference(
                        source.name(), slice, "its files are gone, and it was read under earlier settings")));
        if (source.feed().isPresent()) {
            return Checks.NONE;
        }
        TableSnapshot table = workspace.catalog().snapshot(source.name());
        SourcePlan plan = planner.plan(source, forced).accepted();
        NotationHistory notations = table.notations();
        List<LoadBatch.Member> members = plan.loads().stream()
                .filter(load -> !isDropped(table, load.slice()))
                .map(load -> new LoadBatch.Member(
                        load,
                        table.settledColumns().orElse(List.of()),
                        notations.neighboursOf(load.slice(), false),
                        plan.checks().usedBy(load.slice()),
                        Optional::empty))
                .toList();
        List<LoadBatch.Member> small = members.stream()
                .filter(member -> LoadBatch.takes(source, member.load()))
                .toList();
        List<Function<QueryContext, Collection<SliceResult>>> batches = new ArrayList<>();
        for (int from = 0; from + LoadBatch.FEWEST <= small.size(); from += LoadBatch.MOST) {
            LoadBatch batch = new LoadBatch(small.subList(from, Math.min(small.size(), from + LoadBatch.MOST)));
            batches.add(context ->
                    batch.load(workspace.lister(), plan.source(), workspace.project(), context).values().stream()
                            .map(DeliveryLoader.Loaded::result)
                            .toList());
        }
        return new Checks(
                Stream.concat(
                                surplus(source, plan.drops()),
                                members.stream()
                                        .map(member -> new Check(
                                                source,
                                                member.load().slice(),
                                                context -> compare(
                                                        context,
                                                        table,
                                                        member.load().slice(),
                                                        () -> new DeliveryLoader(
                                                                        workspace.project(),
                                                                        workspace.lister(),
                                                                        plan.source(),
                                                                        context,
                                                                        member.checked())
                                                                .load(
                                                                        member.load(),
                                                                        member.settled(),
                                                                        member.neighbours(),
                                                                        member.stored())
                                                                .result()))))
                        .toList(),
                batches);
    }

    /** Returns the checks of a model. Watermark merges, frozen slices and slices built from dropped inputs are exceptions to the law, and have none. */
    private Checks checks(Model model) {
        if (model.isView() || model.options().watermark().isPresent()) {
            return Checks.NONE;
        }
        TableSnapshot table = workspace.catalog().snapshot(model.name());
        ResolvedModel resolved = ResolvedModel.of(onLastDate(table.state()), model);
        Inputs inputs = planner.inputs(resolved);
        Map<Slice, String> frozen =
                planner.plan(resolved, inputs, forced.ordinary()).held().reasons();
        frozen.forEach((slice, reason) -> staleFrozen.add(new Difference(
                model.name(), slice, (planner.state(model.name()).isClosed(slice) ? "it is closed: " : "") + reason)));
        ModelPlan plan = planner.plan(resolved, inputs, forced).accepted();
        InputViews views = new InputViews(workspace.project(), workspace.catalog(), resolved);
        List<ModelPlan.Build> builds = plan.builds().stream()
                .filter(build -> !frozen.containsKey(build.slice())
                        && !isDropped(table, build.slice())
                        && build.origin().inputs().stream()
                                .noneMatch(stamp -> inputs.of(stamp.table())
                                        .read(stamp.window())
                                        .touchesDropped()))
                .toList();
        List<Function<QueryContext, Collection<SliceResult>>> batches = new ArrayList<>();
        SliceBatch.among(builds, resolved, views)
                .forEach(batch -> batches.add(context ->
                        batch.compute(new SliceQuery(resolved, views, context)).values()));
        return new Checks(
                Stream.concat(
                                Stream.concat(surplus(model, plan.drops()), blocked(model, plan.blocked())),
                                builds.stream()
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
                                                                new SliceQuery(resolved, views, context)
                                                                        .wholeSlice(build))))))
                        .toList(),
                batches);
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

    /** What such a slice should hold is not known, so it cannot count as right. */
    private static Stream<Check> blocked(Model model, BlockedSlices blocked) {
        Map<Slice, Blocker> all = new TreeMap<>(blocked.bySlice());
        blocked.ofTable().filter(any -> all.isEmpty()).ifPresent(blocker -> all.put(Slice.WHOLE, blocker));
        return all.entrySet().stream()
                .filter(slice -> slice.getValue().isFailure())
                .map(slice -> new Check(
                        model,
                        slice.getKey(),
                        context ->
                                Optional.of("it is blocked: " + slice.getValue().why())));
    }

    private static Stream<Check> surplus(TableDefinition table, List<Slice> slices) {
        return slices.stream().map(slice -> new Check(table, slice, context -> Optional.of("it should not be there")));
    }

    private static Optional<String> compare(
            QueryContext context, TableSnapshot table, Slice slice, Supplier<SliceResult> again) {
        return table.state().receipt(slice).isEmpty()
                ? Optional.of("it is missing")
                : compare(context, table, table.filesHolding(slice), slice, again.get(), Map.of());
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
                    table.layout().storedAs(slice).equals(slice) ? stored : Scd2Sql.at(slice, stored),
                    expected.renaming(formerNames));
        } finally {
            result.discard();
        }
    }
}
