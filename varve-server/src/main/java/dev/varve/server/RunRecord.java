package dev.varve.server;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.RunReport;
import dev.varve.json.JsonText;
import dev.varve.text.Digest;
import dev.varve.text.Json;
import dev.varve.text.Words;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A run, as the API gives it and as the lake keeps it. This is a stored format. */
public record RunRecord(ObjectNode json) {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss-SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    public enum State {
        QUEUED,
        RUNNING,
        SUCCEEDED,
        FAILED
    }

    /** Creates the record of a new run. Ids sort by time. */
    static RunRecord queued(RunBody body, Optional<String> job, Instant now) {
        ObjectNode json = Json.object()
                .put("id", STAMP.format(now) + "-" + Digest.randomId().substring(0, 4))
                .put("state", Words.of(State.QUEUED))
                .put("job", job.orElse(null));
        json.set("request", body.json());
        return new RunRecord(
                json.put("queued", now.truncatedTo(ChronoUnit.MILLIS).toString())
                        .putNull("report"));
    }

    RunRecord running(Instant now) {
        return new RunRecord(moved(State.RUNNING, "started", now));
    }

    RunRecord finished(RunReport report, Instant now) {
        return new RunRecord(moved(report.succeeded() ? State.SUCCEEDED : State.FAILED, "finished", now)
                .set("report", Json.parse(JsonText.of(report))));
    }

    /** Returns the record of a run that ended without a report. */
    RunRecord failed(String error, Instant now) {
        return new RunRecord(moved(State.FAILED, "finished", now).put("error", error));
    }

    private ObjectNode moved(State state, String field, Instant now) {
        return json.deepCopy()
                .put("state", Words.of(state))
                .put(field, now.truncatedTo(ChronoUnit.MILLIS).toString());
    }

    RunRecord with(String field, JsonNode value) {
        return new RunRecord(json.deepCopy().set(field, value));
    }

    public String id() {
        return json.path("id").asText();
    }

    public State state() {
        return State.valueOf(json.path("state").asText().toUpperCase(Locale.ROOT));
    }

    public boolean isOver() {
        return state() == State.SUCCEEDED || state() == State.FAILED;
    }

    /** Such as {@code 2 loaded, 1 failed}. */
    public String summary() {
        String counts = Stream.of("loaded", "built", "dropped", "failed", "blocked")
                .filter(outcome -> !json.path("report").path(outcome).isEmpty())
                .map(outcome -> json.path("report").path(outcome).size() + " " + outcome)
                .collect(joining(", "));
        return json.path("error").asText(counts.isEmpty() && isOver() ? "nothing to do" : counts);
    }
}
