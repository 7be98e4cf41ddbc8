package dev.varve.server.job;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.text.Json;
import dev.varve.shared.time.TimeSpan;
import java.time.Instant;
import java.util.Optional;

/**
 * How a job stands, as the lake keeps it. This is a stored format.
 *
 * @param schedule the cron line and time zone to which {@code seenTo} applies
 * @param seenTo the time up to which the job has been started whenever it was due
 * @param run the id of its latest run
 * @param attempt which try that run is, from 1
 * @param open whether that run's result has yet to be acted on
 * @param retryAt once that run has failed, when to try again
 */
public record JobState(
        String schedule, Instant seenTo, Optional<String> run, int attempt, boolean open, Optional<Instant> retryAt) {
    static JobState fresh(CronJob job, Instant now) {
        return new JobState(job.schedule(), now, Optional.empty(), 0, false, Optional.empty());
    }

    static JobState of(JsonNode json) {
        return new JobState(
                json.path("schedule").asText(),
                Instant.parse(json.path("seen_to").asText()),
                Optional.ofNullable(json.path("run").textValue()),
                json.path("try").asInt(),
                json.path("open").asBoolean(),
                Optional.ofNullable(json.path("retry_at").textValue()).map(Instant::parse));
    }

    JsonNode json() {
        return Json.object()
                .put("schedule", schedule)
                .put("seen_to", seenTo.toString())
                .put("run", run.orElse(null))
                .put("try", attempt)
                .put("open", open)
                .put("retry_at", retryAt.map(Instant::toString).orElse(null));
    }

    /** An edited schedule holds from now on, and has missed nothing. Fewer {@code retries} or a shorter {@code retry_after} apply to a try that waits. */
    JobState following(CronJob job, Instant now) {
        Instant latest = TimeSpan.parse(job.settings().retryAfter()).after(now, job.zone());
        return new JobState(
                job.schedule(),
                schedule.equals(job.schedule()) ? seenTo : now,
                run,
                attempt,
                open,
                retryAt.filter(any -> attempt <= job.settings().retries())
                        .map(time -> time.isAfter(latest) ? latest : time));
    }

    JobState started(String id, int number, Instant now) {
        return new JobState(schedule, now, Optional.of(id), number, true, Optional.empty());
    }

    JobState ended(Optional<Instant> nextTry) {
        return new JobState(schedule, seenTo, run, attempt, false, nextTry);
    }
}
