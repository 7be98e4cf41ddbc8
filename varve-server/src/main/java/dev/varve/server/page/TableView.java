package dev.varve.server.page;

import dev.varve.inspect.Standing;
import dev.varve.model.Input;
import dev.varve.run.Workspace;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A table, with the state of each of its slices. */
public record TableView(Standing standing, TableState stored, NavigableMap<Slice, State> slices) {
    static TableView of(Standing standing, Workspace workspace) {
        TableState stored = workspace.lake().snapshot(standing.table()).state();
        Map<TableName, Input> inputs = new HashMap<>();
        NavigableMap<Slice, State> slices = new TreeMap<>();
        for (Slice slice : stored.slices()) {
            boolean fellBack = stored.receipt(slice).stream()
                    .flatMap(receipt -> receipt.inputs().stream())
                    .anyMatch(stamp -> inputs.computeIfAbsent(
                                    stamp.table(), input -> Input.of(workspace.project(), input))
                            .fallback(stamp, slice, workspace.zone())
                            .isPresent());
            slices.put(slice, fellBack ? State.FALLEN_BACK : State.FRESH);
        }
        Map.of(
                        State.FAILED,
                        standing.failed().keySet(),
                        State.BLOCKED,
                        standing.blocked(),
                        State.STALE,
                        standing.stale(),
                        State.FROZEN,
                        standing.frozen(),
                        State.PINNED,
                        standing.pinned())
                .forEach((state, some) -> some.forEach(
                        slice -> slices.merge(slice, state, (one, other) -> Collections.min(List.of(one, other)))));
        return new TableView(standing, stored, slices);
    }

    public TableName name() {
        return standing.table();
    }

    /** A slice that fell back long ago does not colour its table; the newest does. */
    public State state() {
        return standing.overdue()
                ? State.FAILED
                : slices.values().stream()
                        .filter(State::needsWork)
                        .min(Comparator.naturalOrder())
                        .orElse(
                                slices.isEmpty()
                                        ? State.FRESH
                                        : slices.lastEntry().getValue());
    }

    public String label() {
        return standing.overdue() && standing.failed().isEmpty() ? "overdue" : state().label();
    }

    public long count(State state) {
        return slices.values().stream().filter(state::equals).count();
    }

    public Optional<Long> rows(Slice slice) {
        return stored.receipt(slice).filter(receipt -> !receipt.isDropped()).map(Receipt::rows);
    }

    public String span() {
        List<Slice> all = standing.slices();
        return all.isEmpty() ? "" : all.get(0) + (all.size() == 1 ? "" : " to " + all.get(all.size() - 1));
    }

    /** Whether a run can make its slices. */
    public boolean isBuilt() {
        return !Set.of("view", "free", "rejects", "external", "orphan").contains(standing.kind());
    }
}
