package dev.varve.run;

import dev.varve.maintain.Portion;
import dev.varve.maintain.Workbench;
import dev.varve.model.Blueprint;
import dev.varve.model.Inputs;
import dev.varve.model.Stretches;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.Scope;
import dev.varve.plan.SourcePlan;
import dev.varve.project.Definition;
import dev.varve.project.Model;
import dev.varve.project.Selectors;
import dev.varve.project.Source;
import dev.varve.storage.Scratch;
import dev.varve.table.DataFile;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Failure;
import dev.varve.value.Grain;
import dev.varve.value.Json;
import dev.varve.value.Receipt;
import dev.varve.value.Relation;
import dev.varve.value.Scan;
import dev.varve.value.Slice;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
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
     */
    public record Result(int slices, List<Difference> differences, List<Difference> frozen) {}

    private record Check(Definition table, Slice slice, Function<Workbench, Optional<String>> difference) {}

    private final Workspace workspace;
    private final Planning planning;
    private final Scope forced;
    private final List<Difference> staleFrozen = new ArrayList<>();

    private Verifier(Workspace workspace) {
        this.workspace = workspace;
        this.planning = Planning.ofStored(workspace, Obstacles.of(workspace), Notes.Access.READ);
        this.forced = Scope.everything(workspace.today()).with(Scope.Effort.FORCE);
    }

    public static Result verify(Workspace workspace, List<String> selectors, Listener listener) {
        workspace.check();
        Set<TableName> selected = Selectors.select(workspace.project(), selectors);
        Verifier verifier = new Verifier(workspace);
        List<Difference> differences = new ArrayList<>();
        int slices = 0;
        for (Definition definition : workspace.project().definitions().values()) {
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
        return new Result(slices, differences, verifier.staleFrozen);
    }

    private Optional<Difference> run(Check check, Scratch scratch) {
        Optional<String> detail;
        try {
            detail = workspace.work(check.table.dialect(), scratch, check.difference);
        } catch (Failure | DeliveryLoader.Unsettled e) {
            detail = Optional.of("it cannot be computed again: " + e.getMessage());
        }
        Slice shown = check.table.tableGrain() == Grain.WHOLE ? Slice.WHOLE : check.slice;
        return detail.map(text -> new Difference(
                check.table.name(), shown, shown.equals(check.slice) ? text : "at " + check.slice + ", " + text));
    }

    private List<Check> checks(Definition definition) {
        try {
            return definition instanceof Source source
                    ? checks(source)
                    : definition instanceof Model model ? checks(model) : List.of();
        } catch (RuntimeException e) {
            return List.of(new Check(definition, Slice.WHOLE, bench -> {
                throw Failure.of(e);
            }));
        }
    }

    /** What came from a feed cannot be read again. */
    private List<Check> checks(Source source) {
        if (source.feed().isPresent()) {
            return List.of();
        }
        TableSnapshot table = workspace.lake().snapshot(source.name());
        SourcePlan plan = planning.plan(source, forced);
        Runner.heed(List.of(), plan.refusal(), new Journal());
        return Stream.concat(
                        surplus(source, plan.drops()),
                        plan.loads().stream()
                                .filter(load -> !isDropped(table, load.slice()))
                                .map(load -> new Check(
                                        source,
                                        load.slice(),
                                        bench -> compare(
                                                bench,
                                                table,
                                                load.slice(),
                                                () -> new DeliveryLoader(workspace, plan.source(), bench)
                                                        .load(
                                                                load,
                                                                table.settledColumns()
                                                                        .orElse(Json.array()),
                                                                Optional::empty)
                                                        .product()))))
                .toList();
    }

    /** What Varve was asked to remember is not held to the law: watermarks, frozen slices, and what was built from dropped ones. */
    private List<Check> checks(Model model) {
        if (model.isView() || model.watermark().isPresent()) {
            return List.of();
        }
        TableSnapshot table = workspace.lake().snapshot(model.name());
        Blueprint blueprint = Blueprint.of(workspace.project(), model);
        Inputs inputs = planning.inputs(blueprint);
        Map<Slice, String> frozen =
                planning.plan(blueprint, inputs, forced.ordinary()).frozen();
        frozen.forEach((slice, reason) -> staleFrozen.add(new Difference(model.name(), slice, reason)));
        ModelPlan plan = planning.plan(blueprint, inputs, forced);
        Runner.heed(List.of(), plan.refusal(), new Journal());
        InputViews views = new InputViews(workspace, blueprint);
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
                                        bench -> compare(
                                                bench,
                                                table,
                                                build.slice(),
                                                () -> new SliceBuilder(blueprint, views, bench).build(build)))))
                .toList();
    }

    private static boolean isDropped(TableSnapshot table, Slice slice) {
        return table.state().receipt(slice).filter(Receipt::isDropped).isPresent();
    }

    private static Stream<Check> surplus(Definition table, List<Slice> slices) {
        return slices.stream().map(slice -> new Check(table, slice, bench -> Optional.of("it should not be there")));
    }

    private static Optional<String> compare(
            Workbench bench, TableSnapshot table, Slice slice, Supplier<Product> again) {
        return table.state().receipt(slice).isEmpty()
                ? Optional.of("it is missing")
                : compare(
                        bench,
                        table,
                        table.schema().has(SystemColumns.SLICE) ? table.files(slice) : table.files(),
                        slice,
                        again.get());
    }

    /** @param files those that hold the slice, which an scd2 holds as the stretches that cover it */
    static Optional<String> compare(
            Workbench bench, TableSnapshot table, List<DataFile> files, Slice slice, Product product) {
        Relation stored = bench.scan(table, files);
        try {
            Relation fresh = bench.session()
                    .scan(Scan.of(
                            product.schema()
                                    .plus(table.definition()
                                            .fileSchema()
                                            .filter(name -> !Stretches.isValidity(name))
                                            .columns()),
                            product.rows().portions().stream()
                                    .map(Portion::written)
                                    .toList()));
            Relation expected = product.rows().untouched().isEmpty()
                    ? fresh
                    : fresh.plus(bench.scan(table, product.rows().untouched()).as(fresh.schema()));
            return Comparison.difference(
                    bench.session(),
                    slice.isWhole() || table.schema().has(SystemColumns.SLICE) ? stored : Stretches.at(slice, stored),
                    expected);
        } finally {
            product.discard();
        }
    }
}
