package dev.varve.run;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.ingest.Ingested;
import dev.varve.model.Blueprint;
import dev.varve.plan.ModelPlan;
import dev.varve.project.Expectation;
import dev.varve.value.InputStamp;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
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
public final class Journal {
    public enum Outcome {
        LOADED,
        BUILT,
        DROPPED,
        FAILED,
        BLOCKED
    }

    /**
     * @param text the reason, or the error
     * @param counts nothing in a forecast
     */
    public record Entry(Outcome outcome, TableName table, Slice slice, String text, Optional<Counts> counts) {}

    public record Counts(long rows, long rejected) {}

    /** How many rows of a slice did not meet an expectation. */
    public record Tally(TableName table, Slice slice, Expectation expectation, long rows) {}

    private record Key(TableName table, Slice slice, Outcome outcome) {}

    private record Remark(TableName table, String text) {}

    private final List<TableName> order = new ArrayList<>();
    private final Map<Key, Entry> entries = new HashMap<>();
    private final List<Tally> tallies = new ArrayList<>();
    private final Set<String> warnings = new TreeSet<>();
    private final Map<Remark, SortedSet<String>> notices = new HashMap<>();
    private final Map<TableName, NavigableMap<Slice, Slice>> fallbacks = new TreeMap<>();

    synchronized void orderBy(Collection<TableName> tables) {
        order.addAll(tables);
    }

    synchronized void add(Outcome outcome, TableName table, Slice slice, String text) {
        add(new Entry(outcome, table, slice, text, Optional.empty()));
    }

    /** An scd2's slices, or a feed's batches, are reported as one, for which the first failure speaks. */
    synchronized void add(Entry entry) {
        entries.merge(
                new Key(entry.table, entry.slice, entry.outcome),
                entry,
                (first, later) -> entry.outcome == Outcome.BUILT || entry.outcome == Outcome.LOADED ? later : first);
    }

    synchronized void tally(TableName table, Slice slice, Map<Expectation, Long> unmet) {
        unmet.forEach((expectation, rows) -> tallies.add(new Tally(table, slice, expectation, rows)));
    }

    public synchronized void warn(String warning) {
        warnings.add(warning);
    }

    synchronized void notice(TableName table, Ingested.Notice notice) {
        notices.computeIfAbsent(new Remark(table, notice.text()), key -> new TreeSet<>())
                .add(notice.file());
    }

    /** Notes where a slice reads a full delivery from before its own date. */
    synchronized void fallbacks(Blueprint blueprint, ModelPlan.Build build) {
        for (InputStamp stamp : build.origin().inputs()) {
            blueprint
                    .input(stamp.table())
                    .fallback(stamp, build.slice(), blueprint.zone())
                    .ifPresent(newest -> fallbacks
                            .computeIfAbsent(stamp.table(), key -> new TreeMap<>())
                            .put(newest.grain().at(build.slice().start(blueprint.zone()), blueprint.zone()), newest));
        }
    }

    /** In the project's order, and then by slice. */
    public synchronized List<Entry> entries(Outcome outcome) {
        return entries.values().stream()
                .filter(entry -> entry.outcome == outcome)
                .sorted(Comparator.comparing((Entry entry) -> order.indexOf(entry.table))
                        .thenComparing(Entry::slice))
                .toList();
    }

    public synchronized List<Tally> tallies() {
        return tallies.stream()
                .sorted(Comparator.comparing((Tally tally) -> order.indexOf(tally.table))
                        .thenComparing(Tally::slice))
                .toList();
    }

    /** What is said of many files or slices is said once. */
    public synchronized List<String> warnings() {
        List<String> all = new ArrayList<>(notices.entrySet().stream()
                .map(notice -> {
                    SortedSet<String> files = notice.getValue();
                    return "%s: %s%s %s"
                            .formatted(
                                    notice.getKey().table,
                                    files.first(),
                                    files.size() == 1
                                            ? ""
                                            : " (and " + Words.count(files.size() - 1L, "more file") + ")",
                                    notice.getKey().text);
                })
                .sorted()
                .toList());
        tallies().stream()
                .filter(tally -> tally.rows > 0 && tally.expectation.action() == Expectation.Action.WARN)
                .collect(groupingBy(
                        tally -> new Remark(tally.table, tally.expectation.name()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .forEach((remark, slices) -> all.add("%s%s: the expectation %s fails for %s."
                        .formatted(
                                remark.table,
                                slices.get(0).slice.isWhole()
                                        ? ""
                                        : " "
                                                + Slice.fold(slices.stream()
                                                        .map(Tally::slice)
                                                        .toList()),
                                Words.quote(remark.text),
                                Words.count(
                                        slices.stream().mapToLong(Tally::rows).sum(), "row"))));
        fallbacks.forEach((table, used) -> all.add("%s has no delivery for %s, so an earlier one is used (%s)."
                .formatted(table, Slice.fold(used.keySet()), Slice.fold(used.values()))));
        all.addAll(warnings);
        return all;
    }
}
