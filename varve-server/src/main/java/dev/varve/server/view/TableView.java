package dev.varve.server.view;

import dev.varve.ProjectInfo;
import dev.varve.SliceInfo;
import dev.varve.Status;
import dev.varve.Varve;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table, with the state of each of its slices.
 *
 * @param slices by their names, as the usual calendar has them. The project's gives their days.
 */
public record TableView(
        Status.Table status,
        boolean isSource,
        NavigableMap<Slice, State> slices,
        BusinessCalendar calendar,
        List<String> tags,
        Optional<String> owner) {
    public static TableView of(Status.Table status, ProjectInfo project) {
        NavigableMap<Slice, State> slices = new TreeMap<>();
        if (status.slices().isEmpty() && status.rows() > 0) {
            slices.put(Slice.WHOLE, State.FRESH);
        }
        Map.of(
                        State.FRESH,
                        status.slices(),
                        State.FALLEN_BACK,
                        Stream.concat(status.fallenBack().stream(), status.fallenBackUpstream().stream())
                                .toList(),
                        State.PINNED,
                        status.pinned(),
                        State.FROZEN,
                        status.frozen(),
                        State.REJECTS,
                        status.rejected().keySet(),
                        State.CLOSED,
                        status.closed(),
                        State.PENDING,
                        status.pending(),
                        State.MISSING,
                        missingSlices(status),
                        State.STALE,
                        status.stale(),
                        State.BLOCKED,
                        status.blocked())
                .forEach((state, some) -> some.forEach(
                        slice -> slices.merge(sliceOf(slice), state, BinaryOperator.minBy(Comparator.naturalOrder()))));
        status.failed().forEach(failure -> slices.put(sliceOf(failure.slice()), State.FAILED));
        return new TableView(
                status,
                project.isSource(status.table()),
                slices,
                new BusinessCalendar(project.weekStarts(), project.yearStarts()),
                project.tags(status.table()),
                project.owner(status.table()));
    }

    /** A delivery that is due once a week or a month has no place among days. */
    private static List<String> missingSlices(Status.Table status) {
        return status.missing().stream()
                .filter(due -> status.slices().stream()
                        .limit(1)
                        .allMatch(
                                slice -> sliceOf(slice).grain() == sliceOf(due).grain()))
                .toList();
    }

    /** Returns the value of {@code _slice} in one of its slices, as SQL. */
    String literal(Slice slice) {
        return Sql.literal(calendar.own(slice));
    }

    static Slice sliceOf(@Nullable String text) {
        return text == null ? Slice.WHOLE : Slice.stored(text);
    }

    /** Returns the receipts of its stored slices. */
    public NavigableMap<Slice, SliceInfo> receipts(Varve varve) {
        NavigableMap<Slice, SliceInfo> receipts = new TreeMap<>();
        if (exists()) {
            varve.slices(name()).forEach(slice -> receipts.put(sliceOf(slice.slice()), slice));
        }
        return receipts;
    }

    public String name() {
        return status.table();
    }

    public String schema() {
        return TableName.parse(name()).schema();
    }

    public boolean exists() {
        return status.version() != null;
    }

    /** Returns the most urgent thing that is to be done about it, or else the state of its newest slice. */
    public State state() {
        return Stream.concat(slices.values().stream(), Stream.of(State.OVERDUE).filter(any -> status.overdue()))
                .filter(State::needsWork)
                .min(Comparator.naturalOrder())
                .or(() -> Stream.of(State.MISSING)
                        .filter(any -> status.lacksDeliveries())
                        .findAny())
                .or(() -> Stream.of(State.PENDING).filter(slices::containsValue).findAny())
                .orElse(slices.isEmpty() ? State.EMPTY : slices.lastEntry().getValue());
    }

    /** Returns whether it has a state to show. A view has none, unless it is broken. */
    public boolean hasState() {
        return isBuilt() || state().needsWork();
    }

    /** Returns whether a search for this state should find it. A table may be both failed and overdue, and rejects and fallbacks count however old they are. */
    public boolean is(State state) {
        return hasState()
                && switch (state) {
                    case FAILED, BLOCKED, STALE, PENDING -> slices.containsValue(state);
                    case MISSING -> !status.missing().isEmpty();
                    case CLOSED -> !status.closed().isEmpty();
                    case OVERDUE -> status.overdue();
                    case REJECTS -> rejected() > 0;
                    case FALLEN_BACK ->
                        !(status.fallenBack().isEmpty()
                                && status.fallenBackUpstream().isEmpty());
                    case EMPTY, FROZEN, PINNED, FRESH -> state() == state;
                };
    }

    /** Returns the state by which it is ranked among other tables. */
    State urgency() {
        return hasState()
                ? Collections.min(List.of(state(), rejected() > 0 ? State.REJECTS : State.FRESH))
                : State.FRESH;
    }

    public boolean isHourly() {
        return !slices.isEmpty() && slices.lastKey().grain() == Grain.HOUR;
    }

    public boolean isView() {
        return status.kind().equals("view");
    }

    public String label() {
        State state = state();
        return state == State.EMPTY && !exists() ? (isSource ? "never delivered" : "never built") : state.label();
    }

    /** Counts its slices in a state. What concerns a sliced table as a whole is not one of them. */
    public long count(State state) {
        return slices.entrySet().stream()
                .filter(slice -> slice.getValue() == state && !(slice.getKey().isWhole() && slices.size() > 1))
                .count();
    }

    /** Returns how many of its rows are in quarantine. */
    public long rejected() {
        return status.rejected().values().stream().mapToLong(Long::longValue).sum();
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
