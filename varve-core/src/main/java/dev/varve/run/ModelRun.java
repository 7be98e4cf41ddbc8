package dev.varve.run;

import dev.varve.maintain.Workbench;
import dev.varve.model.Blueprint;
import dev.varve.model.Obstacle;
import dev.varve.plan.ModelPlan;
import dev.varve.project.Model;
import dev.varve.table.Damage;
import dev.varve.table.Lake;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Failure;
import dev.varve.value.Grain;
import dev.varve.value.InputStamp;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Builds a model's stale slices side by side, and commits them in order. */
final class ModelRun {
    private final Run run;
    private final Blueprint blueprint;
    private final Model model;
    private final ModelPlan plan;
    private final InputViews views;
    private final Batch batch;
    private final Set<String> reasons = new LinkedHashSet<>();
    private final Map<TableName, Optional<Damage>> damage = new HashMap<>();
    private final List<ModelPlan.Build> done = new ArrayList<>();
    private boolean failed;

    private record Started(ModelPlan.Build build, CompletableFuture<Product> result) {}

    ModelRun(Run run, Blueprint blueprint, ModelPlan plan) {
        this.run = run;
        this.blueprint = blueprint;
        this.model = blueprint.model();
        this.plan = plan;
        this.views = new InputViews(run.workspace(), blueprint);
        this.batch = new Batch(run, model, plan.replaces() ? table().state().slices() : plan.drops(), this::commit);
    }

    private TableSnapshot table() {
        return run.workspace().lake().snapshot(model.name());
    }

    static Product build(Blueprint blueprint, InputViews views, Workbench bench, ModelPlan.Build build) {
        return blueprint.model().kind() == Model.Kind.MERGE
                ? new MergeBuilder(blueprint, views, bench).build(build)
                : new SliceBuilder(blueprint, views, bench).build(build);
    }

    void run() {
        TableState before = table().state();
        if (plan.builds().isEmpty()
                && plan.drops().isEmpty()
                && !plan.replaces()
                && !plan.blocked().isEmpty()
                && plan.settings().equals(before.settings())) {
            return;
        }
        run.listener().planned(model.name(), plan.builds().size());
        Deque<ModelPlan.Build> waiting = new ArrayDeque<>(plan.builds());
        Deque<Started> running = new ArrayDeque<>();
        do {
            while (!waiting.isEmpty() && !run.listener().wantsToStop() && running.size() < 2 * run.jobs()) {
                ModelPlan.Build build = waiting.remove();
                running.add(new Started(build, run.start(model, bench -> build(blueprint, views, bench, build))));
            }
            Optional.ofNullable(running.poll()).ifPresent(this::finish);
            if (!plan.replaces()
                    && batch.isDue(Stream.concat(running.stream().map(Started::build), waiting.stream())
                            .map(ModelPlan.Build::slice))) {
                failed |= !batch.commit();
            }
        } while (!running.isEmpty() || (!waiting.isEmpty() && !run.listener().wantsToStop()));
        views.discard();
        if (!plan.replaces()
                || (!failed
                        && waiting.isEmpty()
                        && plan.blocked().values().stream()
                                .noneMatch(obstacle -> obstacle.cause() == Obstacle.Cause.FAILED))) {
            batch.commit();
        } else {
            batch.products()
                    .forEach(product -> holdBack(
                            product.slice(), "its kind or grain changed, which needs all of its slices at once"));
        }
        if (!done.isEmpty()) {
            run.work(model, bench -> new ColumnWarnings(blueprint, before, views, bench).of(done))
                    .forEach(run.journal()::warn);
        }
    }

    private void finish(Started started) {
        Slice slice = started.build.slice();
        try {
            Product product = Run.await(started.result);
            // To an scd2, a missing slice is one without rows, so it does not grow past one that failed.
            if (failed
                    && model.kind() == Model.Kind.SCD2
                    && table().state().receipt(slice).isEmpty()) {
                product.discard();
            } else {
                batch.add(product);
                done.add(started.build);
                run.journal().fallbacks(blueprint, started.build);
            }
        } catch (Failure e) {
            failed = true;
            blame(started.build, e);
        }
        run.listener().finished(model.name(), slice);
    }

    /** A build that fails on a damaged input is only blocked, and the input has failed. */
    private void blame(ModelPlan.Build build, Failure failure) {
        for (InputStamp stamp : build.origin().inputs()) {
            Optional<Damage> found = damage(stamp.table())
                    .filter(known -> !Collections.disjoint(
                            known.slices(), views.read(stamp).slices()));
            if (found.isPresent()) {
                Obstacle obstacle = Obstacle.failed(stamp.table(), Slice.WHOLE);
                run.journal()
                        .add(
                                Journal.Outcome.FAILED,
                                stamp.table(),
                                Slice.WHOLE,
                                found.get().message());
                run.obstacles().block(model.name(), build.slice(), obstacle);
                run.journal()
                        .add(
                                Journal.Outcome.BLOCKED,
                                model.name(),
                                model.tableGrain() == Grain.WHOLE ? Slice.WHOLE : build.slice(),
                                obstacle.why());
                return;
            }
        }
        run.fail(model, build.slice(), failure);
    }

    private Optional<Damage> damage(TableName table) {
        Lake lake = run.workspace().lake();
        return damage.computeIfAbsent(table, name -> Damage.find(lake, lake.snapshot(name)));
    }

    private void holdBack(Slice slice, String why) {
        run.obstacles().block(model.name(), slice, new Obstacle(Obstacle.Cause.FAILED, model.name() + " is held back"));
        if (model.tableGrain() != Grain.WHOLE) {
            run.journal().add(Journal.Outcome.BLOCKED, model.name(), slice, why);
        }
    }

    private void commit(List<Product> products, List<Slice> drops) {
        boolean folds = model.kind() == Model.Kind.SCD2 && !(products.isEmpty() && drops.isEmpty());
        Revision revision = folds
                ? run.work(model, bench -> new HistoryFolder(bench, blueprint, table()).fold(products, drops))
                : new Revision(
                        "BUILD",
                        Product.columns(products),
                        products.stream().map(Product::rows).toList(),
                        products.stream().map(Product::rejects).toList(),
                        drops);
        revision.with(commit -> commit.recordSettings(plan.settings()))
                .commit(run, model, Optional.of(blueprint.recipe()));
        if (folds) {
            products.forEach(product -> reasons.add(product.reason()));
            Journal.Counts counts = new Journal.Counts(
                    table().state().receipt(Slice.WHOLE).map(Receipt::rows).orElse(0L),
                    products.stream()
                            .mapToLong(product -> product.counts().rejected())
                            .sum());
            run.journal()
                    .add(new Journal.Entry(
                            Journal.Outcome.BUILT,
                            model.name(),
                            Slice.WHOLE,
                            ModelPlan.summary(reasons),
                            Optional.of(counts)));
            return;
        }
        products.forEach(product -> run.journal()
                .add(new Journal.Entry(
                        Journal.Outcome.BUILT,
                        model.name(),
                        product.slice(),
                        product.reason(),
                        Optional.of(product.counts()))));
        drops.stream()
                .filter(slice -> table().state().receipt(slice).isEmpty())
                .forEach(slice ->
                        run.journal().add(Journal.Outcome.DROPPED, model.name(), slice, ModelPlan.OUT_OF_RANGE));
    }
}
