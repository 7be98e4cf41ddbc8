package dev.varve.commit;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.catalog.Catalog;
import dev.varve.parquet.Scan;
import dev.varve.plan.ModelPlan;
import dev.varve.plan.SourcePlan;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.LandedFile;
import dev.varve.receipt.LoadedFile;
import dev.varve.receipt.Receipt;
import dev.varve.schema.Schema;
import dev.varve.schema.TableName;
import dev.varve.table.DataFile;
import dev.varve.table.DeltaTable;
import dev.varve.table.Fork;
import dev.varve.table.Partition;
import dev.varve.table.PartitionFiles;
import dev.varve.table.TableDamage;
import dev.varve.table.TableSnapshot;
import dev.varve.time.Slice;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The slices that an environment has of a table, as a build cache. One whose receipt says what a planned step would say is adopted with its files and its
 * ids. Only one thread may use it.
 */
public final class Offer {
    private final Fork rows;
    private final Optional<Fork> rejects;
    private final TableDefinition definition;
    private final Catalog catalog;
    private final Set<Slice> unusable = new HashSet<>();

    private Offer(Fork rows, Optional<Fork> rejects, TableDefinition definition, Catalog catalog) {
        this.rows = rows;
        this.rejects = rejects;
        this.definition = definition;
        this.catalog = catalog;
        Stream.concat(Stream.of(rows), rejects.stream())
                .forEach(fork -> TableDamage.find(fork.folder(), fork.table())
                        .ifPresent(damage -> unusable.addAll(damage.slices())));
    }

    /** @param forks finds the one that is on offer for a table */
    public static Optional<Offer> of(
            TableDefinition definition, Catalog catalog, Function<TableName, Optional<Fork>> forks) {
        return forks.apply(definition.name())
                .filter(fork -> fork.table().isManaged())
                .map(fork -> new Offer(fork, forks.apply(definition.name().rejects()), definition, catalog));
    }

    public TableSnapshot table() {
        return rows.table();
    }

    public boolean gave(SliceResult result) {
        return gave(result.rows().receipt());
    }

    public boolean gave(Receipt receipt) {
        return rows.gave(receipt);
    }

    /** Returns the receipt on offer for a slice, if it has its files and its rejects. */
    private Optional<Receipt> whole(Slice slice) {
        return table().state()
                .receipt(slice)
                .filter(receipt -> !receipt.isDropped() && !unusable.contains(slice) && !unusable.contains(Slice.WHOLE))
                .filter(receipt -> !definition.quarantines()
                        || rejects.filter(fork -> fork.gave(receipt)).isPresent());
    }

    /** Returns the receipt that a build would adopt. */
    public Optional<Receipt> receiptFor(ModelPlan.Build build) {
        return whole(build.slice())
                .filter(receipt ->
                        receipt.origin() instanceof Receipt.Computed origin && origin.isSameAs(build.origin()))
                .map(receipt -> receipt.adoptedWith(build.origin().spilling(receipt.spills())));
    }

    /** Returns the receipt that a load would adopt. Its files are then known as they lie here. */
    public Optional<Receipt> receiptFor(SourcePlan.Load load, SourcePlan plan, ZoneId zone) {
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
                                delivered.readings(),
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

    /**
     * Returns a slice ready for its commit.
     *
     * @param columns those that the step would have given
     * @param receipt from {@code receiptFor}
     */
    public SliceResult adopt(Receipt receipt, Schema columns, String reason) {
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

    /** Returns all rows of an scd2, if the table is to have exactly the slices on offer. */
    public Optional<PendingSlice> history(Map<Slice, Receipt> receipts) {
        Function<Map<Slice, Receipt>, Map<Slice, String>> contents = all -> all.values().stream()
                .filter(receipt -> !receipt.slice().isWhole())
                .collect(toMap(Receipt::slice, Receipt::contentId));
        return table().state()
                .receipt(Slice.WHOLE)
                .filter(any -> !unusable.contains(Slice.WHOLE)
                        && contents.apply(receipts)
                                .equals(contents.apply(table().state().receipts())))
                .map(receipt -> pending(rows, receipt.adoptedWith(receipt.origin())));
    }

    /** All rows on offer. */
    public Scan scan() {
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
            return new PendingSlice(receipt, List.of(), List.of(), true);
        }
        Map<Boolean, List<DataFile>> byPresent =
                fork.table().files(slice).stream().collect(Collectors.partitioningBy(present::contains));
        List<PartitionFiles> parts = byPresent.getOrDefault(false, List.of()).stream()
                .collect(groupingBy(DataFile::partition, LinkedHashMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(part -> new PartitionFiles(fork.lend(part.getValue()), new Partition(partitions, part.getKey())))
                .toList();
        return new PendingSlice(receipt, parts, byPresent.getOrDefault(true, List.of()));
    }
}
