package dev.varve.build;

import static java.util.Objects.requireNonNull;

import dev.varve.bind.InputViews;
import dev.varve.catalog.QueryContext;
import dev.varve.commit.CommitBatch;
import dev.varve.commit.CutOff;
import dev.varve.commit.Offer;
import dev.varve.commit.SliceResult;
import dev.varve.error.Failure;
import dev.varve.error.Futures;
import dev.varve.model.Blocker;
import dev.varve.model.PreviousSlice;
import dev.varve.model.ResolvedModel;
import dev.varve.parquet.Scan;
import dev.varve.plan.LostRows;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.PlanScope;
import dev.varve.project.Model;
import dev.varve.receipt.InputStamp;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.run.context.RunContext;
import dev.varve.run.context.RunLog;
import dev.varve.run.context.SliceQueue;
import dev.varve.schema.SystemColumns;
import dev.varve.schema.TableName;
import dev.varve.table.TableDamage;
import dev.varve.table.TableSnapshot;
import dev.varve.time.Grain;
import dev.varve.time.Slice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Builds a model's stale slices side by side, and commits them in order. */
public final class ModelBuild {
    private final RunContext run;
    private final ResolvedModel resolved;
    private final Model model;
    private final ModelPlan plan;
    private final PlanScope scope;
    private final Optional<Offer> offer;
    private final Optional<Adoption> adoption;
    private final InputViews views;
    private final CommitBatch batch;
    private final Set<String> reasons = new LinkedHashSet<>();
    private final Map<TableName, Optional<TableDamage>> damage = new HashMap<>();
    private final List<ModelPlan.Build> done = new ArrayList<>();
    private boolean failed;

    /** @param result nothing if the slice need not or cannot be built after all */
    private record Started(ModelPlan.Build build, Optional<CompletableFuture<SliceResult>> result) {}

    public ModelBuild(RunContext run, ResolvedModel resolved, ModelPlan plan, PlanScope scope, Optional<Offer> offer) {
        this.scope = scope;
        this.offer = offer;
        this.run = run;
        this.resolved = resolved;
        this.model = resolved.model();
        this.plan = plan;
        this.views = new InputViews(
                run.workspace(), resolved, Optional.of(run.writer().states()));
        this.adoption = offer.map(slices -> new Adoption(run, resolved, views, slices));
        this.batch = new CommitBatch(
                run, model, scope, plan.replaces() ? table().state().slices() : plan.drops(), this::commit);
    }

    private TableSnapshot table() {
        return run.workspace().catalog().snapshot(model.name());
    }

    private Materializer materializer(QueryContext context, Optional<Scan> previous) {
        return Materializer.of(
                new SliceQuery(resolved, views, context, stamp -> previous),
                new CutOff(context, model, plan.compares()),
                offer);
    }

    public void run() {
        TableState before = table().state();
        if (plan.builds().isEmpty()
                && plan.drops().isEmpty()
                && !plan.replaces()
                && !plan.blocked().isEmpty()
                && plan.settings().equals(before.settings())) {
            return;
        }
        FormerColumns.check(run, resolved, views, plan);
        run.listener().planned(model.name(), plan.builds().size());
        SliceQueue<ModelPlan.Build, Started> queue = new SliceQueue<>(run, plan.builds());
        boolean sideBySide = resolved.previous().isEmpty();
        Optional<String> together = whyTogether(before);
        // The ids of the column types are adopted with the table's final columns.
        boolean inOneCommit = together.isPresent()
                || offer.filter(slices -> plan.builds().stream()
                                .anyMatch(build -> slices.receiptFor(build).isPresent()))
                        .isPresent();
        for (Started next = queue.next(sideBySide, this::start);
                next != null;
                next = queue.next(sideBySide, this::start)) {
            ModelPlan.Build build = next.build;
            next.result.ifPresent(result -> finish(build, result));
            run.listener().finished(model.name(), build.slice());
            if (!inOneCommit && batch.isDue(queue.toCome().map(ModelPlan.Build::slice))) {
                failed |= !batch.commit();
            }
        }
        views.finish();
        if (together.isEmpty()
                || (!failed
                        && queue.toCome().findAny().isEmpty()
                        && plan.blocked().values().stream()
                                .noneMatch(blocker -> blocker.cause() == Blocker.Cause.FAILED))) {
            batch.commit();
        } else {
            batch.results().forEach(result -> holdBack(result.slice(), together.get()));
        }
        if (!done.isEmpty()) {
            run.work(model, context -> new ColumnWarnings(resolved, before, views, context).of(done))
                    .forEach(run.runLog()::warn);
        }
    }

    /** Returns why no slice may be committed without all others, if that is so. */
    private Optional<String> whyTogether(TableState before) {
        if (plan.replaces()) {
            return Optional.of("its kind or grain changed, which needs all of its slices at once");
        }
        boolean edited = plan.builds().stream()
                .flatMap(build -> before.receipt(build.slice()).flatMap(Receipt::recipe).stream())
                .distinct()
                .anyMatch(hash -> !requireNonNull(before.recipes().get(hash))
                        .undatedHash()
                        .equals(resolved.recipe().undatedHash()));
        return Optional.of("an edited model is promoted with all of its slices at once")
                .filter(any -> edited && run.writer().promoted().isPresent());
    }

    private Started start(ModelPlan.Build build) {
        return resolved.previous()
                .map(previous -> startInTurn(build, previous))
                .orElseGet(() -> start(build, Optional.empty()));
    }

    private Started start(ModelPlan.Build build, Optional<Scan> previous) {
        Optional<SliceResult> adopted = adoption.flatMap(slices -> slices.of(build));
        // A slice outside the run's range is in the plan only to keep what the environment has of it.
        if (adopted.isPresent() || !scope.covers(build.slice(), resolved.zone())) {
            return new Started(build, adopted.map(CompletableFuture::completedFuture));
        }
        return new Started(
                build,
                Optional.of(run.start(
                        model, context -> materializer(context, previous).build(build))));
    }

    /** Starts a slice that reads the one before. This is where a correction that runs forward stops, once the values agree again. */
    private Started startInTurn(ModelPlan.Build build, PreviousSlice previous) {
        Slice slice = build.slice();
        if (failed) {
            run.block(
                    model, slice, new Blocker(Blocker.Cause.FAILED, "an earlier slice of " + model.name() + " failed"));
            return new Started(build, Optional.empty());
        }
        SliceBefore before = SliceBefore.of(slice, run.workspace().catalog(), table(), batch.results(), batch.drops());
        if (build.provisional()
                && previous.follows(table().state().receipt(slice).orElseThrow(), before.receipt())) {
            run.runLog().spare(model.name(), Set.of(slice));
            return new Started(build, Optional.empty());
        }
        return start(before.stamp(build, previous, table()), before.rows());
    }

    private void finish(ModelPlan.Build build, CompletableFuture<SliceResult> started) {
        Slice slice = build.slice();
        try {
            SliceResult result = Futures.await(started);
            LostRows.of(resolved, result.rows().receipt(), scope.today()).ifPresent(problem -> {
                throw new Failure(problem);
            });
            // To an scd2, a missing slice is one without rows, so it does not grow past one that failed.
            if (failed
                    && resolved.kind().foldsSlices()
                    && table().state().receipt(slice).isEmpty()) {
                result.discard();
            } else if (isAdopted(result)) {
                batch.adopt(result);
            } else {
                batch.add(result);
                done.add(build);
                run.runLog().fallbacks(resolved, build);
            }
        } catch (Failure e) {
            failed = true;
            reportFailure(build, e);
        }
    }

    private boolean isAdopted(SliceResult result) {
        return offer.filter(slices -> slices.gave(result)).isPresent();
    }

    /** A build that fails on a damaged input is only blocked, and the input has failed. */
    private void reportFailure(ModelPlan.Build build, Failure failure) {
        for (InputStamp stamp : build.origin().inputs()) {
            Optional<TableDamage> found = damage.computeIfAbsent(
                            stamp.table(), run.workspace().catalog()::damage)
                    .filter(known -> !Collections.disjoint(
                            known.slices(), views.read(stamp).slices()));
            if (found.isPresent()) {
                Blocker blocker = Blocker.failed(stamp.table(), Slice.WHOLE);
                run.runLog()
                        .add(
                                RunLog.Outcome.FAILED,
                                stamp.table(),
                                Slice.WHOLE,
                                found.get().message());
                run.block(model, build.slice(), blocker);
                return;
            }
        }
        run.fail(model, build.slice(), failure);
    }

    private void holdBack(Slice slice, String why) {
        run.blockers().block(model.name(), slice, new Blocker(Blocker.Cause.FAILED, model.name() + " is held back"));
        if (model.tableGrain() != Grain.WHOLE) {
            run.runLog().add(RunLog.Outcome.BLOCKED, model.name(), slice, why);
        }
    }

    private void commit(List<SliceResult> results, List<Slice> drops) {
        TableState before = table().state();
        run.work(model, context -> materializer(context, Optional.empty()).update(results, drops))
                .renaming(model.rules().was().columns(), before.schema())
                .with(commit -> (results.isEmpty() && drops.isEmpty() ? commit : commit.addRecipe(resolved.recipe()))
                        .recordSettings(plan.settings()))
                .commit(run.writer(), model);
        if (resolved.kind().foldsSlices() && !(results.isEmpty() && drops.isEmpty())) {
            boolean adopted = (drops.isEmpty() && results.stream().allMatch(this::isAdopted))
                    || offer.flatMap(slices ->
                                    table().state().receipt(Slice.WHOLE).filter(slices::gave))
                            .isPresent();
            results.stream()
                    .filter(result -> adopted || !isAdopted(result))
                    .forEach(result -> reasons.add(result.reason()));
            RunLog.Counts counts = new RunLog.Counts(
                    table().state().receipt(Slice.WHOLE).map(Receipt::rows).orElse(0L),
                    results.stream()
                            .mapToLong(result -> result.counts().rejected())
                            .sum());
            report(Slice.WHOLE, ModelPlan.summary(reasons), counts, adopted, before);
            return;
        }
        results.forEach(result -> report(result.slice(), result.reason(), result.counts(), isAdopted(result), before));
        drops.stream()
                .filter(slice -> table().state().receipt(slice).isEmpty())
                .forEach(
                        slice -> run.runLog().add(RunLog.Outcome.DROPPED, model.name(), slice, ModelPlan.OUT_OF_RANGE));
    }

    private void report(Slice slice, String reason, RunLog.Counts counts, boolean adopted, TableState before) {
        if (adopted) {
            run.adopted(RunLog.Outcome.BUILT, model.name(), slice, reason, counts);
        } else {
            run.runLog()
                    .add(new RunLog.Entry(
                            RunLog.Outcome.BUILT,
                            model.name(),
                            slice,
                            reason,
                            Optional.of(counts),
                            effect(before, slice)));
        }
    }

    private RunLog.Effect effect(TableState before, Slice slice) {
        Function<TableState, Optional<String>> values = state ->
                state.receipt(slice).map(receipt -> receipt.columnIds().of(name -> !SystemColumns.includes(name)));
        return before.receipt(slice).isPresent() && values.apply(before).equals(values.apply(table().state()))
                ? RunLog.Effect.UNCHANGED
                : RunLog.Effect.CHANGED;
    }
}
