package dev.varve.pipeline.execution;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.pipeline.ingest.IngestResult;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.project.Expectation;
import dev.varve.project.model.Input;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** What a run did, or would do. Safe for use by several threads. */
public final class RunLog {
    public enum Outcome {
        LOADED,
        BUILT,
        DROPPED,
        FAILED,
        BLOCKED
    }

    /**
     * @param text the reason, or the error
     * @param counts nothing in a dry run
     */
    public record Entry(
            Outcome outcome, TableName table, Slice slice, String text, Optional<Counts> counts, Effect effect) {
        public Entry(Outcome outcome, TableName table, Slice slice, String text, Optional<Counts> counts) {
            this(outcome, table, slice, text, counts, Effect.CHANGED);
        }
    }

    public enum Effect {
        CHANGED,
        /** It came out with the rows that it had. */
        UNCHANGED,
        /** It was taken from an environment, and not computed. */
        ADOPTED,
        /** A dry run's step, which falls away if the values that it uses come out the same. */
        MAY_BE_SPARED
    }

    public record Counts(long rows, long rejected) {}

    /** How many rows of a slice did not meet an expectation. One about the slice as a whole counts as one row. */
    public record UnmetRows(TableName table, Slice slice, Expectation expectation, long rows) {}

    private record Key(TableName table, Slice slice, Outcome outcome) {}

    private record TableWarning(TableName table, String text) {}

    private final List<TableName> order = new ArrayList<>();
    private final Map<Key, Entry> entries = new HashMap<>();
    private final List<UnmetRows> unmetRows = new ArrayList<>();
    private final Set<String> warnings = new TreeSet<>();
    private final Map<TableWarning, SortedSet<String>> notices = new HashMap<>();
    private final Map<TableName, NavigableMap<Slice, Slice>> fallbacks = new TreeMap<>();

    private final Map<TableName, Set<Slice>> written = new HashMap<>();
    private final Map<TableName, Set<Slice>> spared = new HashMap<>();

    public synchronized void orderBy(Collection<TableName> tables) {
        order.addAll(tables);
    }

    public synchronized void add(Outcome outcome, TableName table, Slice slice, String text) {
        add(new Entry(outcome, table, slice, text, Optional.empty()));
    }

    /** Adds an outcome. An scd2's slices and a feed's batches are reported as one entry, which keeps the last success and the first failure. */
    public synchronized void add(Entry entry) {
        if (entry.counts.isPresent()) {
            written.computeIfAbsent(entry.table, table -> new HashSet<>()).add(entry.slice);
        }
        entries.merge(
                new Key(entry.table, entry.slice, entry.outcome),
                entry,
                (first, later) -> (entry.outcome == Outcome.BUILT || entry.outcome == Outcome.LOADED)
                                && later.effect != Effect.UNCHANGED
                                && later.effect != Effect.MAY_BE_SPARED
                        ? later
                        : first);
    }

    /** Returns whether there is nothing at all to report. */
    public synchronized boolean isEmpty() {
        return entries.isEmpty()
                && unmetRows.isEmpty()
                && sparedCount() == 0
                && warnings().isEmpty();
    }

    /** The slices that have been loaded or built. */
    public synchronized Set<Slice> written(TableName table) {
        return Set.copyOf(written.getOrDefault(table, Set.of()));
    }

    public synchronized void spare(TableName table, Set<Slice> slices) {
        spared.computeIfAbsent(table, any -> new HashSet<>()).addAll(slices);
    }

    public synchronized Set<Slice> spared(TableName table) {
        return spared.getOrDefault(table, Set.of());
    }

    public synchronized long sparedCount() {
        return spared.values().stream().mapToLong(Set::size).sum();
    }

    public synchronized void addUnmet(TableName table, Slice slice, Map<Expectation, Long> unmet) {
        unmet.forEach((expectation, rows) -> unmetRows.add(new UnmetRows(table, slice, expectation, rows)));
    }

    /** Forgets the counts of a slice that is written a second time. */
    public synchronized void forgetUnmet(TableName table, Slice slice) {
        if (written.getOrDefault(table, Set.of()).contains(slice)) {
            unmetRows.removeIf(unmet -> unmet.table.equals(table) && unmet.slice.equals(slice));
        }
    }

    public synchronized void warn(String warning) {
        warnings.add(warning);
    }

    public synchronized void addFileWarning(TableName table, IngestResult.FileWarning warning) {
        notices.computeIfAbsent(new TableWarning(table, warning.text()), key -> new TreeSet<>())
                .add(warning.file());
    }

    /** Notes where a slice reads a full delivery from before its own date. */
    public synchronized void fallbacks(ResolvedModel resolved, ModelPlan.Build build) {
        for (InputStamp stamp : build.origin().inputs()) {
            Input input = resolved.input(stamp.table());
            input.fallback(stamp, build.slice(), resolved.zone())
                    .filter(newest -> input.loaded()
                            .filter(source -> source.cadence().expectsNewer(newest, build.slice(), resolved.zone()))
                            .isPresent())
                    .ifPresent(newest -> fallbacks
                            .computeIfAbsent(stamp.table(), key -> new TreeMap<>())
                            .put(newest.grain().at(build.slice().start(resolved.zone()), resolved.zone()), newest));
        }
    }

    /** Returns the entries of one outcome, in the project's order and then by slice. */
    public synchronized List<Entry> entries(Outcome outcome) {
        return entries.values().stream()
                .filter(entry -> entry.outcome == outcome)
                .sorted(Comparator.comparing((Entry entry) -> order.indexOf(entry.table))
                        .thenComparing(Entry::slice))
                .toList();
    }

    public synchronized List<UnmetRows> unmetRows() {
        return unmetRows.stream()
                .sorted(Comparator.comparing((UnmetRows unmet) -> order.indexOf(unmet.table))
                        .thenComparing(UnmetRows::slice))
                .toList();
    }

    /** Returns the warnings. One that applies to many files or slices is given once. */
    public synchronized List<String> warnings() {
        List<String> all = new ArrayList<>(notices.entrySet().stream()
                .map(warning -> {
                    SortedSet<String> files = warning.getValue();
                    return "%s: %s%s %s"
                            .formatted(
                                    warning.getKey().table,
                                    files.first(),
                                    files.size() == 1
                                            ? ""
                                            : " (and " + Words.count(files.size() - 1L, "more file") + ")",
                                    warning.getKey().text);
                })
                .sorted()
                .toList());
        unmetRows().stream()
                .filter(unmet -> unmet.rows > 0 && unmet.expectation.action() == Expectation.Action.WARN)
                .collect(groupingBy(
                        unmet -> new TableWarning(unmet.table, unmet.expectation.name()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .forEach((remark, slices) -> all.add("%s%s: the expectation %s fails%s."
                        .formatted(
                                remark.table,
                                slices.get(0).slice.isWhole()
                                        ? ""
                                        : " "
                                                + Slice.fold(slices.stream()
                                                        .map(UnmetRows::slice)
                                                        .toList()),
                                Words.quote(remark.text),
                                slices.get(0).expectation.isOfSlice()
                                        ? ""
                                        : " for "
                                                + Words.count(
                                                        slices.stream()
                                                                .mapToLong(UnmetRows::rows)
                                                                .sum(),
                                                        "row"))));
        fallbacks.forEach((table, used) -> all.add("%s has no delivery for %s, so an earlier one is used (%s)."
                .formatted(table, Slice.fold(used.keySet()), Slice.fold(used.values()))));
        all.addAll(warnings);
        return all;
    }
}
