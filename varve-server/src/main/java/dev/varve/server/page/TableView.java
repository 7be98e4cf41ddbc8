package dev.varve.server.page;

import dev.varve.SliceInfo;
import dev.varve.Status;
import dev.varve.Varve;
import dev.varve.VarveException;
import dev.varve.schema.TableName;
import dev.varve.time.Slice;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A table, with the state of each of its slices. */
public record TableView(
        Status.Table status, boolean exists, Map<Slice, SliceInfo> stored, NavigableMap<Slice, SliceState> slices) {
    static TableView of(Status.Table status, Varve varve) {
        Map<Slice, SliceInfo> stored = new HashMap<>();
        boolean exists;
        try {
            varve.slices(status.table()).forEach(slice -> stored.put(sliceOf(slice.slice()), slice));
            exists = !stored.isEmpty() || varve.log(status.table()).latestVersion() >= 0;
        } catch (VarveException e) {
            // Its log cannot be read. The status shows that as its failure, and the other tables still have their page.
            exists = false;
        }
        NavigableMap<Slice, SliceState> slices = new TreeMap<>();
        stored.forEach((slice, info) -> slices.put(slice, info.fellBack() ? SliceState.FALLEN_BACK : SliceState.FRESH));
        Map.of(
                        SliceState.BLOCKED,
                        status.blocked(),
                        SliceState.STALE,
                        status.stale(),
                        SliceState.FROZEN,
                        status.frozen(),
                        SliceState.PINNED,
                        status.pinned())
                .forEach((state, some) -> some.forEach(slice ->
                        slices.merge(sliceOf(slice), state, (one, other) -> Collections.min(List.of(one, other)))));
        status.failed().forEach(failure -> slices.put(sliceOf(failure.slice()), SliceState.FAILED));
        return new TableView(status, exists, stored, slices);
    }

    static Slice sliceOf(@Nullable String text) {
        return text == null ? Slice.WHOLE : Slice.stored(text);
    }

    public TableName name() {
        return TableName.parse(status.table());
    }

    List<Slice> storedSlices() {
        return status.slices().stream().map(Slice::parse).toList();
    }

    /** The most urgent state of any slice that needs work, or else that of the newest slice. */
    public SliceState state() {
        return status.overdue()
                ? SliceState.FAILED
                : slices.values().stream()
                        .filter(SliceState::needsWork)
                        .min(Comparator.naturalOrder())
                        .orElse(
                                slices.isEmpty()
                                        ? SliceState.FRESH
                                        : slices.lastEntry().getValue());
    }

    public String label() {
        return status.overdue() && status.failed().isEmpty() ? "overdue" : state().label();
    }

    public long count(SliceState state) {
        return slices.values().stream().filter(state::equals).count();
    }

    public Optional<Long> rows(Slice slice) {
        return Optional.ofNullable(stored.get(slice)).map(SliceInfo::rows);
    }

    public String span() {
        List<String> all = status.slices();
        return all.isEmpty() ? "" : all.get(0) + (all.size() == 1 ? "" : " to " + all.get(all.size() - 1));
    }

    /** Returns whether a run can make its slices. */
    public boolean isBuilt() {
        return !Set.of("view", "free", "rejects", "external", "orphan").contains(status.kind());
    }
}
