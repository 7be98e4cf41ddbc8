package dev.varve.command.inspect;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.command.erase.Eraser;
import dev.varve.lake.table.TableDamage;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.execution.Blockers;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.MissingDeliveries;
import dev.varve.pipeline.plan.SourceEdits;
import dev.varve.pipeline.run.ExpectedTables;
import dev.varve.pipeline.run.Planner;
import dev.varve.pipeline.run.Plans;
import dev.varve.pipeline.run.RunSpec;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Works out each table's status from what is stored, and from a dry run. */
public final class StatusSurvey {
    private final Workspace workspace;
    private final ExpectedTables expected;
    private final Planner planner;
    private final Blockers blockers;
    private final PendingSlices pending;
    private final SlicesRead fallenBack;
    private final Map<TableName, List<RunLog.Entry>> foreseen;

    private StatusSurvey(Workspace workspace) {
        RunLog runLog = new RunLog();
        this.workspace = workspace;
        this.expected = Plans.planNews(workspace, RunSpec.EVERYTHING, runLog, Map.of());
        this.planner = Planner.of(workspace);
        this.blockers = planner.blockers();
        this.pending = new PendingSlices(workspace, expected);
        this.fallenBack = new SlicesRead(workspace.project());
        this.foreseen = Stream.of(RunLog.Outcome.values())
                .flatMap(outcome -> runLog.entries(outcome).stream())
                .collect(groupingBy(RunLog.Entry::table));
    }

    /** Returns the status of the project's tables, in its order, and then of the lake's other tables. */
    public static List<TableStatus> of(Workspace workspace) {
        StatusSurvey survey = new StatusSurvey(workspace);
        return Stream.concat(workspace.project().definitions().keySet().stream(), workspace.catalog().tables().stream())
                .distinct()
                .map(survey::status)
                .toList();
    }

    private TableStatus status(TableName name) {
        try {
            TableSnapshot table = workspace.catalog().snapshot(name);
            List<Slice> slices = table.state().slices().stream()
                    .filter(slice -> !slice.isWhole())
                    .toList();
            return new TableStatus(
                    name,
                    TableStatus.kind(workspace.project(), table),
                    new TableStatus.Contents(
                            Optional.of(table.version()).filter(any -> table.exists()),
                            slices,
                            TableStatus.rows(workspace.engines(), table),
                            rejected(name)),
                    workspace
                            .project()
                            .source(name)
                            .map(source -> freshness(source, slices))
                            .orElse(TableStatus.Freshness.NONE),
                    flagged(table));
        } catch (RuntimeException e) {
            return new TableStatus(
                    name,
                    TableStatus.kind(workspace.project(), TableSnapshot.absent(name)),
                    TableStatus.Contents.UNKNOWN,
                    TableStatus.Freshness.NONE,
                    Map.of(
                            TableStatus.State.FAILED,
                            new TreeMap<>(Map.of(Slice.WHOLE, Failure.messageOf(Failure.of(e))))));
        }
    }

    private TableStatus.Freshness freshness(Source source, List<Slice> slices) {
        Optional<Slice> newest = slices.stream().max(Comparator.naturalOrder());
        return new TableStatus.Freshness(
                newest,
                source.freshWithin()
                        .filter(span -> newest.map(slice -> span.after(slice.end(workspace.zone()), workspace.zone())
                                        .isBefore(workspace.now()))
                                .orElse(true))
                        .isPresent(),
                source.landing().cadence().period().isPresent());
    }

    private Map<TableStatus.State, SortedMap<Slice, String>> flagged(TableSnapshot table) {
        TableName name = table.name();
        SortedMap<Slice, String> failed = failures(table);
        SortedMap<Slice, String> blocked = blockers.blocked(name);
        foreseen(name, RunLog.Outcome.BLOCKED).forEach(entry -> blocked.put(entry.slice(), entry.text()));
        SortedMap<Slice, String> stale = new TreeMap<>();
        foreseen(name, RunLog.Outcome.LOADED, RunLog.Outcome.BUILT, RunLog.Outcome.DROPPED)
                .filter(entry -> !failed.containsKey(entry.slice()) && !blocked.containsKey(entry.slice()))
                .forEach(entry -> stale.put(
                        entry.slice(),
                        (entry.outcome() == RunLog.Outcome.DROPPED ? "to be dropped: " : "") + entry.text()));
        Map<TableStatus.State, SortedMap<Slice, String>> flagged = new EnumMap<>(Map.of(
                TableStatus.State.FAILED, failed, TableStatus.State.BLOCKED, blocked, TableStatus.State.STALE, stale));
        BiConsumer<TableStatus.State, List<Slice>> flag = (state, slices) -> slices.forEach(
                slice -> flagged.computeIfAbsent(state, any -> new TreeMap<>()).put(slice, ""));
        flag.accept(
                TableStatus.State.PINNED,
                table.state()
                        .stored()
                        .filter(Receipt::isPinned)
                        .map(Receipt::slice)
                        .toList());
        flag.accept(
                TableStatus.State.FROZEN,
                List.copyOf(expected.held(name).frozen().keySet()));
        flag.accept(TableStatus.State.CLOSED, workspace.catalog().state(name).closedSlices());
        flagged.put(TableStatus.State.PENDING, pending.of(name));
        // The landing folder is listed again only where the receipts show a gap.
        workspace
                .project()
                .source(name)
                .filter(source -> !MissingDeliveries.of(source, expected.state(name), Listing.NOTHING, workspace.zone())
                        .between()
                        .isEmpty())
                .ifPresent(source -> flag.accept(
                        TableStatus.State.MISSING, planner.deliveries(source).between()));
        List<Slice> own = TableStatus.fallenBack(workspace.project(), table.state());
        List<Slice> upstream = table.state()
                .stored()
                .filter(receipt -> receipt.inputs().stream()
                        .anyMatch(stamp -> fallenBack.by(stamp).isPresent()))
                .map(Receipt::slice)
                .toList();
        fallenBack.put(name, Stream.concat(own.stream(), upstream.stream()).toList());
        flag.accept(TableStatus.State.FALLEN_BACK, own);
        flag.accept(TableStatus.State.FALLEN_BACK_UPSTREAM, upstream);
        workspace
                .project()
                .source(name)
                .ifPresent(source -> flag.accept(
                        TableStatus.State.KEPT_STORED,
                        SourceEdits.keptStored(
                                workspace.catalog().asStored(source, table), table.state(), workspace.zone())));
        return flagged;
    }

    private Stream<RunLog.Entry> foreseen(TableName table, RunLog.Outcome... outcomes) {
        return foreseen.getOrDefault(table, List.of()).stream()
                .filter(entry -> List.of(outcomes).contains(entry.outcome()));
    }

    private SortedMap<Slice, Long> rejected(TableName table) {
        SortedMap<Slice, Long> rows = new TreeMap<>();
        if (workspace
                        .project()
                        .definition(table)
                        .filter(TableDefinition::quarantines)
                        .isPresent()
                && workspace.catalog().isReadable(table.rejects())) {
            workspace
                    .catalog()
                    .state(table.rejects())
                    .stored()
                    .filter(receipt -> receipt.rows() > 0)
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
