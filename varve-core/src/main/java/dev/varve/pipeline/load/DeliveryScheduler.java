package dev.varve.pipeline.load;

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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each delivery is read. Each one starts from the columns that the previous one settled, so in principle they are read in turn.
 * Since columns seldom change, several are read side by side, and one that should have waited is read again.
 */
final class DeliveryScheduler {
    private final RunContext run;
    private final SourcePlan plan;
    private final FileLister lister;
    private final SourceSchema schema;
    private final Supplier<List<SliceResult>> uncommitted;

    /** @param outOfTurn is set if it needed the rows of earlier deliveries that were not there yet, as it does to widen a column */
    record Attempt(
            SourcePlan.Load load,
            SourceSchema.Basis basis,
            AtomicBoolean outOfTurn,
            CompletableFuture<DeliveryLoader.Loaded> result) {}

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
        return queue.next(schema.hasColumns(), load -> queue.isIdle() ? inTurn(load) : ahead(load));
    }

    /** Returns what an attempt has read, or reads the delivery again if the attempt rested on what has changed since. */
    DeliveryLoader.Loaded finish(Attempt attempt) {
        BooleanSupplier holds = () -> !attempt.outOfTurn.get() && attempt.basis.equals(schema.basisFor(attempt.load));
        try {
            DeliveryLoader.Loaded loaded = Futures.await(attempt.result);
            // A commit that renames a column rewrites the files that an attempt under way means to keep.
            if (holds.getAsBoolean()
                    && Set.copyOf(schema.table().files(attempt.load.slice()))
                            .containsAll(loaded.result().rows().untouched())) {
                return loaded;
            }
            loaded.result().discard();
        } catch (Failure e) {
            if (holds.getAsBoolean()) {
                throw e;
            }
        }
        return readNow(attempt.load);
    }

    DeliveryLoader.Loaded readNow(SourcePlan.Load load) {
        return Futures.await(inTurn(load).result);
    }

    private Attempt ahead(SourcePlan.Load load) {
        AtomicBoolean outOfTurn = new AtomicBoolean();
        return start(load, outOfTurn, context -> {
            outOfTurn.set(true);
            return Optional.empty();
        });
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
                        context -> new DeliveryLoader(run.project(), lister, source, context, checked)
                                .load(load, basis.columns(), basis.neighbours(), () -> earlierRows.apply(context))
                                .comparedBy(new CutOff(context.shuffling(), source, true))));
    }
}
