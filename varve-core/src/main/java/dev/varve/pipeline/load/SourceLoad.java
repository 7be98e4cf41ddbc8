package dev.varve.pipeline.load;

import dev.varve.lake.landing.FileLister;
import dev.varve.lake.landing.FileStillChanging;
import dev.varve.pipeline.commit.BuildCache;
import dev.varve.pipeline.commit.CommitBatch;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.execution.SliceQueue;
import dev.varve.pipeline.ingest.IngestResult;
import dev.varve.pipeline.ingest.typing.AmbiguousFormat;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Carries out a source's plan: it loads each delivery, and loads again those on which another has shed new light. */
public final class SourceLoad {
    private final RunContext run;
    private final Source source;
    private final SourcePlan plan;
    private final Optional<BuildCache> cache;
    private final SourceSchema schema;
    private final CommitBatch batch;
    private final DeliveryScheduler scheduler;
    private final LoadNotices notices;
    private final FailedHours failedHours;
    private final Set<Slice> unloaded = new HashSet<>();

    public SourceLoad(RunContext run, SourcePlan plan, PlanScope scope, FileLister lister, Optional<BuildCache> cache) {
        this.run = run;
        this.source = plan.source();
        this.plan = plan;
        this.cache = cache;
        this.schema = new SourceSchema(run.catalog(), plan);
        this.batch = new CommitBatch(
                run, source, scope, plan.removedFrom(schema.table().state()), this::commit);
        this.scheduler = new DeliveryScheduler(run, plan, lister, schema, batch::results);
        this.notices = new LoadNotices(run, source);
        this.failedHours = new FailedHours(run, source, lister, schema);
    }

    public void run() {
        if (plan.start() != SourcePlan.Start.REPLACE_TABLE
                && !Set.of(source.tableGrain())
                        .containsAll(schema.table().state().grains())) {
            return;
        }
        run.writer()
                .commitIfChanged(run.writer()
                        .begin(schema.table(), "MOVE")
                        .bookkeeping(update -> plan.stored().amended().forEach(update::put)));
        run.listener().planned(source.name(), plan.loads().size());
        Map<SourcePlan.Load, AmbiguousFormat> undecided =
                load(cache.map(this::takeFrom).orElse(plan.loads()));
        Set<Slice> reread = new HashSet<>();
        // What has just been loaded may decide a delivery that was ambiguous, or contradict one that followed another's
        // notation.
        for (boolean learned = !plan.isIdle(); learned && schema.hasColumns(); ) {
            List<SourcePlan.Load> again = Stream.concat(undecided.keySet().stream(), contradicted(reread).stream())
                    .sorted(Comparator.comparing(SourcePlan.Load::slice))
                    .toList();
            // One commit cannot write a slice twice.
            if (batch.results().stream().map(SliceResult::slice).anyMatch(reread::contains)) {
                flush();
            }
            undecided = load(again);
            learned = undecided.size() < again.size();
        }
        undecided.forEach((load, failure) -> {
            run.fail(source, load.slice(), failure, failedHours.of(load));
            run.listener().finished(source.name(), load.slice());
        });
        flush();
        notices.finish();
    }

    /** Takes the deliveries that a cache has, with the columns that they have settled, and returns the others. */
    private List<SourcePlan.Load> takeFrom(BuildCache slices) {
        List<SourcePlan.Load> others = new ArrayList<>();
        for (SourcePlan.Load load : plan.loads()) {
            slices.find(load, plan)
                    .ifPresentOrElse(
                            receipt -> {
                                batch.add(slices.take(
                                        receipt, slices.table().metadata().fileSchema(), load.reason()));
                                schema.notations().put(load.slice(), receipt.notations());
                                run.listener().finished(source.name(), load.slice());
                            },
                            () -> others.add(load));
        }
        if (others.size() < plan.loads().size()) {
            schema.takeFrom(slices.table());
        }
        return others;
    }

    /** Returns the loads for the slices that would now be read differently, less those that have been tried. */
    private List<SourcePlan.Load> contradicted(Set<Slice> tried) {
        List<SourcePlan.Load> loads = new ArrayList<>();
        for (Slice slice : schema.notations().slices()) {
            Optional<String> column = schema.notations().contradicted(slice);
            if (column.isEmpty() || unloaded.contains(slice) || !tried.add(slice)) {
                continue;
            }
            SourcePlan.Load again = plan.stored().rereads().get(slice);
            if (again == null) {
                run.runLog()
                        .warn(
                                "%s: another delivery contradicts how %s was read in %s, whose files are gone. Deliver them again."
                                        .formatted(source.name(), column.get(), slice));
            } else {
                loads.add(again.becauseOfContradiction(column.get()));
                run.listener().planned(source.name(), 1);
            }
        }
        return loads;
    }

    /** Returns those of the deliveries that can be read in two ways. */
    private Map<SourcePlan.Load, AmbiguousFormat> load(List<SourcePlan.Load> loads) {
        loads.forEach(load -> unloaded.add(load.slice()));
        Map<SourcePlan.Load, AmbiguousFormat> undecided = new LinkedHashMap<>();
        SliceQueue<SourcePlan.Load, DeliveryScheduler.Attempt> queue = new SliceQueue<>(run, loads);
        for (DeliveryScheduler.Attempt attempt = scheduler.next(queue);
                attempt != null;
                attempt = scheduler.next(queue)) {
            SourcePlan.Load load = attempt.load();
            try {
                accept(withItsSiblings(load, scheduler.finish(attempt)));
            } catch (AmbiguousFormat e) {
                undecided.put(load, e);
                continue;
            } catch (FileStillChanging e) {
                run.runLog().warn(source.name() + ": " + e.getMessage());
            } catch (Failure e) {
                run.fail(source, load.slice(), e, failedHours.of(load));
            }
            run.listener().finished(source.name(), load.slice());
            if (batch.isDue(
                    Stream.concat(queue.toCome(), undecided.keySet().stream()).map(SourcePlan.Load::slice))) {
                flush();
            }
        }
        return undecided;
    }

    /** Reads the whole delivery again where the files that stay may have followed the notation of one that has gone. */
    private DeliveryLoader.Loaded withItsSiblings(SourcePlan.Load load, DeliveryLoader.Loaded loaded) {
        SiblingNotations siblings = SiblingNotations.of(
                schema.table().state(),
                load,
                loaded.ingested().map(IngestResult::notations).orElse(Set.of()));
        SourcePlan.Load all = plan.stored().rereads().get(load.slice());
        if (all == null || !siblings.areInDoubt()) {
            siblings.contradicted()
                    .ifPresent(column -> run.runLog()
                            .warn(
                                    "%s: a corrected file contradicts how %s was read in the other files of %s, some of which are gone. Deliver them again."
                                            .formatted(source.name(), column, load.slice())));
            return loaded;
        }
        loaded.result().discard();
        return scheduler.readNow(new SourcePlan.Load(load.slice(), all.read(), List.of(), load.reason()));
    }

    private void accept(DeliveryLoader.Loaded loaded) {
        batch.add(loaded.result());
        unloaded.remove(loaded.result().slice());
        schema.add(loaded);
        loaded.ingested().ifPresent(any -> notices.add(loaded));
    }

    private void flush() {
        boolean hasRows = !batch.results().isEmpty();
        boolean committed = batch.commit();
        if (!committed) {
            schema.rollBack();
        } else if (hasRows) {
            schema.rowsAreCommitted();
        }
        notices.flush(committed);
    }

    private void commit(List<SliceResult> results, List<Slice> drops) {
        // The stored rows are replaced only if there are new ones, or if the source is meant to have none.
        if (plan.start() == SourcePlan.Start.REPLACE_TABLE
                && !schema.buildsOnStored()
                && results.isEmpty()
                && !plan.loads().isEmpty()) {
            return;
        }
        schema.update(results, drops)
                .with(update -> update.recordSettings(plan.settings()))
                .commit(run.writer(), source);
        for (SliceResult result : results) {
            result.rows()
                    .cache()
                    .ifPresentOrElse(
                            slices -> slices.report(
                                    RunLog.Outcome.LOADED, result.slice(), result.reason(), result.counts()),
                            () -> run.runLog()
                                    .add(new RunLog.Entry(
                                            RunLog.Outcome.LOADED,
                                            source.name(),
                                            result.slice(),
                                            result.reason(),
                                            Optional.of(result.counts()))));
        }
        drops.forEach(slice -> run.runLog().add(RunLog.Outcome.DROPPED, source.name(), slice, SourcePlan.WITHDRAWN));
    }
}
