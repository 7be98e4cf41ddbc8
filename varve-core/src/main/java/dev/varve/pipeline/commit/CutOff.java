package dev.varve.pipeline.commit;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.engine.BatchRows;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.project.ModelReads;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.sql.TextOrder;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares a slice that is written again with the stored one. The columns that came out the same keep their ids, which spares their readers. If all
 * did, the stored files stay. A new slice, or one with another number of rows, is not read at all.
 *
 * @param compares false where nothing of the stored rows may be relied on
 */
public record CutOff(QueryContext context, TableDefinition definition, boolean compares) {
    /** These say when and from what the rows were written, so they change with the files. */
    private static final List<String> OF_WRITING =
            List.of(SystemColumns.INSERTED_AT.name(), SystemColumns.SOURCES.name());

    private static final List<String> OF_POSITION = List.of(SystemColumns.FILE.name(), SystemColumns.ROW.name());

    /** The rows that go, and those that take their place. Any that are in both may be left out. */
    public record Sides(Relation before, Relation after) {}

    private record Scans(Scan before, Scan after) {}

    public SliceResult apply(SliceResult result) {
        return apply(result, () -> sides(table(), result.rows(), result.schema()));
    }

    /** Compares the slices of a batch, which have the same columns, in a few statements. */
    public List<SliceResult> apply(List<SliceResult> results) {
        TableSnapshot table = table();
        List<SliceResult> compared = results.stream()
                .filter(result -> result.rows().receipt().rows() > 0 && isComparable(table, result.rows()))
                .toList();
        Map<Slice, List<String>> known = new HashMap<>();
        List<String> columns = compared.isEmpty()
                ? List.of()
                : comparable(table, compared.get(0).schema()).names();
        if (!columns.isEmpty()) {
            List<Scans> scans = compared.stream()
                    .map(result -> scans(table, result.rows(), result.schema()))
                    .toList();
            Function<Function<Scans, Scan>, Relation> side = which ->
                    BatchRows.scan(context.session(), scans.stream().map(which).toList());
            try {
                new ValueComparison(context.session(), side.apply(Scans::before), side.apply(Scans::after))
                        .sameColumnsOfEach(columns)
                        .forEach((position, same) ->
                                known.put(compared.get(position).slice(), same));
            } catch (Failure e) {
                // Each slice is then compared alone, and one that cannot be read is repaired.
            }
        }
        return results.stream()
                .map(result -> apply(
                        result,
                        () -> sides(table, result.rows(), result.schema()),
                        Optional.ofNullable(known.get(result.slice()))))
                .toList();
    }

    public SliceResult apply(SliceResult result, Supplier<Sides> sides) {
        return apply(result, sides, Optional.empty());
    }

    /** @param known the columns that are the same, if a batch has shown that */
    private SliceResult apply(SliceResult result, Supplier<Sides> sides, Optional<List<String>> known) {
        return applyToRejects(new SliceResult(
                compare(table(), result.rows(), result.schema(), sides, known),
                result.rejects(),
                result.schema(),
                result.unmet(),
                result.reason()));
    }

    public SliceResult applyToRejects(SliceResult result) {
        if (!definition.quarantines()) {
            return result;
        }
        TableSnapshot rejects = context.catalog().snapshot(definition.name().rejects());
        return new SliceResult(
                result.rows(),
                compare(
                        rejects,
                        result.rejects(),
                        SystemColumns.REJECTS,
                        () -> sides(rejects, result.rejects(), SystemColumns.REJECTS),
                        Optional.empty()),
                result.schema(),
                result.unmet(),
                result.reason());
    }

    public PendingSlice apply(PendingSlice rows, Schema written) {
        return compare(table(), rows, written, () -> sides(table(), rows, written), Optional.empty());
    }

    private TableSnapshot table() {
        return context.catalog().snapshot(definition.name());
    }

    private Sides sides(TableSnapshot table, PendingSlice pending, Schema written) {
        Scans scans = scans(table, pending, written);
        Function<Scan, Relation> scan =
                passesOrderOn(table) ? context.session()::scanNumbered : context.session()::scan;
        return new Sides(scan.apply(scans.before), scan.apply(scans.after));
    }

    private Scans scans(TableSnapshot table, PendingSlice pending, Schema written) {
        Set<DataFile> untouched = Set.copyOf(pending.untouched());
        Schema columns = comparable(table, written);
        List<String> partitions = pending.parts().stream()
                .flatMap(part -> part.partition().columns().stream())
                .distinct()
                .filter(columns::has)
                .toList();
        List<Scan.File> files = pending.parts().stream()
                .flatMap(part -> part.written().files().stream()
                        .map(file -> new Scan.File(
                                file,
                                partitions.isEmpty()
                                        ? Map.of()
                                        : part.partition().values())))
                .toList();
        return new Scans(
                context.catalog()
                        .scan(
                                table,
                                table.files(pending.slice()).stream()
                                        .filter(file -> !untouched.contains(file))
                                        .toList()),
                new Scan(columns, partitions, files));
    }

    private boolean passesOrderOn(TableSnapshot table) {
        return definition.reads().rowOrder() == ModelReads.RowOrder.PASSED_ON
                && table.name().equals(definition.name());
    }

    /** The stored columns that are written with the same name and type, or not at all. One that is not written is null. */
    private static Schema comparable(TableSnapshot table, Schema written) {
        return table.schema()
                .filter(name -> !OF_WRITING.contains(name)
                        && !name.equals(SystemColumns.SLICE)
                        && written.column(name)
                                .map(column -> table.schema().columns().contains(column))
                                .orElse(true));
    }

    private boolean isComparable(TableSnapshot table, PendingSlice pending) {
        return compares
                && table.isManaged()
                && table.state()
                        .stored(pending.slice())
                        .filter(old -> old.rows() == pending.receipt().rows())
                        .isPresent();
    }

    private PendingSlice compare(
            TableSnapshot table,
            PendingSlice pending,
            Schema written,
            Supplier<Sides> sides,
            Optional<List<String>> known) {
        if (!isComparable(table, pending)) {
            return pending;
        }
        Receipt now = pending.receipt();
        Receipt old = table.state().stored(pending.slice()).orElseThrow();
        Schema comparable = comparable(table, written);
        Set<String> changed = new TreeSet<>(table.schema()
                .plus(written.columns())
                .filter(name -> !OF_WRITING.contains(name) && !name.equals(SystemColumns.SLICE))
                .names());
        boolean isLog =
                definition instanceof Source source && table.name().equals(source.name()) && source.deliversChanges();
        if (isLog) {
            changed.add(ColumnIds.ROW_ORDER);
        }
        if (passesOrderOn(table) || definition instanceof Source) {
            changed.add(ColumnIds.SEQUENCE);
        }
        try {
            same(old, now, comparable, isLog, sides, known).forEach(changed::remove);
        } catch (Failure e) {
            // A slice whose stored rows cannot be read is being repaired.
            return pending;
        }
        boolean keepsFiles = changed.isEmpty() && mayKeepFiles(table, old, pending);
        Set<String> renewed = keepsFiles
                ? changed
                : Stream.concat(changed.stream(), OF_WRITING.stream()).collect(toSet());
        Receipt receipt = new Receipt(
                now.slice(),
                keepsFiles ? old.contentId() : now.contentId(),
                now.version(),
                now.rows(),
                keepsFiles
                                && !passesOrderOn(table)
                                && now.origin() instanceof Receipt.Computed computed
                                && old.origin() instanceof Receipt.Computed stored
                        ? computed.unordered(stored.unordered())
                        : withFileIds(old, now, renewed),
                now.buildId(),
                old.columnIds().changing(renewed, now.buildId()));
        return new PendingSlice(receipt, pending.parts(), pending.untouched(), keepsFiles, Optional.empty());
    }

    private List<String> same(
            Receipt old,
            Receipt now,
            Schema columns,
            boolean isLog,
            Supplier<Sides> rows,
            Optional<List<String>> known) {
        if (now.rows() == 0) {
            return Stream.concat(columns.names().stream(), ColumnIds.MARKS.stream())
                    .toList();
        }
        if (known.isPresent() && !isLog) {
            return Stream.concat(
                            known.get().stream(),
                            Stream.of(ColumnIds.SEQUENCE)
                                    .filter(any -> known.get().containsAll(OF_POSITION)))
                    .toList();
        }
        Sides sides = rows.get();
        Relation before = sides.before.as(columns);
        Relation after = sides.after.as(columns);
        List<String> key = columns.spell(definition.rules().key());
        List<String> same = new ArrayList<>(new ValueComparison(context.session(), before, after)
                .sameColumns(columns.names().stream()
                        .sorted(Comparator.comparing((String name) -> name.equals(SystemColumns.ROW.name()))
                                .thenComparing(name -> !key.contains(name) && !name.equals(SystemColumns.FILE.name())))
                        .toList()));
        if (isLog
                && (same.containsAll(OF_POSITION)
                        || (same.containsAll(key)
                                && isOrderedAlike(old, now)
                                && new ValueComparison(context.session(), ranked(before, key), ranked(after, key))
                                        .areSame(Stream.concat(same.stream(), Stream.of(ColumnIds.ROW_ORDER))
                                                .toList())))) {
            same.add(ColumnIds.ROW_ORDER);
        }
        if (sides.before.schema().has(EngineSession.ROW_NUMBER.name())
                ? lieAlike(sides, columns.filter(same::contains))
                : same.containsAll(OF_POSITION)) {
            same.add(ColumnIds.SEQUENCE);
        }
        return same;
    }

    /** Returns whether the values of these columns are at the same places in the files. */
    private boolean lieAlike(Sides sides, Schema columns) {
        Schema placed = columns.plus(List.of(EngineSession.FILE_NUMBER, EngineSession.ROW_NUMBER));
        return new ValueComparison(context.session(), sides.before.as(placed), sides.after.as(placed))
                .areSame(placed.names());
    }

    /** The order within a key says nothing once the key is another, nor where a file's name can put it before all slices, or a truncate orders all keys. */
    private boolean isOrderedAlike(Receipt old, Receipt now) {
        return now.origin() instanceof Receipt.Delivered delivered
                && !old.hasOtherSettingsThan(delivered.settings())
                && definition instanceof Source source
                && source.changeLogFormat().isPlain();
    }

    private static Relation ranked(Relation rows, List<String> key) {
        return rows.with(
                new Column(ColumnIds.ROW_ORDER, Scalar.LONG),
                "rank() OVER (PARTITION BY %s ORDER BY %s, _row)".formatted(Sql.names(key), TextOrder.ofFiles()));
    }

    /** The stored files must be whole, lie in the right partitions, and name the right slices in {@code _sources}. */
    private boolean mayKeepFiles(TableSnapshot table, Receipt old, PendingSlice pending) {
        Function<Receipt, List<?>> sources = receipt -> receipt.inputs().stream()
                .map(stamp -> List.of(stamp.table(), stamp.newest()))
                .toList();
        return (!table.schema().has(SystemColumns.SOURCES.name())
                        || sources.apply(old).equals(sources.apply(pending.receipt())))
                && pending.parts().stream()
                        .allMatch(part -> part.partition()
                                .columns()
                                .equals(table.metadata().partitionColumns()))
                && table.files(pending.slice()).stream()
                        .allMatch(context.catalog().folder(table.name())::isWhole);
    }

    /** Readers of events go by the ids of single files. A file that was read again takes over those of the one in whose place it is. */
    private Receipt.Origin withFileIds(Receipt old, Receipt now, Set<String> changed) {
        if (!(now.origin() instanceof Receipt.Delivered delivered)
                || !(definition instanceof Source source)
                || source.eventTime().isEmpty()) {
            return now.origin();
        }
        Function<Receipt, List<String>> paths = receipt ->
                receipt.files().stream().map(LoadedFile::path).distinct().toList();
        int count = now.files().size();
        boolean paired = old.files().size() == count
                && (count == 1
                        || (paths.apply(now).size() == count
                                && paths.apply(old).equals(paths.apply(now))
                                && !changed.contains(SystemColumns.FILE.name())));
        return !paired
                ? delivered
                : delivered.withFiles(IntStream.range(0, count)
                        .mapToObj(i -> {
                            LoadedFile file = now.files().get(i);
                            LoadedFile former = old.files().get(i);
                            return file.contentId().equals(former.contentId())
                                    ? file
                                    : file.withColumnIds(former.columnIds().changing(changed, now.buildId()));
                        })
                        .toList());
    }
}
