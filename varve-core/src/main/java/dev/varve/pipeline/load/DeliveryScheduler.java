package dev.varve.pipeline.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.varve.lake.landing.FileLister;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.commit.CutOff;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.execution.SliceQueue;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.Futures;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each delivery is read. Each one starts from the columns that the previous one settled, so in principle they are read in turn.
 * Since columns seldom change, several are read side by side, and one that should have waited is read again. Small ones are read in batches, which grow while the columns hold.
 */
final class DeliveryScheduler {
    private static final int FIRST_BATCH = 16;

    private final RunContext run;
    private final SourcePlan plan;
    private final FileLister lister;
    private final SourceSchema schema;
    private final Supplier<List<SliceResult>> uncommitted;
    private final Map<Slice, Attempt> batched = new HashMap<>();
    private int batchSize = FIRST_BATCH;

    /** @param outOfTurn is set if it needed the rows of earlier deliveries that were not there yet, as it does to widen a column */
    record Attempt(
            SourcePlan.Load load,
            SourceSchema.Basis basis,
            AtomicBoolean outOfTurn,
            CompletableFuture<Optional<DeliveryLoader.Loaded>> result) {}

    DeliveryScheduler(
            RunContext run,
            SourcePlan plan,
            FileLister lister,
            SourceSchema schema,
            Supplier<List<SliceResult>> uncommitted) {
        this.run = run;
        this.plan = plan;
        this.lister = lister;
        this.schema = schema;
        this.uncommitted = uncommitted;
    }

    /** Returns the next delivery in order, or null after the last. The first one settles the columns, so it is read alone. */
    @Nullable
    Attempt next(SliceQueue<SourcePlan.Load, Attempt> queue) {
        return queue.next(schema.hasColumns(), load -> {
            if (!batched.containsKey(load.slice()) && queue.isIdle()) {
                return inTurn(load);
            }
            // There is a batch under way for each thread.
            boolean starts = true;
            while (starts && batched.size() <= (run.jobs() - 1) * batchSize) {
                starts = startBatch(Stream.concat(Stream.of(load), queue.waiting()));
            }
            return Optional.ofNullable(batched.remove(load.slice())).orElseGet(() -> ahead(load));
        });
    }

    /** Returns whether the next deliveries that have not been started make a batch. */
    private boolean startBatch(Stream<SourcePlan.Load> toCome) {
        List<SourcePlan.Load> loads = toCome.dropWhile(load -> batched.containsKey(load.slice()))
                .takeWhile(load -> LoadBatch.takes(plan.source(), load))
                .limit(batchSize)
                .toList();
        if (loads.size() < LoadBatch.FEWEST) {
            return false;
        }
        batchSize = Math.min(LoadBatch.MOST, 2 * batchSize);
        List<SourceSchema.Basis> bases = loads.stream().map(schema::basisFor).toList();
        List<AtomicBoolean> outOfTurn =
                Stream.generate(AtomicBoolean::new).limit(loads.size()).toList();
        LoadBatch batch = new LoadBatch(IntStream.range(0, loads.size())
                .mapToObj(i -> new LoadBatch.Member(
                        loads.get(i),
                        bases.get(i).columns(),
                        bases.get(i).neighbours(),
                        plan.checks().usedBy(loads.get(i).slice()),
                        () -> notYet(outOfTurn.get(i))))
                .toList());
        CompletableFuture<Map<Slice, DeliveryLoader.Loaded>> all = run.start(
                plan.source(), context -> compared(batch.load(lister, plan.source(), run.project(), context), context));
        for (int i = 0; i < loads.size(); i++) {
            SourcePlan.Load load = loads.get(i);
            batched.put(
                    load.slice(),
                    new Attempt(
                            load,
                            bases.get(i),
                            outOfTurn.get(i),
                            all.thenApply(loaded -> Optional.ofNullable(loaded.get(load.slice())))));
        }
        return true;
    }

    private Map<Slice, DeliveryLoader.Loaded> compared(Map<Slice, DeliveryLoader.Loaded> loaded, QueryContext context) {
        return new CutOff(context, plan.source(), true)
                        .apply(loaded.values().stream()
                                .map(DeliveryLoader.Loaded::result)
                                .toList())
                        .stream()
                        .collect(toMap(
                                SliceResult::slice,
                                result -> requireNonNull(loaded.get(result.slice()))
                                        .with(result)));
    }

    /** Returns what an attempt has read, or reads the delivery again if a batch has left it out, or the attempt rested on what has changed since. */
    DeliveryLoader.Loaded finish(Attempt attempt) {
        BooleanSupplier holds = () -> !attempt.outOfTurn.get() && attempt.basis.equals(schema.basisFor(attempt.load));
        try {
            Optional<DeliveryLoader.Loaded> loaded = Futures.await(attempt.result);
            // A commit that renames a column rewrites the files that an attempt under way means to keep.
            if (loaded.isPresent()
                    && holds.getAsBoolean()
                    && Set.copyOf(schema.table().files(attempt.load.slice()))
                            .containsAll(loaded.get().result().rows().untouched())) {
                return loaded.get();
            }
            loaded.ifPresent(unused -> unused.result().discard());
        } catch (Failure e) {
            if (holds.getAsBoolean()) {
                throw e;
            }
        }
        if (batched.values().removeIf(later -> !later.basis.equals(schema.basisFor(later.load)))) {
            batchSize = FIRST_BATCH;
        }
        return readNow(attempt.load);
    }

    DeliveryLoader.Loaded readNow(SourcePlan.Load load) {
        return Futures.await(inTurn(load).result).orElseThrow();
    }

    private Attempt ahead(SourcePlan.Load load) {
        AtomicBoolean outOfTurn = new AtomicBoolean();
        return start(load, outOfTurn, context -> notYet(outOfTurn));
    }

    private static Optional<Relation> notYet(AtomicBoolean outOfTurn) {
        outOfTurn.set(true);
        return Optional.empty();
    }

    private Attempt inTurn(SourcePlan.Load load) {
        TableSnapshot table = schema.table();
        List<SliceResult> pending = uncommitted.get();
        List<DataFile> stored = schema.buildsOnStored() ? table.files() : List.of();
        Schema columns = schema.columns();
        return start(load, new AtomicBoolean(), context -> {
            List<Scan.File> files = Stream.concat(
                            context.catalog().scan(table, stored).files().stream(),
                            pending.stream()
                                    .flatMap(result -> result.rows().parts().stream())
                                    .flatMap(part -> Scan.of(part.written()).files().stream()))
                    .toList();
            return files.isEmpty()
                    ? Optional.empty()
                    : Optional.of(context.session().scan(new Scan(columns, List.of(), files)));
        });
    }

    private Attempt start(
            SourcePlan.Load load, AtomicBoolean outOfTurn, Function<QueryContext, Optional<Relation>> earlierRows) {
        Source source = plan.source();
        SourceSchema.Basis basis = schema.basisFor(load);
        Optional<Receipt.Computed> checked = plan.checks().usedBy(load.slice());
        return new Attempt(
                load,
                basis,
                outOfTurn,
                run.start(
                        source,
                        context -> Optional.of(new DeliveryLoader(run.project(), lister, source, context, checked)
                                .load(load, basis.columns(), basis.neighbours(), () -> earlierRows.apply(context))
                                .comparedBy(new CutOff(context.shuffling(), source, true)))));
    }
}
