package dev.varve.pipeline.build;

import static java.util.stream.Collectors.toMap;

import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.TableDamage;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.bind.PastReads;
import dev.varve.pipeline.commit.BuildCache;
import dev.varve.pipeline.commit.CommitBatch;
import dev.varve.pipeline.commit.CutOff;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.commit.TableUpdate;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.execution.SliceQueue;
import dev.varve.pipeline.plan.LostRows;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.project.Model;
import dev.varve.project.model.Blocker;
import dev.varve.project.model.PreviousSlice;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.Futures;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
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
import java.util.function.Function;

/** Builds a model's stale slices side by side, and commits them in order. */
public final class ModelBuild {
    private final RunContext run;
    private final ResolvedModel resolved;
    private final Model model;
    private final ModelPlan plan;
    private final PlanScope scope;
    private final Optional<BuildCache> cache;
    private final Optional<CachedBuilds> cached;
    private final InputViews views;
    private final CommitBatch batch;
    private final Set<String> reasons = new LinkedHashSet<>();
    private final Map<TableName, Optional<TableDamage>> damage = new HashMap<>();
    private final List<ModelPlan.Build> done = new ArrayList<>();
    private final Deque<SliceBatch> batches = new ArrayDeque<>();
    private final Map<Slice, CompletableFuture<Map<Slice, SliceResult>>> ofBatches = new HashMap<>();
    private boolean failed;

    /** @param result nothing if the slice need not or cannot be built after all */
    private record Started(ModelPlan.Build build, Optional<CompletableFuture<SliceResult>> result) {}

    public ModelBuild(
            RunContext run, ResolvedModel resolved, ModelPlan plan, PlanScope scope, Optional<BuildCache> cache) {
        this.scope = scope;
        this.cache = cache;
        this.run = run;
        this.resolved = resolved;
        this.model = resolved.model();
        this.plan = plan;
        this.views = new InputViews(
                run.project(),
                run.catalog(),
                resolved,
                Optional.of(run.writer().states()),
                new PastReads(run.catalog(), resolved.zone()));
        this.cached = cache.map(slices -> new CachedBuilds(run, resolved, views, slices));
        this.batch = new CommitBatch(run, model, scope, plan.removedFrom(table().state()), this::commit);
    }

    private TableSnapshot table() {
        return run.catalog().snapshot(model.name());
    }

    private Materializer materializer(QueryContext context, Optional<Scan> previous) {
        return Materializer.of(
                new SliceQuery(resolved, views, context, stamp -> previous),
                new CutOff(context, model, plan.writing().storedRows() == ModelPlan.StoredRows.COMPARED),
                cache);
    }

    public void run() {
        TableState before = table().state();
        if (plan.isIdle() && !plan.blocked().isEmpty() && plan.settings().equals(before.settings())) {
            return;
        }
        FormerColumns.check(run, resolved, views, plan);
        run.listener().planned(model.name(), plan.builds().size());
        List<ModelPlan.Build> computed = plan.builds().stream()
                .filter(build -> scope.covers(build.slice(), resolved.zone())
                        && cache.flatMap(slices -> slices.find(build)).isEmpty())
                .toList();
        batches.addAll(SliceBatch.among(computed, resolved, views));
        SliceQueue<ModelPlan.Build, Started> queue = new SliceQueue<>(run, plan.builds());
        boolean sideBySide = resolved.previous().isEmpty();
        Optional<String> together = plan.writing().allOrNothing();
        // The ids of the column types come from a cache with the table's final columns.
        boolean inOneCommit = together.isPresent()
                || cache.filter(slices -> plan.builds().stream()
                                .anyMatch(build -> slices.find(build).isPresent()))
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
                        && plan.blocked().blockers().noneMatch(Blocker::isFailure))) {
            batch.commit();
        } else {
            batch.results().forEach(result -> holdBack(result.slice(), together.get()));
        }
        if (!done.isEmpty()) {
            run.work(model, context -> new ColumnWarnings(resolved, before, views, context).of(done))
                    .forEach(run.runLog()::warn);
        }
    }

    private Started start(ModelPlan.Build build) {
        return resolved.previous()
                .map(previous -> startInTurn(build, previous))
                .orElseGet(() -> start(build, Optional.empty()));
    }

    private Started start(ModelPlan.Build build, Optional<Scan> previous) {
        Optional<SliceResult> found = cached.flatMap(slices -> slices.of(build));
        // A slice outside the run's range is in the plan only to be taken from the cache.
        if (found.isPresent() || !scope.covers(build.slice(), resolved.zone())) {
            return new Started(build, found.map(CompletableFuture::completedFuture));
        }
        return new Started(
                build,
                Optional.of(inItsBatch(build.slice())
                        .thenCompose(result -> result.map(CompletableFuture::completedFuture)
                                .orElseGet(() -> run.start(
                                        model,
                                        context ->
                                                materializer(context, previous).build(build))))));
    }

    /** There is a batch under way for each thread. */
    private CompletableFuture<Optional<SliceResult>> inItsBatch(Slice slice) {
        while (!batches.isEmpty() && Set.copyOf(ofBatches.values()).size() < run.jobs()) {
            SliceBatch some = batches.remove();
            CompletableFuture<Map<Slice, SliceResult>> results = run.start(
                    model,
                    context -> materializer(context, Optional.empty()).build(some).stream()
                            .collect(toMap(SliceResult::slice, result -> result)));
            some.builds().forEach(build -> ofBatches.put(build.slice(), results));
        }
        return Optional.ofNullable(ofBatches.remove(slice))
                .orElse(CompletableFuture.completedFuture(Map.of()))
                .thenApply(all -> Optional.ofNullable(all.get(slice)));
    }

    /** Starts a slice that reads the one before. This is where a correction that runs forward stops, once the values agree again. */
    private Started startInTurn(ModelPlan.Build build, PreviousSlice previous) {
        Slice slice = build.slice();
        if (failed) {
            run.block(
                    model, slice, new Blocker(Blocker.Cause.FAILED, "an earlier slice of " + model.name() + " failed"));
            return new Started(build, Optional.empty());
        }
        SliceBefore before = SliceBefore.of(slice, run.catalog(), table(), batch.results(), batch.drops());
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
            if (failed
                    && !resolved.kind().allowsGaps()
                    && table().state().receipt(slice).isEmpty()) {
                result.discard();
                return;
            }
            batch.add(result);
            if (result.rows().cache().isEmpty()) {
                done.add(build);
                run.runLog().fallbacks(resolved, build);
            }
        } catch (Failure e) {
            failed = true;
            reportFailure(build, e);
        }
    }

    /** A build that fails on a damaged input is only blocked, and the input has failed. */
    private void reportFailure(ModelPlan.Build build, Failure failure) {
        for (InputStamp stamp : build.origin().inputs()) {
            Optional<TableDamage> found = damage.computeIfAbsent(stamp.table(), run.catalog()::damage)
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
        boolean changes = !results.isEmpty() || !drops.isEmpty();
        TableUpdate update = run.work(
                model, context -> materializer(context, Optional.empty()).update(results, drops));
        update.renaming(model.rules().was().columns(), before.schema())
                .with(bookkeeping -> (changes ? bookkeeping.addRecipe(resolved.recipe()) : bookkeeping)
                        .recordSettings(plan.settings()))
                .commit(run.writer(), model);
        if (changes && model.layout() == SliceLayout.HISTORY) {
            reportHistory(results, drops, update, before);
            return;
        }
        results.forEach(result -> report(
                result.slice(), result.reason(), result.counts(), result.rows().cache(), before));
        drops.stream()
                .filter(slice -> table().state().receipt(slice).isEmpty())
                .forEach(
                        slice -> run.runLog().add(RunLog.Outcome.DROPPED, model.name(), slice, ModelPlan.OUT_OF_RANGE));
    }

    /** A history is reported as a whole. It counts as cached if its rows are, or all the slices that were folded into them. */
    private void reportHistory(List<SliceResult> results, List<Slice> drops, TableUpdate update, TableState before) {
        boolean isCached = (drops.isEmpty()
                        && results.stream()
                                .allMatch(result -> result.rows().cache().isPresent()))
                || update.slices().stream()
                        .anyMatch(slice -> slice.receipt().slice().equals(SliceLayout.HISTORY_ROWS)
                                && slice.cache().isPresent());
        results.stream()
                .filter(result -> isCached || result.rows().cache().isEmpty())
                .forEach(result -> reasons.add(result.reason()));
        RunLog.Counts counts = new RunLog.Counts(
                table().state()
                        .receipt(SliceLayout.HISTORY_ROWS)
                        .map(Receipt::rows)
                        .orElse(0L),
                results.stream().mapToLong(result -> result.counts().rejected()).sum());
        report(SliceLayout.HISTORY_ROWS, ModelPlan.summary(reasons), counts, cache.filter(any -> isCached), before);
    }

    private void report(
            Slice slice, String reason, RunLog.Counts counts, Optional<BuildCache> takenFrom, TableState before) {
        takenFrom.ifPresentOrElse(
                slices -> slices.report(RunLog.Outcome.BUILT, slice, reason, counts),
                () -> run.runLog()
                        .add(new RunLog.Entry(
                                RunLog.Outcome.BUILT,
                                model.name(),
                                slice,
                                reason,
                                Optional.of(counts),
                                effect(before, slice))));
    }

    private RunLog.Effect effect(TableState before, Slice slice) {
        Function<TableState, Optional<String>> values =
                state -> state.receipt(slice).map(Receipt::valuesId);
        return before.receipt(slice).isPresent() && values.apply(before).equals(values.apply(table().state()))
                ? RunLog.Effect.UNCHANGED
                : RunLog.Effect.CHANGED;
    }
}
