package dev.varve.erase;

import dev.varve.catalog.QueryContext;
import dev.varve.catalog.Workspace;
import dev.varve.commit.PendingSlice;
import dev.varve.commit.TableUpdate;
import dev.varve.engine.EngineSession;
import dev.varve.load.ErasedValues;
import dev.varve.model.Inputs;
import dev.varve.model.ResolvedModel;
import dev.varve.plan.PlanScope;
import dev.varve.project.Model;
import dev.varve.project.Source;
import dev.varve.receipt.InputStamp;
import dev.varve.receipt.LoadedFile;
import dev.varve.receipt.Receipt;
import dev.varve.run.Planner;
import dev.varve.run.Runner;
import dev.varve.run.context.RunContext;
import dev.varve.run.context.RunLog;
import dev.varve.schema.SystemColumns;
import dev.varve.schema.TableName;
import dev.varve.sql.Sql;
import dev.varve.table.PartitionFiles;
import dev.varve.table.TableSnapshot;
import dev.varve.text.Digest;
import dev.varve.time.Slice;
import dev.varve.upkeep.Vacuum;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Rewrites tables without the erased rows, and then deletes their history.
 *
 * @param affected the source, and every table that was built from it
 */
record ErasureRewriter(
        RunContext run, Source source, ErasedValues erased, Set<TableName> affected, QueryContext context) {
    /** Rewrites one table. Its history is deleted before its readers are rebuilt, so that their new receipts name a version that will stay. */
    void rewrite(TableName name, Runner runner) {
        if (name.equals(source.name())) {
            rewriteSource();
        } else {
            rebuild(name, runner);
        }

        Stream.of(name.rejects(), name)
                .filter(table -> context.catalog().snapshot(table).exists())
                .forEach(table -> Vacuum.purge(run.writer(), table));
    }

    private void rewriteSource() {
        TableSnapshot table = context.catalog().snapshot(source.name());
        TableSnapshot rejectsTable = context.catalog().snapshot(source.name().rejects());
        Map<Slice, Set<String>> hit = new TreeMap<>();
        Stream.of(rejectsTable, table)
                .filter(TableSnapshot::exists)
                .forEach(each -> context.session()
                        .query("SELECT DISTINCT %s, _file FROM %s"
                                .formatted(
                                        Sql.name(EngineSession.FILE_NUMBER.name()),
                                        context.session()
                                                .scanNumbered(context.catalog().scan(each, each.files()))
                                                .where(
                                                        each.equals(table)
                                                                ? erased.matches(table.schema())
                                                                : erased.mentioned())
                                                .from()))
                        .forEach(row -> hit.computeIfAbsent(
                                        each.sliceOf(each.files().get((int) row.number(0))), slice -> new HashSet<>())
                                .add(row.text(1))));
        List<PendingSlice> rows = new ArrayList<>();
        List<PendingSlice> rejects = new ArrayList<>();
        hit.forEach((slice, paths) -> {
            Receipt.Delivered old = (Receipt.Delivered)
                    table.state().require(Optional.of(slice)).origin();
            List<LoadedFile> renewed = old.files().stream()
                    .map(file -> paths.contains(file.path())
                            ? new LoadedFile(
                                    file.file(), Digest.randomId(), file.rows(), file.rejected(), file.eventHours())
                            : file)
                    .toList();
            PendingSlice pending = PendingSlice.of(
                    slice,
                    old.withFiles(renewed),
                    PartitionFiles.of(
                            slice,
                            List.of(context.write(erased.without(context.scan(table, table.files(slice)))
                                    .as(table.metadata().fileSchema())))),
                    List.of());
            rows.add(pending);
            rejects.add(pending.rejects(
                    rejectsTable.exists()
                            ? List.of(context.write(context.scan(rejectsTable, rejectsTable.files(slice))
                                    .where("NOT " + Sql.group(erased.mentioned()))
                                    .as(SystemColumns.REJECTS)))
                            : List.of(),
                    List.of()));
        });
        new TableUpdate("ERASE", table.metadata().fileSchema(), rows, rejects, List.of()).commit(run.writer(), source);
    }

    /**
     * Rebuilds a model, and then compares each receipt with the inputs as they are now. A slice that still rests on older rows may hold the
     * value, and is reported as failed.
     */
    private void rebuild(TableName name, Runner runner) {
        Optional<Model> model = run.workspace()
                .project()
                .definition(name)
                .filter(Model.class::isInstance)
                .map(Model.class::cast)
                .filter(defined -> !defined.isView());
        model.ifPresent(defined -> runner.update(
                defined,
                PlanScope.erasing(
                        run.workspace().today(),
                        affected,
                        defined.options().watermark().isPresent() ? PlanScope.Mode.FORCE : PlanScope.Mode.THAW)));
        for (Slice slice : restingOnOlderRows(name, runner.planner(), affected)) {
            run.runLog()
                    .add(
                            RunLog.Outcome.FAILED,
                            name,
                            slice,
                            "It could not be rebuilt, and may still hold the value: "
                                    + (model.isEmpty()
                                            ? "it is an orphan. Drop it."
                                            : "its query fails, or its input has failed or was dropped by keep. Mend that and erase again, or drop the slice with keep, or with start and --allow-loss."));
        }
    }

    /** Returns the slices of a table that were built from rows which the given tables no longer have. */
    static List<Slice> restingOnOlderRows(TableName name, Planner planner, Set<TableName> tables) {
        Workspace workspace = planner.workspace();
        Optional<ResolvedModel> resolved =
                planner.resolved(name).filter(model -> !model.model().isView());
        Optional<Inputs> inputs = resolved.map(planner::inputs);
        Predicate<InputStamp> mayHaveBroughtIt =
                stamp -> tables.contains(stamp.table().owner())
                        || (workspace.project().writerOf(stamp.table()).isEmpty()
                                && !workspace.catalog().snapshot(stamp.table()).exists());
        NavigableMap<Slice, Receipt> receipts =
                workspace.catalog().snapshot(name).state().receipts();
        // A slice may have got the value from the one before it, and cannot be rebuilt once keep has dropped that.
        Predicate<Receipt> followsOlderRows = receipt -> {
            Optional<Receipt> before =
                    Optional.ofNullable(receipts.lowerEntry(receipt.slice())).map(Map.Entry::getValue);
            return receipt.previous().isPresent()
                    && (before.filter(Receipt::isDropped).isPresent()
                            || resolved.flatMap(ResolvedModel::previous)
                                    .filter(previous -> previous.follows(receipt, before))
                                    .isEmpty());
        };
        return receipts.values().stream()
                .filter(receipt -> followsOlderRows.test(receipt)
                        || receipt.inputs().stream()
                                .filter(mayHaveBroughtIt)
                                .anyMatch(stamp -> inputs.isEmpty()
                                        || !resolved.orElseThrow()
                                                .model()
                                                .reads()
                                                .inputs()
                                                .contains(stamp.table())
                                        || !inputs.get().stillHolds(stamp, receipt.slice())))
                .map(Receipt::slice)
                .toList();
    }
}
