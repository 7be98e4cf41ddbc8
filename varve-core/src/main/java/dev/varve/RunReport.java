package dev.varve;

import dev.varve.pipeline.execution.RunLog;
import dev.varve.shared.text.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run did, or what a plan says it would do. A slice is null for a table without slices, and counts are null in a plan.
 *
 * @param spared how many slices were not rebuilt because no value that they use has changed, although their inputs were written again
 */
public record RunReport(
        List<Loaded> loaded,
        List<Built> built,
        List<Dropped> dropped,
        List<Failed> failed,
        List<Blocked> blocked,
        List<Checked> expectations,
        List<String> warnings,
        long spared) {

    /**
     * @param rejected the rows that were quarantined
     * @param adopted whether a promotion took it from its environment
     */
    public record Loaded(
            String table,
            @Nullable String slice,
            @Nullable Long rows,
            @Nullable Long rejected,
            String reason,
            boolean adopted) {}

    /**
     * @param unchanged whether it came out with the rows that it had
     * @param mayBeSpared in a plan, whether this step falls away if the values that it uses come out the same
     * @param adopted whether a promotion took it from its environment
     */
    public record Built(
            String table,
            @Nullable String slice,
            @Nullable Long rows,
            @Nullable Long rejected,
            String reason,
            boolean unchanged,
            boolean mayBeSpared,
            boolean adopted) {}

    public record Dropped(String table, @Nullable String slice, String reason) {}

    public record Failed(String table, @Nullable String slice, String message) {}

    public record Blocked(String table, @Nullable String slice, String reason) {}

    /**
     * @param unmet the rows that did not pass, to which {@code action} was done
     * @param ofSlice whether it is about the slice as a whole. {@code unmet} is then 1 or 0
     */
    public record Checked(
            String table, @Nullable String slice, String name, String action, long unmet, boolean ofSlice) {}

    /** Returns whether nothing failed. Slices that only wait for a delivery do not count. */
    public boolean succeeded() {
        return failed.isEmpty();
    }

    /** Returns whether there was nothing to do. */
    public boolean isIdle() {
        return loaded.isEmpty() && built.isEmpty() && dropped.isEmpty() && failed.isEmpty();
    }

    static RunReport of(RunLog runLog) {
        return new RunReport(
                counted(
                        runLog,
                        RunLog.Outcome.LOADED,
                        (table, slice, rows, rejected, entry) -> new Loaded(
                                table, slice, rows, rejected, entry.text(), entry.effect() == RunLog.Effect.ADOPTED)),
                counted(
                        runLog,
                        RunLog.Outcome.BUILT,
                        (table, slice, rows, rejected, entry) -> new Built(
                                table,
                                slice,
                                rows,
                                rejected,
                                entry.text(),
                                entry.effect() == RunLog.Effect.UNCHANGED,
                                entry.effect() == RunLog.Effect.MAY_BE_SPARED,
                                entry.effect() == RunLog.Effect.ADOPTED)),
                withText(runLog, RunLog.Outcome.DROPPED, Dropped::new),
                withText(runLog, RunLog.Outcome.FAILED, Failed::new),
                withText(runLog, RunLog.Outcome.BLOCKED, Blocked::new),
                runLog.unmetRows().stream()
                        .map(unmet -> new Checked(
                                unmet.table().toString(),
                                unmet.slice().label(),
                                unmet.expectation().name(),
                                Words.of(unmet.expectation().action()),
                                unmet.rows(),
                                unmet.expectation().isOfSlice()))
                        .toList(),
                runLog.warnings(),
                runLog.sparedCount());
    }

    private interface Counted<T> {
        T of(String table, @Nullable String slice, @Nullable Long rows, @Nullable Long rejected, RunLog.Entry entry);
    }

    private interface WithText<T> {
        T of(String table, @Nullable String slice, String text);
    }

    private static <T> List<T> counted(RunLog runLog, RunLog.Outcome outcome, Counted<T> line) {
        return runLog.entries(outcome).stream()
                .map(entry -> line.of(
                        entry.table().toString(),
                        entry.slice().label(),
                        entry.counts().map(RunLog.Counts::rows).orElse(null),
                        entry.counts().map(RunLog.Counts::rejected).orElse(null),
                        entry))
                .toList();
    }

    private static <T> List<T> withText(RunLog runLog, RunLog.Outcome outcome, WithText<T> line) {
        return runLog.entries(outcome).stream()
                .map(entry -> line.of(entry.table().toString(), entry.slice().label(), entry.text()))
                .toList();
    }
}
