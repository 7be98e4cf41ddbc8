package dev.varve.pipeline.build;

import dev.varve.pipeline.commit.CutOff;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.plan.ModelPlan;
import java.util.List;

/** Computes a slice from all that it reads, and puts it in the place of the stored one. */
record ReplaceMaterializer(SliceQuery query, CutOff cutOff) implements Materializer {
    @Override
    public SliceResult build(ModelPlan.Build build) {
        return cutOff.apply(query.wholeSlice(build));
    }

    @Override
    public List<SliceResult> build(SliceBatch batch) {
        return cutOff.apply(List.copyOf(batch.compute(query).values()));
    }
}
