package dev.varve.pipeline.build;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.lake.engine.BatchRows;
import dev.varve.lake.engine.EmbeddedSession;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.engine.QueryColumn;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.bind.QueryBinder;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.VolatileFunctions;
import dev.varve.pipeline.quality.BatchChecks;
import dev.varve.pipeline.quality.QualityChecks;
import dev.varve.project.Expectation;
import dev.varve.project.Model;
import dev.varve.project.ModelReads;
import dev.varve.project.model.ModelKind;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Spills;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Small slices of one model, which one statement, or one job of Spark's, computes together. Each gets the rows, the counts and the receipt that it would get alone. */
public record SliceBatch(List<ModelPlan.Build> builds) {
    private static final int FEWEST_SLICES = 3;
    private static final int MOST_SLICES = 256;

    /** A slice that reads more has enough work for a statement of its own. */
    private static final long MOST_ROWS_OF_ONE = 50_000;

    private static final long MOST_ROWS = 1_000_000;

    /** Opening a file costs about as much as reading this many rows. */
    private static final long ROWS_PER_FILE = 200;

    private static final String SLICES = "\"v$slices\"";

    /** Returns batches of those builds that are worth it, in their order. */
    public static List<SliceBatch> among(List<ModelPlan.Build> builds, ResolvedModel resolved, InputViews views) {
        if (builds.size() < FEWEST_SLICES || !canBatch(resolved)) {
            return List.of();
        }
        List<SliceBatch> batches = new ArrayList<>();
        long rows = 0;
        for (ModelPlan.Build build : builds) {
            long own = rowsRead(build, views);
            if (own <= MOST_ROWS_OF_ONE) {
                if (batches.isEmpty()
                        || rows + own > MOST_ROWS
                        || batches.get(batches.size() - 1).builds.size() == MOST_SLICES) {
                    batches.add(new SliceBatch(new ArrayList<>()));
                    rows = 0;
                }
                batches.get(batches.size() - 1).builds.add(build);
                rows += own;
            }
        }
        return batches.stream()
                .filter(batch -> batch.builds.size() >= FEWEST_SLICES)
                .toList();
    }

    /** A batch sorts each slice's rows by their columns, and may evaluate once what does not depend on the slice. */
    private static boolean canBatch(ResolvedModel resolved) {
        Model model = resolved.model();
        return resolved.kind().materialization() != ModelKind.Materialization.MERGE
                && model.tableGrain() != Grain.WHOLE
                && resolved.previous().isEmpty()
                && model.options().timeColumn().isEmpty()
                && model.reads().rowOrder() == ModelReads.RowOrder.IGNORED
                && VolatileFunctions.in(resolved.recipe()).isEmpty();
    }

    private static long rowsRead(ModelPlan.Build build, InputViews views) {
        if (!build.origin().inputs().stream().allMatch(views::isPlain)) {
            return Long.MAX_VALUE;
        }
        try {
            return build.origin().inputs().stream()
                    .map(views::read)
                    .flatMap(read -> read.table().files(read.slices()).stream())
                    .mapToLong(file -> ROWS_PER_FILE + (DataFile.isOurs(file.path()) ? file.rows() : MOST_ROWS))
                    .sum();
        } catch (Failure e) {
            return Long.MAX_VALUE;
        }
    }

    /** Returns the slices that have succeeded. Any other is to be built alone, so that a failure belongs to its slice. */
    public Map<Slice, SliceResult> compute(SliceQuery query) {
        try {
            Optional<List<ParquetOutput>> written = query.resolved().model().dialect() == SqlDialect.DUCKDB
                    ? rows(query).map(rows -> write(query.context(), rows))
                    : writeUnion(query);
            return written.map(files -> check(query, files)).orElse(Map.of());
        } catch (Failure e) {
            return Map.of();
        }
    }

    /** Spark cannot decorrelate most queries. So each slice is bound as it would be alone, and one job writes their union. */
    private Optional<List<ParquetOutput>> writeUnion(SliceQuery query) {
        QueryContext context = query.context();
        Instant now = context.clock().instant();
        List<Relation> slices = new ArrayList<>();
        for (ModelPlan.Build build : builds) {
            Relation rows = query.resolved()
                    .output(
                            query.bindInFull(build),
                            build.slice(),
                            build.origin().inputs(),
                            now);
            if (!slices.isEmpty() && !rows.schema().equals(slices.get(0).schema())) {
                return Optional.empty();
            }
            TableName name = new TableName("varve_batch", "slice" + slices.size());
            context.session().define(name, rows.select());
            slices.add(new Relation(
                    "SELECT * FROM " + Sql.name(name.schema()) + "." + Sql.name(name.table()), rows.schema()));
        }
        return Optional.of(BatchRows.write(
                context.session(), BatchRows.union(slices), builds.size(), List.of(), context.scratch()));
    }

    private Optional<Relation> rows(SliceQuery query) {
        ResolvedModel resolved = query.resolved();
        EmbeddedSession session = query.context().embedded();
        ModelPlan.Build first = builds.get(0);
        Map<TableName, Relation> inputs = new LinkedHashMap<>();
        builds.stream()
                .flatMap(build -> build.origin().inputs().stream())
                .collect(groupingBy(InputStamp::table, LinkedHashMap::new, Collectors.toList()))
                .forEach((table, stamps) ->
                        inputs.put(table, query.views().rowsOfEach(query.context(), stamps, SLICES + ".\"v$at\"")));
        QueryBinder binder = query.binder(first.slice());
        Optional<String> lateral =
                binder.lateral(inputs, Map.of("slice", "\"v$slice\"", "start", "\"v$start\"", "end", "\"v$end\""));
        if (lateral.isEmpty()) {
            return Optional.empty();
        }
        // One slice, bound alone, gives the columns their names and types, and meets whatever is wrong with them.
        Schema data = resolved.data(query.bindInFull(first), first.slice()).schema();

        List<QueryColumn> columns = new ArrayList<>(
                session.describe(binder.bound(resolved.model().query().sql())));
        columns.add(new QueryColumn(BatchRows.POSITION.name(), Scalar.LONG, (value, column) -> value));
        Relation rows = binder.declared(QueryColumn.unique(
                columns,
                "SELECT \"v$rows\".*, \"v$at\" FROM %s AS %s, LATERAL %s AS \"v$rows\""
                        .formatted(Sql.group(slices(session)), SLICES, Sql.group(lateral.get()))));
        return Optional.of(rows.only(name -> data.has(name) || name.equals(BatchRows.POSITION.name())));
    }

    private List<ParquetOutput> write(QueryContext context, Relation rows) {
        String sources = ResolvedModel.sourcesOfEach(
                builds.stream().map(build -> build.origin().inputs()).toList());
        return BatchRows.write(
                context.session(),
                rows.with(SystemColumns.INSERTED_AT, Sql.literal(context.clock().instant()))
                        .with(SystemColumns.SOURCES, "%s[%s + 1]".formatted(sources, BatchRows.OWN)),
                builds.size(),
                rows.schema().columns().stream()
                        .filter(column -> !column.type().isNested() && !column.equals(BatchRows.POSITION))
                        .map(Column::name)
                        .toList(),
                context.scratch());
    }

    private String slices(EngineSession session) {
        ZoneId zone = session.zone();
        BiFunction<Function<Slice, Object>, ColumnType, String> values = (value, type) -> BatchRows.valueOf(
                session,
                builds.stream()
                        .map(build -> value.apply(build.slice()).toString())
                        .toList(),
                type);
        return "SELECT %s AS \"v$at\", %s AS \"v$slice\", %s AS \"v$start\", %s AS \"v$end\" FROM range(%s) AS positions(%1$s)"
                .formatted(
                        BatchRows.OWN,
                        values.apply(
                                Slice::value,
                                builds.get(0)
                                        .slice()
                                        .grain()
                                        .column()
                                        .orElseThrow()
                                        .type()),
                        values.apply(slice -> slice.start(zone), Scalar.TIMESTAMP),
                        values.apply(slice -> slice.end(zone), Scalar.TIMESTAMP),
                        builds.size());
    }

    private Map<Slice, SliceResult> check(SliceQuery query, List<ParquetOutput> written) {
        EngineSession session = query.context().session();
        List<String> key = query.resolved().model().rules().key();
        key.forEach(column -> written.get(0).schema().require(column, "key"));
        Set<Integer> broken =
                key.isEmpty() ? Set.of() : BatchRows.withBrokenKey(session, BatchRows.written(session, written), key);
        Map<Integer, Map<Expectation, Long>> passing = new BatchChecks(
                        query.binder(builds.get(0).slice()))
                .passing(builds.stream().map(ModelPlan.Build::slice).toList(), written);
        Map<Slice, SliceResult> results = new LinkedHashMap<>();
        for (int i = 0; i < builds.size(); i++) {
            ModelPlan.Build build = builds.get(i);
            Map<Expectation, Long> counts = broken.contains(i) ? null : passing.get(i);
            try {
                QualityChecks.CheckedRows checked = counts == null
                        ? checkAlone(query, build, written.get(i))
                        : new QualityChecks.CheckedRows(written.get(i), List.of(), counts);
                results.put(
                        build.slice(),
                        query.result(
                                new ModelPlan.Build(
                                        build.slice(),
                                        build.origin().spilling(Spills.NONE).unordered(true)),
                                checked,
                                build.reason()));
            } catch (Failure e) {
                written.get(i).discard();
            }
        }
        return results;
    }

    private static QualityChecks.CheckedRows checkAlone(
            SliceQuery query, ModelPlan.Build build, ParquetOutput written) {
        query.binder(build.slice())
                .over(query.views().rows(query.context(), build.origin().inputs()));
        return query.check(build, written, UnaryOperator.identity());
    }
}
