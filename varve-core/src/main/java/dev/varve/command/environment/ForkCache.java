package dev.varve.command.environment;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.DeltaTable;
import dev.varve.lake.table.Partition;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.TableDamage;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.pipeline.commit.BuildCache;
import dev.varve.pipeline.commit.PendingSlice;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.project.TableDefinition;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The slices that an environment has of a table, as a build cache. */
final class ForkCache implements BuildCache {
    private final Fork rows;
    private final Optional<Fork> rejects;
    private final TableDefinition definition;
    private final Catalog catalog;
    private final ZoneId zone;
    private final Consumer<RunLog.Entry> report;
    private final Set<Slice> unusable = new HashSet<>();

    /** @param catalog has the table that takes the slices */
    public ForkCache(
            Fork rows,
            Optional<Fork> rejects,
            TableDefinition definition,
            Catalog catalog,
            ZoneId zone,
            Consumer<RunLog.Entry> report) {
        this.zone = zone;
        this.report = report;
        this.rows = rows;
        this.rejects = rejects;
        this.definition = definition;
        this.catalog = catalog;
        Stream.concat(Stream.of(rows), rejects.stream())
                .forEach(fork -> TableDamage.find(fork.folder(), fork.table())
                        .ifPresent(damage -> unusable.addAll(damage.slices())));
    }

    @Override
    public TableSnapshot table() {
        return rows.table();
    }

    /** A table takes its fork's ids for the column types, if the fork began from it and ends with the same columns. */
    @Override
    public void complete(Commit commit) {
        Fork fork = commit.base().name().equals(definition.name()) ? rows : rejects.orElseThrow();
        if (fork.base().generation().equals(commit.base().typeIdsDigest())
                && fork.table().schema().equals(commit.metadata().schema())) {
            commit.bookkeeping().takeTypeIdsOf(fork.table());
        }
    }

    @Override
    public void report(RunLog.Outcome outcome, Slice slice, String reason, RunLog.Counts counts) {
        report.accept(new RunLog.Entry(
                outcome, definition.name(), slice, reason, Optional.of(counts), RunLog.Effect.ADOPTED));
    }

    /** Returns the fork's receipt of a slice, if it has its files and its rejects. */
    private Optional<Receipt> whole(Slice slice) {
        return table().state()
                .receipt(slice)
                .filter(receipt -> !receipt.isDropped() && !unusable.contains(slice) && !unusable.contains(Slice.WHOLE))
                .filter(receipt -> !definition.quarantines()
                        || rejects.filter(fork -> fork.gave(receipt)).isPresent());
    }

    @Override
    public Optional<Receipt> find(ModelPlan.Build build) {
        return whole(build.slice())
                .filter(receipt ->
                        receipt.origin() instanceof Receipt.Computed origin && origin.isSameAs(build.origin()))
                .map(receipt -> receipt.adoptedWith(build.origin().spilling(receipt.spills())));
    }

    @Override
    public Optional<Receipt> find(SourcePlan.Load load, SourcePlan plan) {
        Optional<Receipt.Computed> checked = plan.checks().usedBy(load.slice());
        List<LandedFile> wanted = Stream.concat(load.kept().stream().map(LoadedFile::file), load.read().stream())
                .toList();
        // A file that has moved since the fork loaded it keeps its path there, and is new under another here.
        Map<String, LandedFile> known = new HashMap<>();
        wanted.forEach(file -> known.put(file.pathAtLocation() + " " + file.hash(), file));
        wanted.forEach(file -> known.put(file.path() + " " + file.hash(), file));
        Function<LoadedFile, Optional<LandedFile>> here =
                theirs -> Stream.of(theirs.path(), theirs.file().pathAtLocation())
                        .flatMap(path -> Stream.ofNullable(
                                known.get(path + " " + theirs.file().hash())))
                        .findFirst();
        return whole(load.slice())
                .filter(any -> settlesAlike(plan))
                .flatMap(receipt -> receipt.origin() instanceof Receipt.Delivered delivered
                                && delivered.settings().equals(plan.source().settingsHash(zone))
                                && delivered.files().size() == wanted.size()
                                && delivered.files().stream()
                                        .flatMap(file -> here.apply(file).stream())
                                        .collect(toSet())
                                        .equals(Set.copyOf(wanted))
                                && delivered
                                        .checked()
                                        .map(used ->
                                                checked.filter(used::isSameAs).isPresent())
                                        .orElse(checked.isEmpty())
                        ? Optional.of(receipt.adoptedWith(new Receipt.Delivered(
                                delivered.settings(),
                                delivered.files().stream()
                                        .map(file ->
                                                file.movedTo(here.apply(file).orElseThrow()))
                                        .toList(),
                                delivered.notations(),
                                checked)))
                        : Optional.empty());
    }

    /** Returns whether the columns that the fork has settled can go on from the stored ones, or take their place. */
    private boolean settlesAlike(SourcePlan plan) {
        TableSnapshot stored = catalog.snapshot(definition.name());
        return plan.start() != SourcePlan.Start.KEEP_COLUMNS
                || !stored.exists()
                || stored.settledColumns().equals(table().settledColumns())
                || (rows.base().columns().equals(Fork.Base.of(stored).columns())
                        && stored.schema().names().stream().allMatch(table().schema()::has));
    }

    @Override
    public SliceResult take(Receipt receipt, Schema columns, String reason) {
        PendingSlice own = pending(rows, receipt);
        return new SliceResult(
                own,
                rejects.filter(fork -> fork.gave(receipt))
                        .map(fork -> {
                            Receipt theirs = fork.table()
                                    .state()
                                    .receipt(receipt.slice())
                                    .orElseThrow();
                            return pending(fork, theirs.adoptedWith(new Receipt.Delivered("", receipt.files())));
                        })
                        .orElseGet(() -> own.rejects(List.of(), List.of())),
                columns,
                Map.of(),
                reason);
    }

    @Override
    public Optional<PendingSlice> history(Map<Slice, Receipt> receipts) {
        Function<Map<Slice, Receipt>, Map<Slice, String>> contents = all -> all.values().stream()
                .filter(receipt -> !receipt.slice().isWhole())
                .collect(toMap(Receipt::slice, Receipt::contentId));
        return table().state()
                .receipt(SliceLayout.HISTORY_ROWS)
                .filter(any -> !unusable.contains(Slice.WHOLE)
                        && contents.apply(receipts)
                                .equals(contents.apply(table().state().receipts())))
                .map(receipt -> pending(rows, receipt.adoptedWith(receipt.origin())));
    }

    @Override
    public Scan rows() {
        return DeltaTable.scan(rows.folder(), table(), table().files());
    }

    private PendingSlice pending(Fork fork, Receipt receipt) {
        TableSnapshot stored = catalog.snapshot(fork.table().name());
        Slice slice = receipt.slice();
        List<String> partitions = fork.table().metadata().partitionColumns();
        Set<DataFile> present = Set.copyOf(stored.files(slice));
        if (stored.state()
                        .receipt(slice)
                        .filter(old -> !old.isDropped() && old.contentId().equals(receipt.contentId()))
                        .isPresent()
                && stored.metadata().partitionColumns().equals(partitions)
                && present.stream().allMatch(catalog.folder(stored.name())::isWhole)) {
            return new PendingSlice(receipt, List.of(), List.of(), true, Optional.of(this));
        }
        Map<Boolean, List<DataFile>> byPresent =
                fork.table().files(slice).stream().collect(Collectors.partitioningBy(present::contains));
        List<PartitionFiles> parts = byPresent.getOrDefault(false, List.of()).stream()
                .collect(groupingBy(DataFile::partition, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(part -> new PartitionFiles(fork.lend(part.getValue()), new Partition(partitions, part.getKey())))
                .toList();
        return new PendingSlice(receipt, parts, byPresent.getOrDefault(true, List.of()), false, Optional.of(this));
    }
}
