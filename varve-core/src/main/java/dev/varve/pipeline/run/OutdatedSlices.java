package dev.varve.pipeline.run;

import static java.util.stream.Collectors.toSet;

import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.Blockers;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.project.Project;
import dev.varve.project.Selectors;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.RecipeCodec;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The stored slices that a run would build again or cannot vouch for, each with the reason. Frozen and irreplaceable slices are not among them, since no run touches those. */
public record OutdatedSlices(Map<TableName, Map<Slice, String>> stale, Map<TableName, Map<Slice, String>> blocked) {
    public static final OutdatedSlices NONE = new OutdatedSlices(Map.of(), Map.of());

    /** Judges all tables as {@code status} does. */
    public static OutdatedSlices of(Workspace workspace) {
        return of(workspace, List.of(), DryRun.Reach.LANDING_FILES);
    }

    /** Judges some tables against the lake as it is stored, whatever files are waiting, and whatever the date has become since they were built. */
    public static OutdatedSlices inLake(Workspace workspace, Set<TableName> tables) {
        Project project = workspace.project();
        Set<TableName> defined = tables.stream()
                .map(TableName::owner)
                .filter(project.definitions()::containsKey)
                .collect(toSet());
        Project asBuilt = Selectors.withInputs(project, defined).stream()
                .filter(table -> workspace.catalog().isReadable(table))
                .flatMap(table -> RecipeCodec.lastDate(workspace.catalog().state(table)).stream())
                .max(Comparator.naturalOrder())
                .map(project::on)
                .orElse(project);
        return defined.isEmpty()
                ? NONE
                : of(
                        workspace.with(asBuilt),
                        defined.stream().map(table -> "+" + table).toList(),
                        DryRun.Reach.LAKE_ONLY);
    }

    private static OutdatedSlices of(Workspace workspace, List<String> selectors, DryRun.Reach reach) {
        RunLog plan = new RunLog();
        Plans.plan(workspace, RunSpec.EVERYTHING.selecting(selectors), plan, Map.of(), reach);
        Map<TableName, Map<Slice, String>> blocked = byTable(plan, RunLog.Outcome.FAILED, RunLog.Outcome.BLOCKED);
        Blockers standing = Planner.of(workspace).blockers();
        workspace.project().sources().stream()
                .map(TableDefinition::name)
                .forEach(source -> standing.failures(source)
                        .keySet()
                        .forEach(slice -> blocked.computeIfAbsent(source, any -> new TreeMap<>())
                                .put(slice, "its last load failed")));
        return new OutdatedSlices(
                byTable(plan, RunLog.Outcome.LOADED, RunLog.Outcome.BUILT, RunLog.Outcome.DROPPED), blocked);
    }

    private static Map<TableName, Map<Slice, String>> byTable(RunLog plan, RunLog.Outcome... outcomes) {
        Map<TableName, Map<Slice, String>> slices = new TreeMap<>();
        Stream.of(outcomes)
                .flatMap(outcome -> plan.entries(outcome).stream())
                .filter(entry -> !entry.text().equals(Runner.BY_KEEP))
                .forEach(entry -> slices.computeIfAbsent(entry.table(), any -> new TreeMap<>())
                        .put(entry.slice(), entry.text()));
        return slices;
    }

    public Optional<String> whyStale(TableName table, Slice slice) {
        return find(stale, table, slice);
    }

    public Optional<String> whyBlocked(TableName table, Slice slice) {
        return find(blocked, table, slice);
    }

    private static Optional<String> find(Map<TableName, Map<Slice, String>> all, TableName table, Slice slice) {
        Map<Slice, String> slices = all.getOrDefault(table.owner(), Map.of());
        return Optional.ofNullable(slices.get(slice)).or(() -> Optional.ofNullable(slices.get(Slice.WHOLE)));
    }
}
