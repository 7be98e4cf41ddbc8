package dev.varve.run;

import static java.util.stream.Collectors.toSet;

import dev.varve.engine.Session;
import dev.varve.maintain.ChangeFeed;
import dev.varve.maintain.Portion;
import dev.varve.maintain.Reshape;
import dev.varve.maintain.RowDiff;
import dev.varve.maintain.Workbench;
import dev.varve.project.Definition;
import dev.varve.project.Model;
import dev.varve.project.Rules;
import dev.varve.table.Commit;
import dev.varve.table.DataFile;
import dev.varve.table.Lake;
import dev.varve.table.TableDefinition;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Column;
import dev.varve.value.Failure;
import dev.varve.value.Grain;
import dev.varve.value.Receipt;
import dev.varve.value.Recipe;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.SystemColumns;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import dev.varve.value.Words;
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
 * One commit's worth of change to a source or a model.
 *
 * @param schema the columns that the table should have, less {@code _slice}
 * @param removed the slices that go without a trace
 * @param formerNames for a column that has a new name, the ones that it was stored under
 * @param extras adds what else belongs in the commit
 */
record Revision(
        String operation,
        Schema schema,
        List<Written> slices,
        List<Written> rejects,
        Collection<Slice> removed,
        Map<String, List<String>> formerNames,
        Consumer<Commit> extras) {
    /** One that renames no column, and has nothing else to commit. */
    Revision(String operation, Schema schema, List<Written> slices, List<Written> rejects, Collection<Slice> removed) {
        this(operation, schema, slices, rejects, removed, Map.of(), commit -> {});
    }

    /** Commits the rejects first, and then the table. If either has nothing to change, it gets no commit. */
    void commit(Run run, Definition definition, Optional<Recipe> recipe) {
        try (Session session =
                run.workspace().session(definition.dialect(), run.workspace().zone())) {
            commit(new Workbench(run.workspace().lake(), session, run.scratch()), definition, recipe);
        }
    }

    private void commit(Workbench bench, Definition definition, Optional<Recipe> recipe) {
        TableSnapshot base = bench.lake().snapshot(definition.name());
        Optional<Commit> rows =
                prepare(bench, base, layout(definition, base), slices, removed, RowDiff.keyOf(definition));
        rows.ifPresent(commit ->
                extras.accept(commit.keepRecipes(recipes(base.state(), recipe)).descendFrom(ancestors(bench.lake()))));
        TableSnapshot quarantine = bench.lake().snapshot(definition.name().rejects());
        if (definition.quarantines() || quarantine.exists()) {
            Grain grain = definition instanceof Model model ? model.grain() : definition.tableGrain();
            TableDefinition layout = new TableDefinition(
                    SystemColumns.REJECTS.plus(grain.column().stream().toList()),
                    grain.column().stream().map(Column::name).toList(),
                    quarantine.definition().properties(),
                    "");
            Set<Slice> renewed = slices.stream()
                    .filter(slice -> !slice.receipt().isDropped())
                    .map(Written::slice)
                    .collect(toSet());
            Set<Slice> gone = Stream.concat(removed.stream(), slices.stream().map(Written::slice))
                    .collect(toSet());
            List<Slice> stale = quarantine.state().receipts().keySet().stream()
                    .filter(slice -> (!renewed.contains(slice)
                                    && (gone.contains(slice)
                                            || base.state().receipt(slice).isEmpty()))
                            || (slice.grain() != grain
                                    && !quarantine
                                            .state()
                                            .receipt(slice)
                                            .orElseThrow()
                                            .isDropped()))
                    .toList();
            prepare(bench, quarantine, layout, rejects, stale, List.of())
                    .filter(commit -> !commit.isEmpty())
                    .ifPresent(bench.lake()::commit);
        }
        rows.filter(commit -> !commit.isEmpty()).ifPresent(bench.lake()::commit);
    }

    private TableDefinition layout(Definition definition, TableSnapshot base) {
        Rules rules = definition.rules();
        Map<String, String> properties = new TreeMap<>(base.definition().properties());
        properties.keySet().removeAll(Set.of(TableDefinition.CHANGE_FEED, TableDefinition.CLUSTER_BY));
        if (rules.changeFeed()) {
            properties.put(TableDefinition.CHANGE_FEED, "true");
        }
        if (!rules.clusterBy().isEmpty()) {
            properties.put(TableDefinition.CLUSTER_BY, String.join(",", rules.clusterBy()));
        }
        if (slices.stream().allMatch(slice -> slice.receipt().isDropped())) {
            return new TableDefinition(
                    base.schema(), base.definition().partitionColumns(), properties, rules.description());
        }
        List<Column> slice = definition.tableGrain().column().stream().toList();
        List<String> partitions = definition instanceof Model model && slice.isEmpty()
                ? schema.spell(model.partitionBy())
                : slice.stream().map(Column::name).toList();
        rules.clusterBy().stream()
                .filter(column -> !schema.has(column))
                .findFirst()
                .ifPresent(column -> {
                    throw new Failure("There is no column %s, which cluster_by names.%s"
                            .formatted(
                                    column, Words.suggest(column, schema.data().names())));
                });
        return new TableDefinition(schema.plus(slice), partitions, properties, rules.description());
    }

    private Optional<Commit> prepare(
            Workbench bench,
            TableSnapshot base,
            TableDefinition wanted,
            List<Written> written,
            Collection<Slice> gone,
            List<String> key) {
        if (!base.exists() && written.isEmpty()) {
            return Optional.empty();
        }
        Set<DataFile> staying = new LinkedHashSet<>(base.files());
        // An scd2's files belong to the whole, which its own revision always names.
        Stream.concat(gone.stream(), written.stream().map(Written::slice))
                .forEach(slice -> base.files(slice).forEach(staying::remove));
        written.forEach(slice -> staying.addAll(slice.untouched()));
        List<Portion> portions =
                written.stream().flatMap(slice -> slice.portions().stream()).toList();
        Reshape reshape = new Reshape(bench, base, formerNames);
        TableDefinition next = new TableDefinition(
                reshape.schema(wanted.schema(), staying, portions),
                wanted.partitionColumns(),
                wanted.properties(),
                wanted.description());
        Commit commit = reshape.apply(new Commit(base, operation), next, staying, portions);
        ChangeFeed.recordDifference(bench, commit, key);
        if (!base.exists() || !next.schema().addsTo(base.schema())) {
            commit.newGeneration();
        } else {
            commit.noteAddedColumns(
                    next.schema().filter(name -> !base.schema().has(name)).names());
        }
        gone.forEach(commit::removeReceipt);
        written.forEach(slice -> commit.put(slice.receipt()));
        Map.of("slices", written.stream().map(Written::slice).toList(), "dropped", gone)
                .forEach((name, some) -> Optional.of(Slice.fold(
                                some.stream().filter(slice -> !slice.isWhole()).toList()))
                        .filter(text -> !text.isEmpty())
                        .ifPresent(text -> commit.parameter(name, text)));
        return Optional.of(commit);
    }

    private List<TableName> ancestors(Lake lake) {
        return slices.stream()
                .flatMap(slice -> slice.receipt().inputs().stream())
                .map(stamp -> stamp.table().owner())
                .distinct()
                .flatMap(input -> Stream.concat(Stream.of(input), lake.snapshot(input).ancestors().stream()))
                .toList();
    }

    /** Those that some receipt will still refer to. */
    private List<Recipe> recipes(TableState before, Optional<Recipe> current) {
        Map<Slice, Receipt> receipts = new HashMap<>(before.receipts());
        removed.forEach(receipts::remove);
        slices.forEach(slice -> receipts.put(slice.slice(), slice.receipt()));
        Set<String> needed = receipts.values().stream()
                .flatMap(receipt -> receipt.recipe().stream())
                .collect(toSet());
        return Stream.concat(before.recipes().values().stream(), current.stream())
                .filter(recipe -> needed.contains(recipe.hash()))
                .toList();
    }

    Revision with(Consumer<Commit> more) {
        return new Revision(operation, schema, slices, rejects, removed, formerNames, extras.andThen(more));
    }
}
