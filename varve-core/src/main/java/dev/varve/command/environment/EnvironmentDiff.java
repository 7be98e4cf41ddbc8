package dev.varve.command.environment;

import static java.util.stream.Collectors.toMap;

import dev.varve.lake.storage.Scratch;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.QueryContext;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.commit.RowDiff;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.run.Plans;
import dev.varve.pipeline.run.RunSpec;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.TableDefinition;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds how an environment differs from production. It reads only the slices whose receipts do not prove them the same. */
public record EnvironmentDiff(List<TableChanges> tables, Map<TableName, List<Slice>> untried, List<String> warnings) {
    /** @param selectors none for all tables, free ones too */
    public static EnvironmentDiff of(Workspace workspace, List<String> selectors) {
        EnvironmentCatalog catalog = EnvironmentCatalog.of(workspace);
        Project project = workspace.project();
        Set<TableName> selected = Selectors.select(project, selectors);
        List<TableName> forked = Stream.concat(
                        project.definitions().keySet().stream().flatMap(table -> Stream.of(table, table.rejects())),
                        catalog.forked().stream())
                .distinct()
                .filter(table ->
                        catalog.fork(table).isPresent() && (selectors.isEmpty() || selected.contains(table.owner())))
                .toList();

        List<TableChanges> tables;
        List<String> warnings = new ArrayList<>();
        try (Scratch scratch = Scratch.temporary()) {
            tables = Stream.concat(
                            forked.stream()
                                    .map(table -> workspace
                                            .engines()
                                            .work(scratch, context -> compare(context, project, catalog, table))),
                            ViewChanges.of(
                                    workspace,
                                    view -> selectors.isEmpty() || selected.contains(view),
                                    scratch,
                                    warnings::add)
                                    .stream())
                    .filter(changes -> !changes.isEmpty())
                    .toList();
        }
        List<TableName> behind = forked.stream().filter(catalog::isBehind).toList();
        if (!behind.isEmpty()) {
            warnings.add(
                    "Production has changed %s since the environment last ran, and that shows here too. To see the edit alone, first use: varve run --env %s"
                            .formatted(Words.list(behind), catalog.environment().name()));
        }
        return new EnvironmentDiff(tables, untried(workspace, selectors), warnings);
    }

    private static TableChanges compare(
            QueryContext context, Project project, EnvironmentCatalog catalog, TableName name) {
        Fork fork = catalog.fork(name).orElseThrow();
        TableSnapshot before = catalog.production().snapshot(name);
        TableSnapshot after = fork.table();
        Function<TableSnapshot, Optional<ColumnType>> sliceType =
                table -> table.schema().type(SystemColumns.SLICE).filter(any -> table.isManaged());
        boolean bySlice = sliceType.apply(after).isPresent()
                && before.state().grains().equals(after.state().grains());
        List<Slice> differing = Stream.concat(
                        after.state().receipts().values().stream()
                                .filter(receipt -> fork.owns(receipt) || receipt.isDropped())
                                .filter(receipt -> before.state()
                                        .receipt(receipt.slice())
                                        .filter(old -> old.contentId().equals(receipt.contentId())
                                                && old.isDropped() == receipt.isDropped())
                                        .isEmpty()),
                        before.state().receipts().values().stream()
                                .filter(receipt -> !fork.owns(receipt)
                                        && after.state()
                                                .receipt(receipt.slice())
                                                .isEmpty()))
                .map(Receipt::slice)
                .toList();
        boolean same = differing.isEmpty() && before.id().equals(after.id());
        Function<TableSnapshot, Optional<Relation>> rows = table -> Optional.of(table)
                .filter(TableSnapshot::exists)
                .map(any -> context.scan(table, bySlice ? table.files(differing) : same ? List.of() : table.files()));
        return new RowChanges(
                        context,
                        name,
                        project.definition(name).map(RowDiff::keyOf).orElse(List.of()),
                        rows.apply(before).map(stored -> stored.renaming(project.formerColumns(name))),
                        rows.apply(after))
                .find(
                        Stream.of(before, after)
                                .flatMap(table -> table.state().slices().stream())
                                .toList(),
                        before.schema());
    }

    /** Returns the slices that a run without a range would still have to compute, those that have failed, and the edits that nothing could be written by. */
    private static Map<TableName, List<Slice>> untried(Workspace workspace, List<String> selectors) {
        RunLog plan = new RunLog();
        Plans.plan(workspace, RunSpec.EVERYTHING.selecting(selectors), plan, Map.of());
        Map<TableName, SortedSet<Slice>> untried = new LinkedHashMap<>();
        Stream.of(RunLog.Outcome.LOADED, RunLog.Outcome.BUILT, RunLog.Outcome.FAILED)
                .flatMap(outcome -> plan.entries(outcome).stream())
                .forEach(entry -> untried.computeIfAbsent(entry.table(), table -> new TreeSet<>())
                        .add(entry.slice()));
        Project project = workspace.project();
        for (TableName table : Selectors.select(project, selectors)) {
            TableDefinition definition = project.definition(table).orElseThrow();
            if (!untried.containsKey(table)
                    && definition.isWrittenByRuns()
                    && !Promotion.hasWritten(
                            definition, workspace.catalog().snapshot(table), receipt -> true, workspace)) {
                untried.put(table, new TreeSet<>(Set.of(Slice.WHOLE)));
            }
        }
        return untried.entrySet().stream()
                .collect(toMap(
                        Map.Entry::getKey,
                        entry -> List.copyOf(entry.getValue()),
                        (one, other) -> one,
                        LinkedHashMap::new));
    }
}
