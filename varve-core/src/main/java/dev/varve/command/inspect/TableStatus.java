package dev.varve.command.inspect;

import dev.varve.lake.engine.EngineSession;
import dev.varve.lake.table.DataFile;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.lake.workspace.Engines;
import dev.varve.project.ExternalTable;
import dev.varve.project.Model;
import dev.varve.project.Project;
import dev.varve.project.Source;
import dev.varve.project.TableDefinition;
import dev.varve.project.model.Input;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The status of one table.
 *
 * @param kind a source's delivery, a model's kind, or {@code rejects}, {@code free} or {@code orphan}
 * @param flagged the slices that are in each state, with the reason where there is one
 */
public record TableStatus(
        TableName table,
        String kind,
        Contents contents,
        Freshness freshness,
        Map<State, SortedMap<Slice, String>> flagged) {
    /**
     * @param version the latest; empty if the table has not been written
     * @param rejected the quarantined rows of each slice that has any
     */
    public record Contents(Optional<Long> version, List<Slice> slices, long rows, SortedMap<Slice, Long> rejected) {
        static final Contents UNKNOWN = new Contents(Optional.empty(), List.of(), 0, new TreeMap<>());
    }

    /**
     * @param overdue whether a source's newest slice ended longer ago than {@code fresh_within}
     * @param scheduled whether {@code every} says when its deliveries are due
     */
    public record Freshness(Optional<Slice> newestDelivery, boolean overdue, boolean scheduled) {
        static final Freshness NONE = new Freshness(Optional.empty(), false, false);
    }

    /** What may be worth saying of a slice. {@code Status.Table} explains each. */
    public enum State {
        STALE,
        FAILED,
        BLOCKED,
        PINNED,
        FROZEN,
        CLOSED,
        PENDING,
        MISSING,
        FALLEN_BACK,
        FALLEN_BACK_UPSTREAM,
        KEPT_STORED
    }

    public SortedMap<Slice, String> slices(State state) {
        return flagged.getOrDefault(state, Collections.emptySortedMap());
    }

    /** Counts a table's rows from its statistics. Files for which another tool wrote none are read. */
    public static long rows(Engines engines, TableSnapshot table) {
        List<DataFile> unknown = table.files().stream()
                .filter(file -> file.statistics().isEmpty())
                .toList();
        try (EngineSession session = engines.session()) {
            return table.files().stream().mapToLong(DataFile::rows).sum()
                    + (unknown.isEmpty()
                            ? 0
                            : session.count(session.scan(engines.catalog().scan(table, unknown))));
        }
    }

    /** Returns the slices that read a full delivery or a snapshot from before their own date. */
    public static List<Slice> fallenBack(Project project, TableState table) {
        Map<TableName, Input> inputs = new HashMap<>();
        return table.stored()
                .filter(receipt -> receipt.inputs().stream()
                        .anyMatch(stamp -> inputs.computeIfAbsent(stamp.table(), input -> Input.of(project, input))
                                .fallback(stamp, receipt.slice(), project.zone())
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
