package dev.varve.build;

import dev.varve.commit.PendingSlice;
import dev.varve.commit.SliceResult;
import dev.varve.model.ResolvedModel;
import dev.varve.plan.ModelPlan;
import dev.varve.quality.QualityChecks;
import dev.varve.table.Partition;
import dev.varve.table.PartitionFiles;
import dev.varve.time.Grain;
import dev.varve.time.Slice;
import java.util.List;
import java.util.Map;

/** Computes a slice from all that it reads, and puts it in the place of the stored one. */
public record ReplaceMaterializer(SliceQuery query) implements Materializer {
    @Override
    public SliceResult build(ModelPlan.Build build) {
        ResolvedModel resolved = query.resolved();
        QualityChecks.CheckedRows checked =
                query.compute(build, query.bind(build, Map.of(), resolved.parameters(build.slice())));
        PartitionFiles files = new PartitionFiles(
                checked.rows(),
                Partition.of(resolved.model().tableGrain() == Grain.WHOLE ? Slice.WHOLE : build.slice()));
        PendingSlice pending = PendingSlice.of(build.slice(), build.origin(), List.of(files), List.of());
        return new SliceResult(
                pending,
                pending.rejects(checked.rejects(), List.of()),
                checked.rows().schema(),
                checked.unmet(),
                build.reason());
    }
}
