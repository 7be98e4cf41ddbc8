package dev.varve;

import dev.varve.command.inspect.TableStatus;
import dev.varve.shared.time.Slice;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The status of every table in a project. */
public record Status(boolean healthy, List<Table> tables) {
    static Status of(List<TableStatus> statuses) {
        List<Table> tables = statuses.stream().map(Table::new).toList();
        return new Status(
                tables.stream()
                        .allMatch(table -> table.failed().isEmpty() && !table.overdue() && !table.lacksDeliveries()),
                tables);
    }

    /** The status of one table. In the lists of slices, {@code all} stands for a table without any. */
    public static final class Table {
        private final TableStatus status;

        private final Map<String, String> reasons;
        private final Map<String, Long> rejected;

        private Table(TableStatus status) {
            Map<Slice, String> reasons = new TreeMap<>(status.slices(TableStatus.State.BLOCKED));
            reasons.putAll(status.slices(TableStatus.State.STALE));
            reasons.putAll(status.slices(TableStatus.State.PENDING));
            this.status = status;
            this.reasons = byText(reasons);
            this.rejected = byText(status.contents().rejected());
        }

        public String table() {
            return status.table().toString();
        }

        /** A source's delivery, a model's kind, or {@code rejects}, {@code free} or {@code orphan}. */
        public String kind() {
            return status.kind();
        }

        public List<String> slices() {
            return texts(status.contents().slices());
        }

        public long rows() {
            return status.contents().rows();
        }

        public @Nullable String newestDelivery() {
            return status.freshness().newestDelivery().map(Slice::toString).orElse(null);
        }

        /** What a run would load, build or drop. */
        public List<String> stale() {
            return in(TableStatus.State.STALE);
        }

        public List<RunReport.Failed> failed() {
            return status.slices(TableStatus.State.FAILED).entrySet().stream()
                    .map(failure ->
                            new RunReport.Failed(table(), failure.getKey().label(), failure.getValue()))
                    .toList();
        }

        public List<String> blocked() {
            return in(TableStatus.State.BLOCKED);
        }

        public List<String> pinned() {
            return in(TableStatus.State.PINNED);
        }

        /** What is stale, but held by {@code freeze_after}. */
        public List<String> frozen() {
            return in(TableStatus.State.FROZEN);
        }

        public List<String> closed() {
            return in(TableStatus.State.CLOSED);
        }

        /** The closed slices that a reopen would have built, added or dropped. */
        public List<String> pending() {
            return in(TableStatus.State.PENDING);
        }

        /** The days, weeks or months between a source's first delivery and its newest in which one was due, and has not come. */
        public List<String> missing() {
            return in(TableStatus.State.MISSING);
        }

        /** Whether a delivery is missing that the source's {@code every} calls for. Without that setting, a gap is only a guess. */
        public boolean lacksDeliveries() {
            return status.freshness().scheduled() && !missing().isEmpty();
        }

        /** Whether a source's newest slice ended longer ago than its {@code fresh_within}. */
        public boolean overdue() {
            return status.freshness().overdue();
        }

        /** The latest; null if the table has not been written. */
        public @Nullable Long version() {
            return status.contents().version().orElse(null);
        }

        /** Why each stale, blocked or pending slice is so. */
        public Map<String, String> reasons() {
            return reasons;
        }

        /** The slices that were built from one that has fallen back, however far upstream. */
        public List<String> fallenBackUpstream() {
            return in(TableStatus.State.FALLEN_BACK_UPSTREAM);
        }

        /** The slices that read a delivery from before their date. */
        public List<String> fallenBack() {
            return in(TableStatus.State.FALLEN_BACK);
        }

        /** The quarantined rows of each slice that has any. */
        public Map<String, Long> rejected() {
            return rejected;
        }

        /** The slices whose files are gone, and that {@link RunRequest#keepStored} has left as earlier settings read them. */
        public List<String> keptStored() {
            return in(TableStatus.State.KEPT_STORED);
        }

        private List<String> in(TableStatus.State state) {
            return texts(status.slices(state).keySet());
        }

        private static List<String> texts(Collection<Slice> slices) {
            return slices.stream().map(Slice::toString).toList();
        }

        private static <T> Map<String, T> byText(Map<Slice, T> bySlice) {
            Map<String, T> texts = new LinkedHashMap<>();
            bySlice.forEach((slice, value) -> texts.put(slice.toString(), value));
            return Collections.unmodifiableMap(texts);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Table table && status.equals(table.status);
        }

        @Override
        public int hashCode() {
            return status.hashCode();
        }

        @Override
        public String toString() {
            return status.toString();
        }
    }
}
