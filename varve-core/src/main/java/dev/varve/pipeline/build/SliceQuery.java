package dev.varve.pipeline.build;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.QueryFailure;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.Partition;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.bind.InputViews;
import dev.varve.pipeline.bind.PythonQuery;
import dev.varve.pipeline.bind.QueryBinder;
import dev.varve.pipeline.commit.PendingSlice;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.quality.QualityChecks;
import dev.varve.project.Model;
import dev.varve.project.model.PreviousSlice;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.Spills;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Runs a model's query for one slice: binds it to the rows that the slice reads, and checks what it gives.
 *
 * @param previous finds the rows of the slice before, for a model that reads them
 */
public record SliceQuery(
        ResolvedModel resolved, InputViews views, QueryContext context, Function<InputStamp, Optional<Scan>> previous) {
    /** Creates a query over what is stored. */
    public SliceQuery(ResolvedModel resolved, InputViews views, QueryContext context) {
        this(resolved, views, context, views::previous);
    }

    /** @param narrowed inputs of which the query is to see less than the receipt stands for */
    Relation bind(ModelPlan.Build build, Map<TableName, Relation> narrowed, Map<String, String> parameters) {
        QueryBinder binder = overInputs(build, narrowed, parameters);
        return resolved.model()
                .query()
                .python()
                .map(code -> new PythonQuery(binder, context, code)
                        .rows(build.slice(), resolved.recipe().hash()))
                .orElseGet(binder::query);
    }

    /** Returns what an scd2 with these columns takes over for the time before its first slice, as that slice has read it. */
    public Optional<Relation> earlierHistory(Slice first, Receipt.Computed origin, Schema columns) {
        return resolved.model()
                .options()
                .history()
                .map(history -> new EarlierHistory(
                                overInputs(new ModelPlan.Build(first, origin), Map.of(), resolved.parameters(first)),
                                history)
                        .before(first, columns, context.clock().instant()));
    }

    private QueryBinder overInputs(
            ModelPlan.Build build, Map<TableName, Relation> narrowed, Map<String, String> parameters) {
        Map<TableName, Relation> inputs = views.rows(
                context,
                build.origin().inputs().stream()
                        .filter(stamp -> !narrowed.containsKey(stamp.table()))
                        .toList());
        inputs.putAll(narrowed);
        build.origin().previous().ifPresent(stamp -> inputs.put(stamp.table(), sliceBefore(stamp)));
        return new QueryBinder(context.session(), resolved, parameters).over(inputs);
    }

    private Relation sliceBefore(InputStamp stamp) {
        PreviousSlice own = resolved.previous().orElseThrow();
        Schema declared = own.input().declared();
        return previous.apply(stamp)
                .map(context.session()::scan)
                .orElse(Relation.empty(declared))
                .renaming(resolved.model().rules().was().columns())
                .as(declared)
                .with(
                        resolved.model().grain().column().orElseThrow(),
                        stamp.newest().map(Sql::literal).orElse("NULL"));
    }

    /** Binds the query to all that a slice reads. A watermark is then earlier than any value, or in Python none. */
    Relation bindInFull(ModelPlan.Build build) {
        Map<String, String> parameters = resolved.parameters(build.slice());
        Optional<WatermarkValue> watermark = watermark();
        if (watermark.isPresent() && resolved.model().query().python().isPresent()) {
            parameters = Map.of(WatermarkValue.PARAMETER, "NULL");
        } else if (watermark.isPresent()) {
            parameters = Map.of(
                    WatermarkValue.PARAMETER,
                    watermark
                            .get()
                            .beginning(bind(build, Map.of(), Map.of(WatermarkValue.PARAMETER, "NULL"))
                                    .schema()));
        }
        return bind(build, Map.of(), parameters);
    }

    Optional<WatermarkValue> watermark() {
        return resolved.model()
                .options()
                .watermark()
                .map(setting -> new WatermarkValue(
                        setting, resolved.zone(), context.session().earliestDate()));
    }

    /** Computes a slice from all that it reads, without a look at what is stored. */
    public SliceResult wholeSlice(ModelPlan.Build build) {
        Spills spills = resolved.model()
                .options()
                .timeColumn()
                .map(column -> spills(build, column))
                .orElse(Spills.NONE);
        return wholeSlice(build.slice(), build.origin().spilling(spills), build.reason());
    }

    private Spills spills(ModelPlan.Build build, String column) {
        try {
            return new SpillFinder(this, build, column).find();
        } catch (Failure e) {
            // The query itself most likely fails too, with a message that names its place.
            unchecked(build);
            throw e;
        }
    }

    /** Computes a slice from a receipt's own recipe and stamps, which know nothing of the other slices' windows. */
    public SliceResult wholeSlice(Slice slice, Receipt.Computed origin, String reason) {
        ModelPlan.Build build = new ModelPlan.Build(slice, origin);
        return result(build, compute(build, bindInFull(build), UnaryOperator.identity()), reason);
    }

    SliceResult result(ModelPlan.Build build, QualityChecks.CheckedRows checked, String reason) {
        PartitionFiles files = new PartitionFiles(
                checked.rows(),
                Partition.of(resolved.model().tableGrain() == Grain.WHOLE ? Slice.WHOLE : build.slice()));
        PendingSlice pending = PendingSlice.of(build.slice(), build.origin(), List.of(files), List.of());
        return new SliceResult(
                pending,
                pending.rejects(checked.rejects(), List.of()),
                checked.rows().schema(),
                checked.unmet(),
                reason);
    }

    /** Computes a slice from other rows than any version of its inputs has. */
    public QualityChecks.CheckedRows over(Slice slice, Receipt.Computed origin, Map<TableName, Relation> inputs) {
        ModelPlan.Build build = new ModelPlan.Build(slice, origin);
        return compute(build, bind(build, inputs, resolved.parameters(slice)), UnaryOperator.identity());
    }

    /** Returns the query's rows for a slice before any check. The session then has all that the checks read. */
    public ParquetOutput unchecked(ModelPlan.Build build) {
        return write(build, bindInFull(build));
    }

    /** Returns the columns that the query gives. Only Python has to run for that. */
    public Schema columns(ModelPlan.Build build) {
        return bindInFull(build).schema();
    }

    public QueryBinder binder(Slice slice) {
        return new QueryBinder(context.session(), resolved, resolved.parameters(slice));
    }

    /**
     * Runs the query, and checks its output against the model's expectations and key.
     *
     * @param wholeSlice adds the slice's other rows, if the query gives only a part of it
     */
    QualityChecks.CheckedRows compute(ModelPlan.Build build, Relation query, UnaryOperator<Relation> wholeSlice) {
        return check(build, write(build, query), wholeSlice);
    }

    /** The session must have the tables that the checks read. */
    QualityChecks.CheckedRows check(ModelPlan.Build build, ParquetOutput written, UnaryOperator<Relation> wholeSlice) {
        QualityChecks checks = new QualityChecks(context, binder(build.slice()), build.slice());
        QualityChecks.CheckedRows passed = checks.expectOfRows(written, wholeSlice);
        checks.checkKey(passed.rows());
        return new QualityChecks.CheckedRows(
                passed.rows(),
                passed.rejects(),
                checks.expectOfSlice(() -> wholeSlice.apply(checks.rowsOf(passed.rows())), passed.unmet()));
    }

    private ParquetOutput write(ModelPlan.Build build, Relation query) {
        Model model = resolved.model();
        try {
            TextOrderCheck.of(query, model.rules(), context.session());
            Relation output = resolved.output(
                    query,
                    build.slice(),
                    build.origin().inputs(),
                    context.clock().instant());
            Relation ordered = resolved.kind().inWriteOrder(output);
            Set<String> sources = build.origin().inputs().stream()
                    .flatMap(stamp -> Stream.concat(
                            Stream.of(stamp.table().toString()), stamp.newest().map(Slice::label).stream()))
                    .collect(toSet());
            return model.tableGrain() == Grain.WHOLE
                    ? context.write(ordered)
                    : context.session().write(ordered, SystemColumns.SOURCES, sources, context.scratch());
        } catch (Failure e) {
            String macros = e instanceof QueryFailure
                    ? resolved.queries()
                            .map(each ->
                                    binder(build.slice()).macrosOf(each.query().sql()))
                            .distinct()
                            .collect(joining())
                    : "";
            throw new Failure(model.place().file() + ": " + e.getMessage() + macros, e);
        }
    }
}
