package dev.varve.server;

import dev.varve.error.Failure;
import dev.varve.spi.ServerRecords;
import dev.varve.time.TimeSpan;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Starts each job when it is due. When a job's run has ended, the lake records the time up to which it has been handled. So one run follows
 * any downtime, or a crash in the middle.
 */
public final class Scheduler implements AutoCloseable {

    private final LiveProject project;
    private final RunQueue runs;
    private final Consumer<String> log;
    private final ScheduledExecutorService ticker = Executors.newSingleThreadScheduledExecutor();
    private final Map<String, Attempt> active = new ConcurrentHashMap<>();
    private final Map<String, Instant> seenTo = new ConcurrentHashMap<>();
    private boolean recalled;
    private String trouble = "";

    /** @param retryAt once it has failed, when to try again */
    private record Attempt(Instant began, int number, CompletableFuture<RunRecord> end, Optional<Instant> retryAt) {}

    Scheduler(LiveProject project, RunQueue runs, Consumer<String> log) {
        this.project = project;
        this.runs = runs;
        this.log = log;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void start() {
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

    /** Returns when the job runs next, or empty while it is running. */
    public Optional<Instant> next(CronJob job) {
        Attempt attempt = active.get(job.name());
        return attempt != null ? attempt.retryAt : job.after(seenTo.getOrDefault(job.name(), project.now()));
    }

    synchronized void tick(Instant now) {
        ServerRecords records = project.records();
        if (!recalled) {
            seenTo.putAll(records.jobsSeenTo());
            recalled = true;
        }
        Map<String, Instant> before = Map.copyOf(seenTo);
        List<CronJob> jobs = project.current().jobs();
        Stream.of(seenTo, active)
                .forEach(map ->
                        map.keySet().retainAll(jobs.stream().map(CronJob::name).toList()));
        for (CronJob job : jobs) {
            Attempt attempt = active.get(job.name());
            if (attempt != null) {
                follow(job, attempt, now);
            } else if (job.after(seenTo.computeIfAbsent(job.name(), name -> now))
                    .filter(due -> !due.isAfter(now))
                    .isPresent()) {
                begin(job, now, 0);
            }
        }
        if (!seenTo.equals(before)) {
            records.writeJobsSeenTo(seenTo);
        }
    }

    private void begin(CronJob job, Instant now, int number) {
        active.put(
                job.name(),
                new Attempt(
                        now,
                        number,
                        runs.submit(RunBody.selecting(job.settings().select()), Optional.of(job.name()))
                                .end(),
                        Optional.empty()));
    }

    private void follow(CronJob job, Attempt attempt, Instant now) {
        if (!attempt.end.isDone()) {
            return;
        }
        RunRecord run = attempt.end.join();
        boolean failed = run.state() == RunRecord.State.FAILED;
        if (!failed || attempt.number >= job.settings().retries()) {
            active.remove(job.name());
            seenTo.put(job.name(), attempt.began);
            URI address = job.settings().onFailure();
            if (failed && address != null) {
                Webhook.send(address, job.name(), run, log);
            }
        } else if (attempt.retryAt.isEmpty()) {
            active.put(
                    job.name(),
                    new Attempt(
                            attempt.began,
                            attempt.number,
                            attempt.end,
                            Optional.of(
                                    TimeSpan.parse(job.settings().retryAfter()).after(now, job.zone()))));
        } else if (!attempt.retryAt.get().isAfter(now)) {
            begin(job, now, attempt.number + 1);
        }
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
