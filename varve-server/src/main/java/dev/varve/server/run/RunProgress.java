package dev.varve.server.run;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.Progress;
import dev.varve.shared.text.Json;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How far a run has come, and whether it is to go on. Safe for use by several threads. */
final class RunProgress implements Progress {
    /** How long the slices that are under way may take to finish, once their run has been cancelled. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    private static final int MOST_NAMED = 3;

    private final Set<String> tablesLeft;
    private final int tables;
    private final BooleanSupplier serverStops;
    private final Map<String, Integer> planned = new LinkedHashMap<>();
    private final Map<String, Integer> done = new HashMap<>();
    private double share;

    private final String purpose;

    /** What each of its threads waits for. */
    private final Map<Thread, String> waits = new LinkedHashMap<>();

    private String behind = "";
    private OptionalLong cancelledAt = OptionalLong.empty();

    RunProgress(String purpose, List<String> tables, BooleanSupplier serverStops) {
        this.purpose = purpose;
        this.tablesLeft = new HashSet<>(tables);
        this.tables = tables.size();
        this.serverStops = serverStops;
    }

    /** A table's slices are only known when its inputs are done, so the share counts each table alike. It never falls. */
    synchronized JsonNode json() {
        double underWay = tablesLeft.stream()
                .mapToDouble(table ->
                        Math.min(1, done.getOrDefault(table, 0) / Math.max(1.0, planned.getOrDefault(table, 0))))
                .sum();
        share = Math.max(share, (tables - tablesLeft.size() + underWay) / Math.max(1, tables));
        return Json.object()
                .put("done", done.values().stream().mapToInt(Integer::intValue).sum())
                .put(
                        "planned",
                        planned.values().stream().mapToInt(Integer::intValue).sum())
                .put("tables_done", tables - tablesLeft.size())
                .put("tables", tables)
                .put("share", share)
                .put(
                        "doing",
                        isCancelled()
                                ? "cancelling"
                                : doing().isEmpty() && waitsForLock() ? "waiting for another writer" : doing())
                .put("waiting", (behind + " " + String.join(" ", waits.values())).strip());
    }

    /** Names the tables that have slices left, the earliest begun first. */
    private String doing() {
        return planned.keySet().stream()
                .filter(table ->
                        tablesLeft.contains(table) && done.getOrDefault(table, 0) < planned.getOrDefault(table, 0))
                .limit(MOST_NAMED)
                .collect(joining(", "));
    }

    synchronized void cancel() {
        cancelledAt = OptionalLong.of(cancelledAt.orElseGet(System::nanoTime));
    }

    synchronized boolean isCancelled() {
        return cancelledAt.isPresent();
    }

    synchronized boolean waitsForLock() {
        return !waits.isEmpty();
    }

    synchronized boolean hasOnlyWaited() {
        return waitsForLock() && planned.values().stream().allMatch(slices -> slices == 0);
    }

    synchronized void queueBehind(String why) {
        behind = why;
    }

    synchronized void begin() {
        behind = "";
    }

    @Override
    public String purpose() {
        return purpose;
    }

    @Override
    public synchronized void waiting(String why) {
        waits.put(Thread.currentThread(), why);
    }

    @Override
    public synchronized void resumed() {
        waits.remove(Thread.currentThread());
    }

    @Override
    public synchronized void planned(String table, int slices) {

        planned.merge(table, slices, Integer::sum);
    }

    @Override
    public synchronized void finished(String table, @Nullable String slice) {
        done.merge(table, 1, Integer::sum);
    }

    @Override
    public synchronized void finishedTable(String table) {

        tablesLeft.remove(table);
    }

    @Override
    public boolean wantsToStop() {
        return serverStops.getAsBoolean() || isCancelled();
    }

    @Override
    public synchronized boolean wantsToAbort() {
        return cancelledAt.stream().anyMatch(then -> System.nanoTime() - then > GRACE.toNanos());
    }
}
