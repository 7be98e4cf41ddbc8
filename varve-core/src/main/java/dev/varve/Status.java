package dev.varve;

import dev.varve.inspect.TableStatus;
import dev.varve.time.Slice;
import java.util.List;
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
            boolean overdue) {}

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
                        table.overdue()))
                .toList();
        return new Status(tables.stream().allMatch(table -> table.failed.isEmpty() && !table.overdue), tables);
    }
}
