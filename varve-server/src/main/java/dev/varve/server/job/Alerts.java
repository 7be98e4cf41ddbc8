package dev.varve.server.job;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.InvalidRequestException;
import dev.varve.ProjectInfo;
import dev.varve.Restatement;
import dev.varve.Slices;
import dev.varve.VarveException;
import dev.varve.server.LiveProject;
import dev.varve.server.run.RunOutcome;
import dev.varve.server.run.RunQueue;
import dev.varve.server.run.RunRecord;
import dev.varve.server.run.TableOutcome;
import dev.varve.shared.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Raises the jobs' alerts, and keeps each in the lake until its address has taken it. So an alert arrives at least once. Safe for use by
 * several threads.
 */
public final class Alerts {
    private static final int KEPT = 100;
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

    private final LiveProject project;
    private final RunQueue runs;
    private final Supplier<String> base;
    private final Consumer<String> log;
    private final Map<String, Alert> waiting = new TreeMap<>();
    private final Map<String, CompletableFuture<Optional<String>>> calls = new HashMap<>();
    private final Map<String, Instant> nextCalls = new HashMap<>();
    private Optional<Map<String, Alert>> saved = Optional.empty();

    /** @param base gives this server's address */
    public Alerts(LiveProject project, RunQueue runs, Supplier<String> base, Consumer<String> log) {
        this.project = project;
        this.runs = runs;
        this.base = base;
        this.log = log;
    }

    /**
     * Raises an alert if the job asks for one about this run.
     *
     * @param isLast whether the job's result is this run's. Of an earlier try only what it has rejected or restated is told, since no later one has them again
     */
    void raise(CronJob job, RunRecord run, boolean isLast, Instant now) {
        List<String> wanted =
                job.settings().onFailure() == null ? List.of() : job.settings().alertOn();
        Map<String, String> overdue = isLast && wanted.contains("overdue") ? overdue(job) : Map.of();
        Map<String, String> restated = wanted.contains("restated") ? restated(run) : Map.of();
        List<String> kinds = wanted.stream()
                .distinct()
                .filter(kind -> switch (kind) {
                    case "failed" -> isLast && run.verdict() == RunOutcome.FAILED;
                    case "blocked" -> isLast && !run.tables("blocked").isEmpty();
                    case "overdue" -> !overdue.isEmpty();
                    case "restated" -> !restated.isEmpty();
                    default -> !run.rejected().isEmpty() || !run.unmet("drop").isEmpty();
                })
                .toList();
        if (!kinds.isEmpty()) {
            add(new Alert(run.id(), job.name(), now, kinds, overdue, restated, 0, ""));
        }
    }

    /** Returns by table the slices to which a run has given other values, after a tag has named them or a copy has been published. */
    private Map<String, String> restated(RunRecord run) {
        List<String> written = Stream.of("loaded", "built", "dropped")
                .flatMap(outcome -> run.tables(outcome).stream())
                .map(TableOutcome::table)
                .distinct()
                .toList();
        if (written.isEmpty()) {
            return Map.of();
        }
        Map<String, List<String>> slices = new TreeMap<>();
        try {
            project.varve().restated(run.startedAt().orElse(run.queuedAt()).toString(), written).slices().stream()
                    .filter(Restatement.RestatedSlice::reported)
                    .forEach(slice -> slices.computeIfAbsent(slice.table(), any -> new ArrayList<>())
                            .addAll(Stream.ofNullable(slice.slice()).toList()));
        } catch (InvalidRequestException e) {
            // The run has made the lake.
            return Map.of();
        } catch (VarveException e) {
            log.accept("It is not known what the run %s has restated. %s".formatted(run.id(), e.getMessage()));
        }
        Map<String, String> spans = new TreeMap<>();
        slices.forEach((table, own) -> spans.put(table, Slices.fold(own)));
        return spans;
    }

    /** Returns the overdue sources that the job loads or reads, however far upstream. */
    private Map<String, String> overdue(CronJob job) {
        ProjectInfo current = project.current().project();
        Set<String> own =
                Set.copyOf(current.select(current.select(job.settings().select()).stream()
                        .map(table -> "+" + table)
                        .toList()));
        Map<String, String> overdue = new TreeMap<>();
        try {
            project.varve().status().tables().stream()
                    .filter(table -> (table.overdue() || table.lacksDeliveries()) && own.contains(table.table()))
                    .forEach(table -> overdue.put(
                            table.table(),
                            requireNonNullElse(table.newestDelivery(), "")
                                    + (table.lacksDeliveries()
                                            ? ", and it is missing " + Slices.fold(table.missing())
                                            : "")));
        } catch (VarveException e) {
            log.accept("It is not known which sources of %s are overdue. %s".formatted(job.name(), e.getMessage()));
        }
        return overdue;
    }

    private synchronized void add(Alert alert) {
        recall();
        waiting.putIfAbsent(alert.run(), alert);
        waiting.keySet().stream()
                .sorted(Comparator.reverseOrder())
                .skip(KEPT)
                .toList()
                .forEach(waiting::remove);
        save();
    }

    /** Notes how the calls so far have ended, and starts those that are due. It waits for none. */
    synchronized void deliver(Instant now) {
        recall();
        Stream.of(calls, nextCalls).forEach(byRun -> byRun.keySet().retainAll(waiting.keySet()));
        for (Alert alert : List.copyOf(waiting.values())) {
            CompletableFuture<Optional<String>> call = calls.get(alert.run());
            if (call != null && call.isDone()) {
                calls.remove(alert.run());
                call.join()
                        .ifPresentOrElse(trouble -> postpone(alert, trouble, now), () -> waiting.remove(alert.run()));
            } else if (call == null && isDue(alert, now)) {
                calls.put(alert.run(), call(alert));
            }
        }
        save();
    }

    /** After a restart, each is tried once more at once, however old it is. */
    private boolean isDue(Alert alert, Instant now) {
        Instant next = nextCalls.get(alert.run());
        return next == null || (!alert.isGivenUp(now) && !next.isAfter(now));
    }

    /** The address is looked up for each call, so that mending it in the project is enough. */
    private CompletableFuture<Optional<String>> call(Alert alert) {
        return project.current().jobs().stream()
                .map(CronJob::settings)
                .filter(job -> job.name().equals(alert.job()) && job.onFailure() != null)
                .findFirst()
                .map(job -> Webhook.send(
                        requireNonNull(job.onFailure()),
                        new AlertMessage(
                                        alert,
                                        runs.find(alert.run()),
                                        base.get() + "/runs/" + alert.run(),
                                        project.current().project()::owner)
                                .body(job.alertFormat())))
                .orElseGet(
                        () -> CompletableFuture.completedFuture(Optional.of("the job has no such address any more")));
    }

    private void postpone(Alert alert, String trouble, Instant now) {
        if (!trouble.equals(alert.trouble())) {
            log.accept("The on_failure address of %s was not told: %s.".formatted(alert.job(), trouble));
        }
        waiting.put(alert.run(), alert.refused(trouble));
        Duration pause = FIRST_PAUSE.multipliedBy(1L << Math.min(alert.tries(), Short.SIZE));
        nextCalls.put(alert.run(), now.plus(Collections.min(List.of(pause, LONGEST_PAUSE))));
    }

    /** Returns the alerts for which a call has failed, newest first. */
    public synchronized List<Alert> undelivered() {
        return waiting.values().stream()
                .filter(alert -> alert.tries() > 0)
                .sorted(Comparator.comparing(Alert::run).reversed())
                .toList();
    }

    /** Gives up on the alerts of these runs, which someone has seen on the page. */
    public synchronized void dismiss(List<String> ofRuns) {
        if (waiting.keySet().removeAll(ofRuns)) {
            save();
        }
    }

    private void recall() {
        if (saved.isEmpty()) {
            Json.list(project.records().alerts(), Alert::of).forEach(alert -> waiting.put(alert.run(), alert));
            saved = Optional.of(Map.copyOf(waiting));
        }
    }

    private void save() {
        if (!saved.equals(Optional.of(waiting))) {
            project.records()
                    .writeAlerts(Json.array()
                            .addAll(waiting.values().stream().map(Alert::json).toList()));
            saved = Optional.of(Map.copyOf(waiting));
        }
    }
}
