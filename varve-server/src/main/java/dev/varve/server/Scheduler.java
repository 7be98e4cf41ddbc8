package dev.varve.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.varve.storage.Storage;
import dev.varve.value.Failure;
import dev.varve.value.Json;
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
 * Starts each job when it is due. The lake keeps the time up to which a job has been seen to, written when its run has ended. So
 * downtime of any length, or a crash in the middle, is followed by one run.
 */
public final class Scheduler implements AutoCloseable {
    private static final String NOTE = "_varve/jobs.json";

    private final LiveProject project;
    private final RunQueue runs;
    private final Consumer<String> log;
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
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
        clock.scheduleWithFixedDelay(
                () -> {
                    try {
                        tick(Instant.now());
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

    /** Nothing while it is at work. */
    public Optional<Instant> next(Job job) {
        Attempt attempt = active.get(job.name());
        return attempt != null ? attempt.retryAt : job.after(seenTo.getOrDefault(job.name(), Instant.now()));
    }

    synchronized void tick(Instant now) {
        Storage lake = project.workspace().storage();
        if (!recalled) {
            lake.read(NOTE)
                    .ifPresent(note -> Json.texts(Json.parse(new String(note, UTF_8)))
                            .forEach((job, time) -> seenTo.put(job, Instant.parse(time))));
            recalled = true;
        }
        Map<String, Instant> before = Map.copyOf(seenTo);
        List<Job> jobs = project.current().jobs();
        Stream.of(seenTo, active)
                .forEach(map ->
                        map.keySet().retainAll(jobs.stream().map(Job::name).toList()));
        for (Job job : jobs) {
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
            lake.put(
                    NOTE,
                    Json.object(seenTo.entrySet().stream()
                                    .collect(toMap(
                                            Map.Entry::getKey,
                                            job -> job.getValue().toString())))
                            .toString()
                            .getBytes(UTF_8));
        }
    }

    private void begin(Job job, Instant now, int number) {
        active.put(
                job.name(),
                new Attempt(
                        now,
                        number,
                        runs.submit(RunBody.selecting(job.settings().select()), Optional.of(job.name()))
                                .end(),
                        Optional.empty()));
    }

    private void follow(Job job, Attempt attempt, Instant now) {
        if (!attempt.end.isDone()) {
            return;
        }
        RunRecord run = attempt.end.join();
        boolean failed = run.state() == RunRecord.State.FAILED;
        if (!failed || attempt.number >= job.settings().retries()) {
            active.remove(job.name());
            seenTo.put(job.name(), attempt.began);
            job.settings()
                    .onFailure()
                    .filter(address -> failed)
                    .ifPresent(address -> Webhook.send(address, job.name(), run, log));
        } else if (attempt.retryAt.isEmpty()) {
            active.put(
                    job.name(),
                    new Attempt(
                            attempt.began,
                            attempt.number,
                            attempt.end,
                            Optional.of(job.settings().retryAfter().after(now, job.zone()))));
        } else if (!attempt.retryAt.get().isAfter(now)) {
            begin(job, now, attempt.number + 1);
        }
    }

    @Override
    public void close() {
        clock.shutdown();
        try {
            clock.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
