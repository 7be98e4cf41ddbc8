package dev.varve.build;

import dev.varve.commit.CutOff;
import dev.varve.commit.Offer;
import dev.varve.commit.SliceResult;
import dev.varve.commit.TableUpdate;
import dev.varve.plan.ModelPlan;
import dev.varve.time.Slice;
import java.util.List;
import java.util.Optional;

/** One way to store what a model's query gives. A kind says which it uses. */
public sealed interface Materializer permits ReplaceMaterializer, MergeMaterializer, Scd2Materializer {
    static Materializer of(SliceQuery query, CutOff cutOff, Optional<Offer> offer) {
        return switch (query.resolved().kind().materialization()) {
            case REPLACE -> new ReplaceMaterializer(query, cutOff);
            case MERGE -> new MergeMaterializer(query, cutOff);
            case SCD2 -> new Scd2Materializer(query, cutOff, offer);
        };
    }

    /** Computes one slice, and writes its files. Several slices are built side by side. */
    SliceResult build(ModelPlan.Build build);

    /** The change to the table that stores some built slices, and removes others. */
    default TableUpdate update(List<SliceResult> results, List<Slice> drops) {
        return TableUpdate.of("BUILD", SliceResult.columns(results), results, drops);
    }
}
