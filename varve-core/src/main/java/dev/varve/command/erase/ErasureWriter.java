package dev.varve.command.erase;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.varve.command.upkeep.Vacuum;
import dev.varve.lake.parquet.ParquetOutput;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.RetainedVersions;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.pipeline.bind.PastReads;
import dev.varve.pipeline.execution.RunContext;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.PlanScope;
import dev.varve.pipeline.plan.Repairs;
import dev.varve.pipeline.run.Runner;
import dev.varve.project.Model;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Carries out an {@link ErasurePlan}. The old versions go last, so that the same plan can be made again after a crash. */
final class ErasureWriter {
    private final RunContext run;
    private final Runner runner;
    private final QueryContext context;
    private final ErasurePlan plan;
    private final CleanedSlices cleaned;
    private final Map<CleanedSlices.Build, List<DataFile>> copies = new HashMap<>();

    ErasureWriter(RunContext run, Runner runner, QueryContext context, ErasurePlan plan) {
        this.run = run;
        this.runner = runner;
        this.context = context;
        this.plan = plan;
        this.cleaned = plan.cleaned();
    }

    void write() {
        Map<TableName, Set<Long>> retained = new HashMap<>();
        cleaned.oldReads().stream()
                .collect(groupingBy(
                        found -> List.of(found.stamp().table(), found.stamp().tableVersion())))
                .values()
                .forEach(reads -> {
                    InputStamp stamp = reads.get(0).stamp();
                    retain(
                            stamp.tableVersion(),
                            reads.stream().map(ReceiptReads.Found::read).toList());
                    retained.computeIfAbsent(stamp.table(), any -> new HashSet<>())
                            .add(stamp.tableVersion());
                });
        plan.tables().forEach(this::commit);
        Set<TableName> affected =
                plan.tables().stream().map(table -> table.stored().name()).collect(toSet());
        for (ErasurePlan.Table table : plan.tables()) {
            buildFromToday(table, affected);
            Stream.of(table.stored().name().rejects(), table.stored().name())
                    .filter(name -> context.catalog().snapshot(name).exists())
                    .forEach(name -> Vacuum.purge(run.writer(), name, retained.getOrDefault(name, Set.of())));
        }
    }

    /** Keeps the slices that were read of one version, unless a vacuum has taken them already. */
    private void retain(long number, List<PastReads.Read> reads) {
        TableSnapshot version = reads.get(0).table();
        RetainedVersions store =
                new RetainedVersions(version.name(), context.catalog().folder(version.name()));
        Map<Slice, PastReads.Read> slices = new TreeMap<>();
        reads.stream()
                .filter(read -> read.table().version() == version.version())
                .forEach(read -> read.slices().forEach(slice -> slices.put(slice, read)));
        slices.entrySet()
                .removeIf(slice -> !(cleaned.of(version, slice.getKey()) instanceof CleanedSlices.Rewritten)
                        && isGone(new PastReads.Read(
                                version,
                                List.of(slice.getKey()),
                                slice.getValue().sameToday())));
        List<DataFile> files = new ArrayList<>();
        slices.forEach((slice, read) -> files.addAll(
                cleaned.of(version, slice) instanceof CleanedSlices.Rewritten outcome
                        ? copies.computeIfAbsent(
                                CleanedSlices.Build.of(version, slice),
                                any -> store.store(
                                        parts(version, slice, context.write(context.scan(outcome.rows()))),
                                        run.writer().clock().instant()))
                        : cleaned.files(new PastReads.Read(version, List.of(slice), read.sameToday()))));
        store.write(
                number,
                version,
                slice -> slices.containsKey(slice) || slices.containsKey(Slice.WHOLE),
                files,
                run.writer().clock().instant());
    }

    private boolean isGone(PastReads.Read read) {
        try {
            cleaned.files(read);
            return false;
        } catch (MissingVersion e) {
            return true;
        }
    }

    private List<PartitionFiles> parts(TableSnapshot table, Slice slice, ParquetOutput rows) {
        return slice.isWhole()
                ? context.split(rows, table.metadata().partitionColumns(), List.of())
                : PartitionFiles.of(slice, List.of(rows));
    }

    /** Commits the cleaned slices, and moves each stamp that held before to what its input is now. The inputs have been committed. */
    private void commit(ErasurePlan.Table planned) {
        TableSnapshot table = planned.stored();
        TableSnapshot rejects = context.catalog().snapshot(table.name().rejects());
        Commit rows = run.writer().begin(context.catalog().snapshot(table.name()), "ERASE");
        Commit quarantined = run.writer().begin(rejects, "ERASE");
        Restamping restamping = new Restamping(runner.planner(), cleaned, planned);
        List<RunLog.Entry> built = new ArrayList<>();
        for (Slice slice : table.state().slices()) {
            Receipt old = table.state().receipt(slice).orElseThrow();
            Optional<CleanedSlices.Rewritten> own = rewritten(table, slice);
            Optional<List<ParquetOutput>> otherRejects = old.recipe().isPresent()
                    ? own.map(CleanedSlices.Rewritten::rejects)
                    : rewritten(rejects, slice).map(left -> List.of(left.rows()));
            Receipt.Origin origin = restamping.originOf(old, otherRejects.isPresent() || own.isPresent());
            if (own.isEmpty() && otherRejects.isEmpty()) {
                if (!origin.equals(old.origin())) {
                    rows.bookkeeping().put(old.withOrigin(origin));
                }
                restamping.passed(old);
                continue;
            }
            Receipt receipt =
                    Receipt.pending(slice, own.map(left -> left.rows().rows()).orElse(old.rows()), origin);
            rows.bookkeeping().put(receipt);
            restamping.passed(receipt);
            own.filter(any -> table.layout().storedAs(slice).equals(slice)).ifPresent(left -> {
                replace(rows, table, slice, parts(table, slice, left.rows()));
                built.add(new RunLog.Entry(
                        RunLog.Outcome.BUILT,
                        table.name(),
                        slice,
                        "it read erased rows",
                        Optional.of(new RunLog.Counts(receipt.rows(), 0))));
            });
            rejects.state().receipt(slice).ifPresent(before -> {
                otherRejects.ifPresent(left -> replace(quarantined, rejects, slice, PartitionFiles.of(slice, left)));
                long count = otherRejects
                        .map(left ->
                                left.stream().mapToLong(ParquetOutput::rows).sum())
                        .orElse(before.rows());
                quarantined
                        .bookkeeping()
                        .put(new Receipt(
                                slice,
                                receipt.buildId(),
                                Receipt.PENDING,
                                count,
                                new Receipt.Delivered("", receipt.files())));
            });
        }
        run.writer().commitIfChanged(quarantined);
        run.writer().commitIfChanged(rows);
        built.stream().filter(any -> table.settledColumns().isEmpty()).forEach(run.runLog()::add);
    }

    private Optional<CleanedSlices.Rewritten> rewritten(TableSnapshot table, Slice slice) {
        return cleaned.of(table, slice) instanceof CleanedSlices.Rewritten outcome
                ? Optional.of(outcome)
                : Optional.empty();
    }

    private static void replace(Commit commit, TableSnapshot table, Slice slice, List<PartitionFiles> parts) {
        commit.remove(table.files(slice));
        parts.forEach(part -> commit.add(part.written(), part.partition()));
    }

    /** Builds the slices that their receipts could not give. A model that was up to date stays so, although its range may have shrunk. */
    private void buildFromToday(ErasurePlan.Table table, Set<TableName> affected) {
        TableName name = table.stored().name();
        Optional<Model> model = run.project()
                .definition(name)
                .filter(Model.class::isInstance)
                .map(Model.class::cast)
                .filter(defined -> !defined.isView());
        LocalDate today = run.writer().workspace().today();
        model.filter(any -> table.upToDate() || !table.lost().isEmpty())
                .ifPresent(defined -> runner.update(
                        defined,
                        table.lost().isEmpty()
                                ? PlanScope.everything(today)
                                : PlanScope.everything(today)
                                        .with(new Repairs.Erasure(table.lost().keySet(), affected))));
        TableState now = context.catalog().state(name);
        table.lost().forEach((slice, why) -> {
            if (now.stored(slice)
                    .map(Receipt::buildId)
                    .equals(table.stored().state().receipt(slice).map(Receipt::buildId))) {
                run.runLog()
                        .add(
                                RunLog.Outcome.FAILED,
                                name,
                                slice,
                                "It could not be rebuilt, and may still hold the value: "
                                        + (run.project().definition(name).isEmpty()
                                                ? "it is an orphan. Drop it."
                                                : "its query fails, or its input has failed or was dropped by keep. Mend that and erase again, or drop the slice with keep, or with start, and --allow-loss."));
            }
        });
    }
}
