package dev.varve.command.restated;

import dev.varve.command.publish.Publisher;
import dev.varve.lake.catalog.LakeCatalog;
import dev.varve.lake.catalog.TimeTravel;
import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Workspace;
import dev.varve.pipeline.commit.RowDiff;
import dev.varve.pipeline.execution.ProgressListener;
import dev.varve.project.Selectors;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.Scd2Sql;
import dev.varve.shared.error.Failure;
import dev.varve.shared.error.MissingVersion;
import dev.varve.shared.error.UserError;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.SliceLayout;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Finds the slices that existed at a moment, and hold other values now. It reads only those whose receipts do not prove them the same. */
public final class RestatedSlices {
    /** @param changed by the table's key; without one, a changed row is one removed and one added */
    public record Counts(long added, long removed, long changed) {}

    /**
     * @param counts empty if the earlier rows are gone
     * @param wasReported whether a tag has named it, or a copy of it has been published
     */
    public record Entry(TableName table, Slice slice, Optional<Counts> counts, boolean wasReported) {}

    /** @param copies those that no longer hold what their slice does */
    public record Result(List<Entry> slices, List<Publisher.Copy> copies, List<String> warnings) {}

    private final Workspace workspace;
    private final TimeTravel then;
    private final EngineSession session;
    private final Result result = new Result(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());

    private RestatedSlices(Workspace workspace, TimeTravel then, EngineSession session) {
        this.workspace = workspace;
        this.then = then;
        this.session = session;
    }

    public static Result since(Workspace workspace, String moment, List<String> selectors, ProgressListener listener) {
        if (moment.contains("=")
                || (moment.matches("v\\d+") && workspace.tags().find(moment).isEmpty())) {
            throw new UserError("--since takes a tag or a time here, since each table has versions of its own.");
        }
        Set<TableName> selected = Selectors.select(workspace.project(), selectors);
        try (EngineSession session = workspace.engines().session()) {
            RestatedSlices finder = new RestatedSlices(workspace, workspace.timeTravel(List.of(moment)), session);
            finder.requireLake(moment);
            for (TableDefinition table : workspace.project().definitions().values()) {
                if (listener.wantsToStop()) {
                    throw new Failure("The comparison was stopped before it was complete.");
                }
                if (selected.contains(table.name()) && !table.isView()) {
                    listener.planned(table.name(), 1);
                    finder.earlier(table.name()).ifPresent(before -> finder.compare(table, before));
                    listener.finished(table.name(), Slice.WHOLE);
                }
            }
            return finder.result;
        }
    }

    /** The date of a report's figures is easily given for the time at which it went out, and would get an all-clear. */
    private void requireLake(String moment) {
        workspace.requirePast(moment);
        LakeCatalog lake = workspace.catalog().production();
        Instant time = then.moment().orElseThrow().time();
        if (lake.tables().stream()
                .filter(lake::isReadable)
                .allMatch(table -> lake.snapshot(table).created().isAfter(time))) {
            throw new UserError(
                    "The lake had no table at %s. --since takes the time at which the figures were reported, and not the date that they are about."
                            .formatted(moment));
        }
    }

    /** Returns a table as it was, unless it came later. */
    private Optional<TableSnapshot> earlier(TableName table) {
        if (!workspace.catalog().production().snapshot(table).exists()) {
            return Optional.empty();
        }
        try {
            return Optional.of(then.logOf(table));
        } catch (Failure e) {
            Instant moment = then.moment().orElseThrow().time();
            if (workspace.catalog().production().snapshot(table).created().isBefore(moment)) {
                result.warnings.add("%s cannot be compared. %s".formatted(table, Failure.messageOf(e)));
            }
            return Optional.empty();
        }
    }

    private void compare(TableDefinition definition, TableSnapshot before) {
        TableSnapshot after = workspace.catalog().snapshot(definition.name());
        boolean isHistory = before.layout() == SliceLayout.HISTORY;
        boolean isSliced = before.state().slices().stream().anyMatch(slice -> !slice.isWhole());
        Map<Slice, Optional<Counts>> restated = new TreeMap<>();
        for (Receipt old : before.state().stored().toList()) {
            // What keep has dropped was not restated, and an scd2's slices have no ids for their values.
            boolean isSame = after.state()
                    .receipt(old.slice())
                    .filter(now -> now.isDropped()
                            || (isHistory
                                    ? now.buildId().equals(old.buildId())
                                    : now.contentId().equals(old.contentId())))
                    .isPresent();
            if (!isSame && old.slice().isWhole() != isSliced) {
                Optional<Counts> counts = counts(definition, before, after, old.slice());
                if (!counts.equals(Optional.of(new Counts(0, 0, 0)))) {
                    restated.put(old.slice(), counts);
                }
            }
        }
        if (restated.isEmpty()) {
            return;
        }
        List<Publisher.Copy> copies = Publisher.copies(
                workspace,
                after,
                restated.keySet().stream()
                        .map(before.layout()::storedAs)
                        .distinct()
                        .toList());
        Set<Slice> reported = new HashSet<>(tagged(before));
        copies.forEach(copy -> reported.add(copy.slice()));
        copies.stream().filter(copy -> !copy.isCurrent()).forEach(result.copies::add);
        restated.forEach((slice, counts) -> result.slices.add(
                new Entry(after.name(), slice, counts, reported.contains(slice) || (isHistory && copies.size() > 0))));
        if (restated.values().stream().anyMatch(Optional::isEmpty)) {
            result.warnings.add(
                    "Some earlier rows of %s are gone, so those slices may have been written again with the same values. A tag keeps its rows from vacuum."
                            .formatted(after.name()));
        }
    }

    /** Returns the slices of the newest tag that a table had by then. */
    private List<Slice> tagged(TableSnapshot before) {
        try {
            return workspace.tags().all().stream()
                    .flatMap(tag -> tag.versionOf(before).stream())
                    .filter(version -> version <= before.version())
                    .max(Comparator.naturalOrder())
                    .map(version -> workspace
                            .catalog()
                            .production()
                            .snapshot(before.name(), version)
                            .state()
                            .slices())
                    .orElse(List.of());
        } catch (MissingVersion e) {
            // An erase has taken the tag's version, which can have had no other slices.
            return before.state().slices();
        }
    }

    private Optional<Counts> counts(
            TableDefinition definition, TableSnapshot before, TableSnapshot after, Slice slice) {
        if (!workspace.catalog().production().hasAll(before.name(), before.filesHolding(slice))) {
            return Optional.empty();
        }
        Relation old = rows(before, slice).renaming(workspace.project().formerColumns(after.name()));
        Relation now = rows(after, slice);
        Schema common = now.schema().sharedWith(old.schema());
        List<String> key =
                RowDiff.keyOf(definition).stream().filter(common::has).toList();
        Map<String, Long> counts = RowDiff.count(RowDiff.between(old.as(common), now.as(common), key), session);
        return Optional.of(new Counts(
                counts.getOrDefault(RowDiff.INSERT, 0L),
                counts.getOrDefault(RowDiff.DELETE, 0L),
                counts.getOrDefault(RowDiff.AFTER, 0L)));
    }

    private Relation rows(TableSnapshot table, Slice slice) {
        boolean isThere = table.state().stored(slice).isPresent();
        Relation rows = session.scan(workspace.catalog().scan(table, isThere ? table.filesHolding(slice) : List.of()));
        return (table.layout() == SliceLayout.HISTORY && !slice.isWhole() ? Scd2Sql.at(slice, rows) : rows)
                .only(column -> (!SystemColumns.includes(column) || column.equals(SystemColumns.OP.name()))
                        && !column.equals(RowDiff.CHANGE_TYPE.name()));
    }
}
