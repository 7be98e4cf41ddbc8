package dev.varve;

import dev.varve.inspect.TableStatus;
import dev.varve.time.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The status of every table in a project. */
public record Status(boolean healthy, List<Table> tables) {
    /**
     * In the lists of slices, {@code all} stands for a table without any.
     *
     * @param kind a source's delivery, a model's kind, or {@code rejects}, {@code free} or {@code orphan}
     * @param stale what a run would load, build or drop
     * @param frozen what is stale, but held by {@code freeze_after}
     * @param overdue whether a source's newest slice ended longer ago than its {@code fresh_within}
     * @param version the latest; null if the table has not been written
     * @param reasons why each stale or blocked slice is so
     * @param fallenBack the slices that read a delivery from before their date
     * @param rejected the quarantined rows of each slice that has any
     * @param keptStored the slices whose files are gone, and that {@link RunRequest#keepStored} has left as earlier settings read them
     */
    public record Table(
            String table,
            String kind,
            List<String> slices,
            long rows,
            @Nullable String newestDelivery,
            List<String> stale,
            List<RunReport.Failed> failed,
            List<String> blocked,
            List<String> pinned,
            List<String> frozen,
            boolean overdue,
            @Nullable Long version,
            Map<String, String> reasons,
            List<String> fallenBack,
            Map<String, Long> rejected,
            List<String> keptStored) {}

    private static <T> Map<String, T> byText(Map<Slice, T> bySlice) {
        Map<String, T> texts = new LinkedHashMap<>();
        bySlice.forEach((slice, value) -> texts.put(slice.toString(), value));
        return texts;
    }

    static Status of(List<TableStatus> statuses) {
        Function<List<Slice>, List<String>> texts =
                slices -> slices.stream().map(Slice::toString).toList();
        List<Table> tables = statuses.stream()
                .map(table -> new Table(
                        table.table().toString(),
                        table.kind(),
                        texts.apply(table.slices()),
                        table.rows(),
                        table.newestDelivery().map(Slice::toString).orElse(null),
                        texts.apply(table.stale()),
                        table.failed().entrySet().stream()
                                .map(failure -> new RunReport.Failed(
                                        table.table().toString(),
                                        failure.getKey().label(),
                                        failure.getValue()))
                                .toList(),
                        texts.apply(table.blocked()),
                        texts.apply(table.pinned()),
                        texts.apply(table.frozen()),
                        table.overdue(),
                        table.version().orElse(null),
                        byText(table.reasons()),
                        texts.apply(table.fallenBack()),
                        byText(table.rejected()),
                        texts.apply(table.keptStored())))
                .toList();
        return new Status(tables.stream().allMatch(table -> table.failed.isEmpty() && !table.overdue), tables);
    }
}
