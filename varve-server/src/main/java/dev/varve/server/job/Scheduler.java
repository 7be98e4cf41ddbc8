package dev.varve.server.job;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.server.LiveProject;
import dev.varve.server.run.RunBody;
import dev.varve.server.run.RunOutcome;
import dev.varve.server.run.RunQueue;
import dev.varve.server.run.RunRecord;
import dev.varve.shared.error.Failure;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.TimeSpan;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Starts each job when it is due, tries it again, and raises its alerts. The lake keeps how each stands, so a restart changes none of this. */
public final class Scheduler implements AutoCloseable {
    private final LiveProject project;
    private final RunQueue runs;
    private final Alerts alerts;
    private final Consumer<String> log;
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    private final Map<String, JobState> states = new ConcurrentHashMap<>();
    private Optional<Map<String, JobState>> saved = Optional.empty();
    private String trouble = "";

    /**
     * A job as the page shows it.
     *
     * @param attempt which try its last run was
     * @param next when it runs next; empty while it is running
     */
    public record Standing(
            CronJob job, Optional<RunRecord> lastRun, int attempt, Optional<Instant> next, boolean nextIsRetry) {}

    public Scheduler(LiveProject project, RunQueue runs, Alerts alerts, Consumer<String> log) {
        this.project = project;
        this.runs = runs;
        this.alerts = alerts;
        this.log = log;
    }

    /** Starts the clock. A server of an environment has no jobs, and leaves production's records of them alone. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void start() {
        if (project.varve().environment().isPresent()) {
            return;
        }
        ticker.scheduleWithFixedDelay(
                () -> {
                    try {
                        tick(project.now());
                        trouble = "";
                    } catch (RuntimeException e) {
                        if (!trouble.equals(Failure.messageOf(e))) {
                            trouble = Failure.messageOf(e);
                            log.accept("Jobs are waiting. " + trouble);
                        }
                    }
                },
                0,
                1,
                TimeUnit.SECONDS);
    }

    public List<Standing> jobs() {
        return project.current().jobs().stream()
                .map(job -> {
                    JobState state = state(job, project.now());
                    Optional<Instant> retry = retry(job, state);
                    return new Standing(
                            job,
                            state.run().flatMap(runs::find),
                            state.attempt(),
                            state.open() ? Optional.empty() : retry.or(() -> job.after(state.seenTo())),
                            retry.isPresent());
                })
                .toList();
    }

    /** Returns when a failed run is tried again, unless the job's next time comes first. */
    private static Optional<Instant> retry(CronJob job, JobState state) {
        return state.retryAt()
                .filter(time -> job.after(state.seenTo())
                        .filter(next -> next.isBefore(time))
                        .isEmpty());
    }

    private JobState state(CronJob job, Instant now) {
        return states.getOrDefault(job.name(), JobState.fresh(job, now)).following(job, now);
    }

    /** Does what is due at this time. */
    public synchronized void tick(Instant now) {
        if (saved.isEmpty()) {
            project.records()
                    .schedule()
                    .properties()
                    .forEach(job -> states.put(job.getKey(), JobState.of(job.getValue())));
            saved = Optional.of(Map.copyOf(states));
        }

        List<CronJob> jobs = project.current().jobs();
        states.keySet().retainAll(jobs.stream().map(CronJob::name).toList());
        try {
            jobs.forEach(job -> states.put(job.name(), advance(job, state(job, now), now)));
        } finally {
            save();
        }
        alerts.deliver(now);
    }

    private void save() {
        if (!saved.equals(Optional.of(states))) {
            ObjectNode json = Json.object();
            states.forEach((job, state) -> json.set(job, state.json()));
            project.records().writeSchedule(json);
            saved = Optional.of(Map.copyOf(states));
        }
    }

    private JobState advance(CronJob job, JobState state, Instant now) {
        if (state.open()) {
            Optional<RunRecord> run = state.run().flatMap(runs::find).filter(found -> !found.isCutOff());
            // A try that the server's end cut off is made again, and counts once.
            return run.map(found -> found.isOver() ? conclude(job, state, found, now) : state)
                    .orElseGet(() -> begin(job, state, state.attempt(), now));
        }
        Optional<Instant> retry = retry(job, state);
        boolean due = retry.or(() -> job.after(state.seenTo()))
                .filter(time -> !time.isAfter(now))
                .isPresent();
        // A run that takes the place of a retry counts as that try, or a job that keeps failing would never be at its
        // last.
        return due ? begin(job, state, state.retryAt().isPresent() ? state.attempt() + 1 : 1, now) : state;
    }

    private JobState begin(CronJob job, JobState state, int attempt, Instant now) {
        RunQueue.OpenRun run = runs.submit(
                RunBody.selecting(job.settings().select())
                        .publishing(job.settings().publish()),
                Optional.of(job.name()),
                attempt);
        return state.started(run.record().id(), attempt, now);
    }

    private JobState conclude(CronJob job, JobState state, RunRecord run, Instant now) {
        boolean again = run.verdict() == RunOutcome.FAILED
                && state.attempt() <= job.settings().retries();
        alerts.raise(job, run, !again && run.verdict() != RunOutcome.CANCELLED, now);
        return state.ended(
                Optional.of(TimeSpan.parse(job.settings().retryAfter()).after(now, job.zone()))
                        .filter(time -> again));
    }

    @Override
    public void close() {
        ticker.shutdown();
        try {
            ticker.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
