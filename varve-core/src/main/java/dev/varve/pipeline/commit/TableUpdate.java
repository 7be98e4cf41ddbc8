package dev.varve.pipeline.commit;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.table.BookkeepingUpdate;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.PartitionFiles;
import dev.varve.lake.table.Rename;
import dev.varve.lake.table.TableMetadata;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.WriteSession;
import dev.varve.project.Model;
import dev.varve.project.TableDefinition;
import dev.varve.project.TableRules;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One change to a source or a model and to its rejects: the slices that are written, those that are removed, and the columns.
 *
 * @param schema the columns that the table should have, less {@code _slice}
 * @param removed the slices that go without a trace
 * @param formerNames for a column that has a new name, the ones that it was stored under
 * @param extras adds what else belongs in the commit
 */
public record TableUpdate(
        String operation,
        Schema schema,
        List<PendingSlice> slices,
        List<PendingSlice> rejects,
        Collection<Slice> removed,
        Map<String, List<String>> formerNames,
        Consumer<BookkeepingUpdate> extras) {
    /** Creates an update that renames no column, and commits nothing else. */
    public TableUpdate(
            String operation,
            Schema schema,
            List<PendingSlice> slices,
            List<PendingSlice> rejects,
            Collection<Slice> removed) {
        this(operation, schema, slices, rejects, removed, Map.of(), update -> {});
    }

    public static TableUpdate of(
            String operation, Schema schema, List<SliceResult> results, Collection<Slice> removed) {
        return new TableUpdate(
                operation,
                schema,
                results.stream().map(SliceResult::rows).toList(),
                results.stream().map(SliceResult::rejects).toList(),
                removed);
    }

    /** Commits the table and its rejects. If either has nothing to change, it gets no commit. */
    public void commit(WriteSession writer, TableDefinition definition) {
        writer.engines().work(definition, writer.scratch(), context -> {
            TableSnapshot base = context.catalog().snapshot(definition.name());
            refuseOldNames(base);
            Optional<Commit> rows = prepare(
                    writer, context, base, layout(definition, base), slices, removed, RowDiff.keyOf(definition));
            rows.map(Commit::bookkeeping).ifPresent(update -> {
                extras.accept(update.descendFrom(ancestors(context.catalog())));
                update.keepRecipes(neededRecipes(base.state()));
            });
            TableSnapshot rejectsTable =
                    context.catalog().snapshot(definition.name().rejects());
            Optional<Commit> quarantined = Optional.empty();
            if (definition.quarantines() || rejectsTable.exists()) {
                quarantined = prepare(
                        writer,
                        context,
                        rejectsTable,
                        RejectsProtocol.layout(definition.grain(), rejectsTable),
                        rejects,
                        RejectsProtocol.obsolete(this, base.state(), rejectsTable.state(), definition.grain()),
                        List.of());
            }
            RejectsProtocol.commit(writer, quarantined, rows);
            return rows;
        });
    }

    /** An older project finds the slices that it once built up to date, though a newer one has renamed their columns. They would have nulls under the old name. */
    private void refuseOldNames(TableSnapshot base) {
        Rename.ofColumns(base).forEach((from, to) -> {
            Set<Slice> written = slices.stream().map(PendingSlice::slice).collect(toSet());
            Set<String> recipes = slices.stream()
                    .flatMap(slice -> slice.receipt().recipe().stream())
                    .collect(toSet());
            if (schema.has(from)
                    && !formerNames.containsKey(from)
                    && base.state().receipts().values().stream()
                            .anyMatch(receipt -> !written.contains(receipt.slice())
                                    && receipt.recipe()
                                            .filter(recipes::contains)
                                            .isPresent())) {
                throw new Failure(
                        "Its column %s has been renamed to %s, and this query is from before that. Run the newer project, or go back with columns: {%1$s: {was: %2$s}}."
                                .formatted(from, to));
            }
        });
    }

    private TableMetadata layout(TableDefinition definition, TableSnapshot base) {
        TableRules rules = definition.rules();
        Map<String, String> properties = new TreeMap<>(base.metadata().properties());
        properties.keySet().removeAll(Set.of(TableMetadata.CHANGE_FEED, TableMetadata.CLUSTER_BY));
        if (rules.changeFeed()) {
            properties.put(TableMetadata.CHANGE_FEED, "true");
        }
        if (!rules.clusterBy().isEmpty()) {
            properties.put(TableMetadata.CLUSTER_BY, String.join(",", rules.clusterBy()));
        }
        if (slices.stream().allMatch(slice -> slice.receipt().isDropped())) {
            return new TableMetadata(
                    base.schema()
                            .filter(name -> formerNames.entrySet().stream()
                                    .noneMatch(rename -> base.schema().has(rename.getKey())
                                            && rename.getValue().contains(name)
                                            && definition instanceof Model)),
                    base.metadata().partitionColumns(),
                    properties,
                    rules.description(),
                    rules.columnDescriptions());
        }
        List<Column> slice = definition.tableGrain().column().stream().toList();
        List<String> partitions = definition instanceof Model model && slice.isEmpty()
                ? schema.spell(model.options().partitionBy())
                : slice.stream().map(Column::name).toList();
        rules.clusterBy().stream()
                .filter(column -> !schema.has(column))
                .findFirst()
                .ifPresent(column -> {
                    throw new Failure("There is no column %s, which cluster_by names.%s"
                            .formatted(
                                    column,
                                    Words.suggestOrList(column, schema.data().names())));
                });
        return new TableMetadata(
                schema.plus(slice), partitions, properties, rules.description(), rules.columnDescriptions());
    }

    private Optional<Commit> prepare(
            WriteSession writer,
            QueryContext context,
            TableSnapshot base,
            TableMetadata wanted,
            List<PendingSlice> pending,
            Collection<Slice> gone,
            List<String> key) {
        Commit commit = writer.begin(base, operation);
        if (!base.exists() && pending.isEmpty()) {
            return Optional.empty();
        }
        Set<DataFile> staying = new LinkedHashSet<>(base.files());
        // A history's files belong to the whole table, which every update of it writes.
        Stream.concat(gone.stream(), pending.stream().map(PendingSlice::slice))
                .forEach(slice -> base.files(slice).forEach(staying::remove));
        pending.forEach(slice -> staying.addAll(slice.keepsFiles() ? base.files(slice.slice()) : slice.untouched()));
        List<PartitionFiles> parts = pending.stream()
                .filter(slice -> !slice.keepsFiles())
                .flatMap(slice -> slice.parts().stream())
                .toList();
        Map<String, List<String>> renamed = new TreeMap<>(formerNames);
        renamed.keySet()
                .removeIf(name -> !wanted.schema().has(name)
                        || !base.name().equals(base.name().owner()));
        SchemaChange change = new SchemaChange(context, base, renamed);
        TableMetadata next = new TableMetadata(
                        change.schema(wanted.schema(), staying, parts),
                        wanted.partitionColumns(),
                        wanted.properties(),
                        wanted.description())
                .describing(wanted.comments());
        change.apply(commit, next, staying, parts);
        ChangeFeed.recordDifference(context.shuffling(), commit, key);
        change.note(commit, next.schema());
        renamed.forEach((to, former) -> former.stream()
                .filter(base.schema()::has)
                .forEach(from -> commit.bookkeeping().noteRenamedColumn(from, to)));
        pending.stream()
                .flatMap(slice -> slice.cache().stream())
                .findFirst()
                .ifPresent(cache -> cache.complete(commit));
        gone.forEach(commit.bookkeeping()::removeReceipt);
        pending.forEach(slice -> commit.bookkeeping().put(slice.receipt()));
        name(commit, "slices", pending.stream().map(PendingSlice::slice).toList());
        name(commit, "dropped", gone);
        return Optional.of(commit);
    }

    /** Names the slices in the table's history. */
    private static void name(Commit commit, String parameter, Collection<Slice> slices) {
        List<Slice> named = slices.stream().filter(slice -> !slice.isWhole()).toList();
        if (!named.isEmpty()) {
            commit.parameter(parameter, Slice.fold(named));
        }
    }

    private List<TableName> ancestors(Catalog catalog) {
        return slices.stream()
                .flatMap(slice -> slice.receipt().inputs().stream())
                .map(stamp -> stamp.table().owner())
                .distinct()
                .flatMap(input -> Stream.concat(Stream.of(input), catalog.snapshot(input).ancestors().stream()))
                .toList();
    }

    /** The hashes that some receipt will still refer to. */
    private Set<String> neededRecipes(TableState before) {
        Map<Slice, Receipt> receipts = new HashMap<>(before.receipts());
        removed.forEach(receipts::remove);
        slices.forEach(slice -> receipts.put(slice.slice(), slice.receipt()));
        return receipts.values().stream()
                .flatMap(receipt -> receipt.recipe().stream())
                .collect(toSet());
    }

    /** @param names as {@code was} gives them, in lower case */
    public TableUpdate renaming(Map<String, List<String>> names, Schema stored) {
        Map<String, List<String>> spelled = new TreeMap<>();
        names.forEach((name, former) ->
                spelled.put(schema.plus(stored.columns()).spell(List.of(name)).get(0), stored.spell(former)));
        return renaming(spelled);
    }

    public TableUpdate renaming(Map<String, List<String>> spelled) {
        return new TableUpdate(operation, schema, slices, rejects, removed, spelled, extras);
    }

    public TableUpdate with(Consumer<BookkeepingUpdate> more) {
        return new TableUpdate(operation, schema, slices, rejects, removed, formerNames, extras.andThen(more));
    }
}
