package dev.varve.pipeline.build;

import dev.varve.pipeline.commit.BuildCache;
import dev.varve.pipeline.commit.CutOff;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.commit.TableUpdate;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;

/** One way to store what a model's query gives. A kind says which it uses. */
public sealed interface Materializer permits ReplaceMaterializer, MergeMaterializer, Scd2Materializer {
    static Materializer of(SliceQuery query, CutOff cutOff, Optional<BuildCache> cache) {
        return switch (query.resolved().kind().materialization()) {
            case REPLACE -> new ReplaceMaterializer(query, cutOff);
            case MERGE -> new MergeMaterializer(query, cutOff);
            case SCD2 -> new Scd2Materializer(query, cutOff, cache);
        };
    }

    /** Computes one slice, and writes its files. Several slices are built side by side. */
    SliceResult build(ModelPlan.Build build);

    /** Computes those slices of a batch that it can. */
    default List<SliceResult> build(SliceBatch batch) {
        return List.of();
    }

    /** The change to the table that stores some built slices, and removes others. */
    default TableUpdate update(List<SliceResult> results, List<Slice> drops) {
        return TableUpdate.of("BUILD", SliceResult.columns(results), results, drops);
    }
}
