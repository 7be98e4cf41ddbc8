package dev.varve;

import dev.varve.run.Journal;
import dev.varve.value.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a run did, or what a plan says it would do. A slice is null for a table without slices, and counts are null in a plan. */
public record RunReport(
        List<Loaded> loaded,
        List<Built> built,
        List<Dropped> dropped,
        List<Failed> failed,
        List<Blocked> blocked,
        List<Checked> expectations,
        List<String> warnings) {
    /** @param rejected the rows that were quarantined */
    public record Loaded(
            String table,
            @Nullable String slice,
            @Nullable Long rows,
            @Nullable Long rejected,
            String reason) {}

    public record Built(
            String table,
            @Nullable String slice,
            @Nullable Long rows,
            @Nullable Long rejected,
            String reason) {}

    public record Dropped(String table, @Nullable String slice, String reason) {}

    public record Failed(String table, @Nullable String slice, String message) {}

    public record Blocked(String table, @Nullable String slice, String reason) {}

    /** @param unmet the rows that did not pass, to which {@code action} was done */
    public record Checked(String table, @Nullable String slice, String name, String action, long unmet) {}

    /** Whether nothing failed. Slices that only wait for a delivery do not count. */
    public boolean succeeded() {
        return failed.isEmpty();
    }

    /** Whether there was nothing to do. */
    public boolean isIdle() {
        return loaded.isEmpty() && built.isEmpty() && dropped.isEmpty() && failed.isEmpty();
    }

    static RunReport of(Journal journal) {
        return new RunReport(
                counted(journal, Journal.Outcome.LOADED, Loaded::new),
                counted(journal, Journal.Outcome.BUILT, Built::new),
                told(journal, Journal.Outcome.DROPPED, Dropped::new),
                told(journal, Journal.Outcome.FAILED, Failed::new),
                told(journal, Journal.Outcome.BLOCKED, Blocked::new),
                journal.tallies().stream()
                        .map(tally -> new Checked(
                                tally.table().toString(),
                                tally.slice().label(),
                                tally.expectation().name(),
                                Words.of(tally.expectation().action()),
                                tally.rows()))
                        .toList(),
                journal.warnings());
    }

    private interface Counted<T> {
        T of(String table, @Nullable String slice, @Nullable Long rows, @Nullable Long rejected, String reason);
    }

    private interface Told<T> {
        T of(String table, @Nullable String slice, String text);
    }

    private static <T> List<T> counted(Journal journal, Journal.Outcome outcome, Counted<T> line) {
        return journal.entries(outcome).stream()
                .map(entry -> line.of(
                        entry.table().toString(),
                        entry.slice().label(),
                        entry.counts().map(Journal.Counts::rows).orElse(null),
                        entry.counts().map(Journal.Counts::rejected).orElse(null),
                        entry.text()))
                .toList();
    }

    private static <T> List<T> told(Journal journal, Journal.Outcome outcome, Told<T> line) {
        return journal.entries(outcome).stream()
                .map(entry -> line.of(entry.table().toString(), entry.slice().label(), entry.text()))
                .toList();
    }
}
