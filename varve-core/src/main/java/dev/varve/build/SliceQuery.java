package dev.varve.build;

import dev.varve.catalog.QueryContext;
import dev.varve.commit.PendingSlice;
import dev.varve.commit.SliceResult;
import dev.varve.error.Failure;
import dev.varve.model.ResolvedModel;
import dev.varve.parquet.ParquetOutput;
import dev.varve.plan.ModelPlan;
import dev.varve.project.Model;
import dev.varve.quality.QualityChecks;
import dev.varve.schema.TableName;
import dev.varve.sql.Relation;
import dev.varve.table.Partition;
import dev.varve.table.PartitionFiles;
import dev.varve.time.Grain;
import dev.varve.time.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs a model's query for one slice: binds it to the rows that the slice reads, and checks what it gives. */
public record SliceQuery(ResolvedModel resolved, InputViews views, QueryContext context) {

    /** @param narrowed inputs of which the query is to see less than the receipt stands for */
    Relation bind(ModelPlan.Build build, Map<TableName, Relation> narrowed, Map<String, String> parameters) {
        Map<TableName, Relation> inputs = new LinkedHashMap<>(narrowed);
        build.origin()
                .inputs()
                .forEach(stamp -> inputs.computeIfAbsent(stamp.table(), table -> views.rows(context, stamp)));
        return views.query(context.session(), inputs, parameters);
    }

    /** Computes a slice from all that it reads, without a look at what is stored. */
    public SliceResult wholeSlice(ModelPlan.Build build) {
        QualityChecks.CheckedRows checked = compute(build, bind(build, Map.of(), resolved.parameters(build.slice())));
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

    /** Runs the query, and checks its output against the model's expectations and key. */
    QualityChecks.CheckedRows compute(ModelPlan.Build build, Relation query) {
        Model model = resolved.model();
        ParquetOutput written;
        try {
            Relation output = resolved.output(
                    query,
                    build.slice(),
                    build.origin().inputs(),
                    context.clock().instant());
            written = context.write(resolved.kind().inWriteOrder(output));
        } catch (Failure e) {
            throw new Failure(model.place().file() + ": " + e.getMessage(), e);
        }
        QualityChecks checks = new QualityChecks(context, model, build.slice(), resolved.zone());
        QualityChecks.CheckedRows checked = checks.expect(written);
        checks.checkKey(checked.rows());
        return checked;
    }
}
