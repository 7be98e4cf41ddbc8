package dev.varve.inspect;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.catalog.Workspace;
import dev.varve.erase.Eraser;
import dev.varve.error.Failure;
import dev.varve.model.Input;
import dev.varve.plan.SourceEdits;
import dev.varve.project.ExternalTable;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.run.DryRun;
import dev.varve.run.RunSpec;
import dev.varve.run.Runner;
import dev.varve.run.context.Blockers;
import dev.varve.run.context.RunLog;
import dev.varve.schema.TableName;
import dev.varve.table.TableDamage;
import dev.varve.table.TableSnapshot;
import dev.varve.text.Words;
import dev.varve.time.Slice;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The status of one table.
 *
 * @param kind a source's delivery, a model's kind, or {@code rejects}, {@code free} or {@code orphan}
 * @param stale what a run would load, build or drop
 * @param overdue whether a source's newest slice ended longer ago than {@code fresh_within}
 * @param version the latest; empty if the table has not been written
 * @param reasons why each stale or blocked slice is so
 * @param fallenBack the slices that read a delivery from before their date
 * @param rejected the quarantined rows of each slice that has any
 * @param keptStored the slices that {@code --keep-stored} has left as earlier settings read them
 */
public record TableStatus(
        TableName table,
        String kind,
        List<Slice> slices,
        long rows,
        Optional<Slice> newestDelivery,
        List<Slice> stale,
        SortedMap<Slice, String> failed,
        List<Slice> blocked,
        List<Slice> pinned,
        List<Slice> frozen,
        boolean overdue,
        Optional<Long> version,
        SortedMap<Slice, String> reasons,
        List<Slice> fallenBack,
        SortedMap<Slice, Long> rejected,
        List<Slice> keptStored) {
    /** Returns the status of the project's tables, in its order, and then of the lake's other tables. */
    public static List<TableStatus> ofAll(Workspace workspace) {
        RunLog runLog = new RunLog();
        Gatherer survey = new Gatherer(
                workspace,
                Runner.plan(workspace, RunSpec.EVERYTHING, runLog, Map.of()),
                Blockers.of(workspace),
                Stream.of(RunLog.Outcome.values())
                        .flatMap(outcome -> runLog.entries(outcome).stream())
                        .collect(groupingBy(RunLog.Entry::table)),
                workspace.now());
        return Stream.concat(workspace.project().definitions().keySet().stream(), workspace.catalog().tables().stream())
                .distinct()
                .map(survey::status)
                .toList();
    }

    /** @param foreseen what a run would do to each table */
    private record Gatherer(
            Workspace workspace,
            DryRun dryRun,
            Blockers blockers,
            Map<TableName, List<RunLog.Entry>> foreseen,
            Instant now) {
        TableStatus status(TableName name) {
            try {
                return status(workspace.catalog().snapshot(name));
            } catch (RuntimeException e) {
                return new TableStatus(
                        name,
                        kind(workspace.project(), TableSnapshot.absent(name)),
                        List.of(),
                        0,
                        Optional.empty(),
                        List.of(),
                        new TreeMap<>(Map.of(Slice.WHOLE, Failure.messageOf(Failure.of(e)))),
                        List.of(),
                        List.of(),
                        List.of(),
                        false,
                        Optional.empty(),
                        new TreeMap<>(),
                        List.of(),
                        new TreeMap<>(),
                        List.of());
            }
        }

        private Stream<RunLog.Entry> foreseen(TableName table, RunLog.Outcome... outcomes) {
            return foreseen.getOrDefault(table, List.of()).stream()
                    .filter(entry -> List.of(outcomes).contains(entry.outcome()));
        }

        private TableStatus status(TableSnapshot table) {
            TableName name = table.name();
            Optional<Source> source = workspace
                    .project()
                    .definition(name)
                    .filter(Source.class::isInstance)
                    .map(Source.class::cast);
            List<Slice> slices = table.state().slices().stream()
                    .filter(slice -> !slice.isWhole())
                    .toList();
            Optional<Slice> newest = source.flatMap(loaded -> slices.stream().max(Comparator.naturalOrder()));
            boolean overdue = source.flatMap(Source::freshWithin)
                    .filter(span -> newest.map(slice -> span.after(slice.end(workspace.zone()), workspace.zone())
                                    .isBefore(now))
                            .orElse(true))
                    .isPresent();
            SortedMap<Slice, String> failed = failures(table);
            SortedMap<Slice, String> reasons = blockers.blocked(name);
            foreseen(name, RunLog.Outcome.BLOCKED).forEach(entry -> reasons.put(entry.slice(), entry.text()));
            List<Slice> blocked = List.copyOf(reasons.keySet());
            SortedMap<Slice, String> stale = new TreeMap<>();
            foreseen(name, RunLog.Outcome.LOADED, RunLog.Outcome.BUILT, RunLog.Outcome.DROPPED)
                    .filter(entry -> !failed.containsKey(entry.slice()) && !reasons.containsKey(entry.slice()))
                    .forEach(entry -> stale.put(
                            entry.slice(),
                            (entry.outcome() == RunLog.Outcome.DROPPED ? "to be dropped: " : "") + entry.text()));
            reasons.putAll(stale);
            List<Slice> pinned = table.state().receipts().values().stream()
                    .filter(Receipt::isPinned)
                    .map(Receipt::slice)
                    .toList();
            return new TableStatus(
                    name,
                    kind(workspace.project(), table),
                    slices,
                    workspace.rows(table),
                    newest,
                    List.copyOf(stale.keySet()),
                    failed,
                    blocked,
                    pinned,
                    dryRun.frozen(name),
                    overdue,
                    Optional.of(table.version()).filter(any -> table.exists()),
                    reasons,
                    fallenBack(workspace, table.state()),
                    rejected(name),
                    source.map(loaded -> SourceEdits.keptStored(loaded, table.state(), workspace.zone()))
                            .orElse(List.of()));
        }

        private SortedMap<Slice, Long> rejected(TableName table) {
            SortedMap<Slice, Long> rows = new TreeMap<>();
            if (workspace
                            .project()
                            .definition(table)
                            .filter(TableDefinition::quarantines)
                            .isPresent()
                    && workspace.tryToRead(table.rejects()).isEmpty()) {
                workspace.catalog().snapshot(table.rejects()).state().receipts().values().stream()
                        .filter(receipt -> !receipt.isDropped() && receipt.rows() > 0)
                        .forEach(receipt -> rows.put(receipt.slice(), receipt.rows()));
            }
            return rows;
        }

        /** Returns the failures that the last run left, those that planning finds, and any damage to the stored table. */
        private SortedMap<Slice, String> failures(TableSnapshot table) {
            SortedMap<Slice, String> failed = blockers.failures(table.name());
            foreseen(table.name(), RunLog.Outcome.FAILED).forEach(entry -> failed.put(entry.slice(), entry.text()));
            Stream.concat(
                            workspace.catalog().damage(table.name()).map(TableDamage::message).stream(),
                            Eraser.unfinished(table).stream())
                    .forEach(problem -> failed.merge(
                            Slice.WHOLE, problem, (known, more) -> known.contains(more) ? known : known + " " + more));
            return failed;
        }
    }

    /** Returns the slices that read a full delivery or a snapshot from before their own date. */
    public static List<Slice> fallenBack(Workspace workspace, TableState table) {
        Map<TableName, Input> inputs = new HashMap<>();
        return table.receipts().values().stream()
                .filter(receipt -> !receipt.isDropped()
                        && receipt.inputs().stream()
                                .anyMatch(stamp -> inputs.computeIfAbsent(
                                                stamp.table(), input -> Input.of(workspace.project(), input))
                                        .fallback(stamp, receipt.slice(), workspace.zone())
                                        .isPresent()))
                .map(Receipt::slice)
                .toList();
    }

    public static String kind(Project project, TableSnapshot table) {
        TableDefinition definition = project.definitions().get(table.name());
        if (definition instanceof Source source) {
            return Words.of(source.delivery());
        }
        if (definition instanceof Model model) {
            return Words.of(model.kind());
        }
        return definition instanceof ExternalTable
                ? "external"
                : project.writerOf(table.name()).isPresent() ? "rejects" : table.isManaged() ? "orphan" : "free";
    }
}
