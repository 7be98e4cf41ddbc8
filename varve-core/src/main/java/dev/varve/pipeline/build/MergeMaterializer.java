package dev.varve.pipeline.build;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.Partition;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.commit.CutOff;
import dev.varve.pipeline.commit.PendingSlice;
import dev.varve.pipeline.commit.SchemaChange;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.quality.QualityChecks;
import dev.varve.project.Model;
import dev.varve.project.model.KeyIsolation;
import dev.varve.project.model.MergeKind;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds a merge: for the changed keys alone where that gives the same rows, and otherwise in full. */
final class MergeMaterializer implements Materializer {
    private final ResolvedModel resolved;
    private final Model model;
    private final List<String> key;

    private final QueryContext context;
    private final SliceQuery sliceQuery;
    private final TableSnapshot table;
    private final CutOff cutOff;

    MergeMaterializer(SliceQuery sliceQuery, CutOff cutOff) {
        this.cutOff = cutOff;
        this.resolved = sliceQuery.resolved();
        this.model = resolved.model();
        this.key = model.rules().key();
        this.context = sliceQuery.context();
        this.sliceQuery = sliceQuery;
        this.table = context.catalog().snapshot(model.name());
    }

    @Override
    public SliceResult build(ModelPlan.Build build) {
        Optional<Receipt> before = table.state().receipt(Slice.WHOLE).filter(receipt -> build.continues());
        return before.flatMap(receipt -> model.options().watermark().isPresent()
                        ? afterWatermark(build)
                        : forChangedKeys(build, receipt))
                .orElseGet(() -> cutOff.apply(inFull(build)));
    }

    private SliceResult inFull(ModelPlan.Build build) {
        QualityChecks.CheckedRows checked =
                sliceQuery.compute(build, sliceQuery.bindInFull(build), UnaryOperator.identity());
        PendingSlice pending = PendingSlice.of(Slice.WHOLE, build.origin(), arrange(checked.rows()), List.of());
        return new SliceResult(
                pending,
                pending.rejects(checked.rejects(), List.of()),
                checked.rows().schema(),
                checked.unmet(),
                build.reason());
    }

    private Optional<SliceResult> forChangedKeys(ModelPlan.Build build, Receipt before) {
        TableName followed = model.reads().follows().orElseThrow();
        Map<Boolean, List<InputStamp>> stamps = build.origin().inputs().stream()
                .collect(Collectors.partitioningBy(stamp -> stamp.table().equals(followed)));
        // A name that the input lacks may be a column of another table.
        if (KeyIsolation.whyInFull(resolved).isPresent()
                || !key.stream().allMatch(context.catalog().snapshot(followed).schema()::has)
                || !stamps.getOrDefault(false, List.of()).stream()
                        .allMatch(stamp -> before.input(stamp.table())
                                .filter(old -> old.digest().equals(stamp.digest())
                                        && old.eventKey().equals(stamp.eventKey()))
                                .isPresent())) {
            return Optional.empty();
        }
        return ChangedKeys.between(
                        before.input(followed).orElseThrow(),
                        stamps.getOrDefault(true, List.of()).get(0),
                        resolved,
                        sliceQuery.views(),
                        context)
                .flatMap(changed -> {
                    Relation query = sliceQuery.bind(build, Map.of(followed, changed.rows()), Map.of());
                    // A query that changes its key's type may change its value too, and then only a full build is
                    // right.
                    boolean sameKey = key.stream()
                            .allMatch(column -> query.schema()
                                    .type(column)
                                    .equals(changed.keys().schema().type(column)));
                    return sameKey
                                    && query.schema()
                                            .data()
                                            .addsTo(table.schema().data())
                            ? Optional.of(replace(build, changed.keys(), query))
                            : Optional.empty();
                });
    }

    /** Upserts the rows after the watermark. A row within the lookback is skipped if the table has a later one for its key. */
    private Optional<SliceResult> afterWatermark(ModelPlan.Build build) {
        Relation query = sliceQuery.bind(
                build,
                Map.of(),
                Map.of(
                        WatermarkValue.PARAMETER,
                        sliceQuery.watermark().orElseThrow().after(context, table)));
        if (!SchemaChange.keepsFiles(table.schema().data(), query.schema())) {
            return Optional.empty();
        }
        if (!model.rules().orderBy().isEmpty()) {
            query = new Relation(
                    "SELECT * FROM %s AS q ANTI JOIN %s AS t ON %s AND %s"
                            .formatted(
                                    query.from(),
                                    context.scan(table, table.files()).from(),
                                    Sql.same("q", "t", key),
                                    new MergeKind(model.rules()).later("t", "q", query.schema())),
                    query.schema());
        }
        Relation rows = context.scan(context.write(query));
        return Optional.of(replace(build, rows, rows));
    }

    /** Puts fresh rows in the place of all stored rows of the keys. Only the files that hold such rows are written again. */
    private SliceResult replace(ModelPlan.Build build, Relation changed, Relation query) {
        QualityChecks.CheckedRows fresh = sliceQuery.compute(
                build,
                query,
                rows -> rows.plus(context.scan(table, table.files())
                        .as(rows.schema())
                        .without(changed.as(keyColumns(rows.schema())), key)));
        Schema schema = fresh.rows().schema().plus(table.schema().columns());
        Relation rows = context.scan(fresh.rows());
        Relation keys = changed.as(keyColumns(schema)).plus(rows.as(keyColumns(schema)));
        List<ParquetOutput> rejects = Stream.concat(fresh.rejects().stream(), otherRejects(keys).stream())
                .toList();
        List<DataFile> touched = filesWith(keys, rows);
        // A large file is rewritten without the changed keys, in one pass. Small files are combined with the new rows,
        // so that they do not pile up.
        Map<Boolean, List<DataFile>> byLarge = touched.stream()
                .collect(Collectors.partitioningBy(file -> file.rows() > QueryContext.ROWS_PER_FILE / 4));
        List<DataFile> small = byLarge.getOrDefault(false, List.of());
        List<PartitionFiles> parts = new ArrayList<>(byLarge.getOrDefault(true, List.of()).stream()
                .map(file -> new PartitionFiles(
                        context.write(context.scan(table, List.of(file))
                                .without(keys, key)
                                .as(table.metadata().fileSchema())),
                        new Partition(table.metadata().partitionColumns(), file.partition())))
                .toList());
        parts.addAll(arrange(
                small.isEmpty()
                        ? fresh.rows()
                        : context.write(context.scan(table, small)
                                .without(keys, key)
                                .as(schema)
                                .plus(rows.as(schema))
                                .orderedBy(key))));
        Set<DataFile> gone = Set.copyOf(touched);
        PendingSlice pending = PendingSlice.of(
                Slice.WHOLE,
                build.origin(),
                parts,
                table.files().stream().filter(file -> !gone.contains(file)).toList());

        return cutOff.apply(
                new SliceResult(pending, pending.rejects(rejects, List.of()), schema, fresh.unmet(), build.reason()),
                () -> new CutOff.Sides(
                        context.scan(context.write(context.scan(table, touched).matching(keys, key))), rows));
    }

    private Schema keyColumns(Schema schema) {
        return schema.filter(name -> key.stream().anyMatch(name::equalsIgnoreCase));
    }

    /** Returns the files that hold any of the keys. It searches the partitions of the new rows first, and the others only for keys not found there. */
    private List<DataFile> filesWith(Relation keys, Relation fresh) {
        Set<Map<String, String>> partitions = context
                .partitions(fresh, table.metadata().partitionColumns())
                .stream()
                .map(Partition::values)
                .collect(toSet());
        Map<Boolean, List<DataFile>> files = table.files().stream()
                .collect(Collectors.partitioningBy(file -> partitions.contains(file.partition())));
        List<DataFile> near =
                context.filesWith(table, files.getOrDefault(true, List.of()), rows -> rows.matching(keys, key));
        List<DataFile> others = files.getOrDefault(false, List.of());
        Relation unfound = keys.without(context.scan(table, near), key);
        if (others.isEmpty()
                || context.session()
                        .query("SELECT 1 FROM " + unfound.from() + " LIMIT 1")
                        .isEmpty()) {
            return near;
        }
        return Stream.concat(
                        near.stream(), context.filesWith(table, others, rows -> rows.matching(unfound, key)).stream())
                .toList();
    }

    /** The quarantined rows of the keys that did not change. Their key is read back from their JSON text. */
    private Optional<ParquetOutput> otherRejects(Relation keys) {
        TableSnapshot rejects = context.catalog().snapshot(model.name().rejects());
        if (rejects.files().isEmpty()) {
            return Optional.empty();
        }
        String same = keys.schema().names().stream()
                .map(name -> context.session().jsonField("r.raw", name) + " IS NOT DISTINCT FROM "
                        + context.session().jsonField("k.raw", name))
                .collect(joining(" AND "));
        return Optional.of(context.write(new Relation(
                "SELECT * FROM %s AS r ANTI JOIN (SELECT %s AS raw FROM %s) AS k ON %s"
                        .formatted(
                                context.scan(rejects, rejects.files()).from(),
                                QualityChecks.json(keys.schema()),
                                keys.from(),
                                same),
                SystemColumns.REJECTS)));
    }

    private List<PartitionFiles> arrange(ParquetOutput rows) {
        return context.split(rows, rows.schema().spell(model.options().partitionBy()), key);
    }
}
