package dev.varve.server.run;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.PublishReport;
import dev.varve.RunReport;
import dev.varve.json.JsonText;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A run, as the API gives it and as the lake keeps it. This is a stored format. */
public record RunRecord(ObjectNode json) {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss-SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

    /** A run that asks for no more than this does nothing that the next one would not. */
    private static final Set<String> ORDINARY = Set.of("select", "exclude", "from", "publish");

    public enum State {
        QUEUED,
        RUNNING,
        SUCCEEDED,
        FAILED
    }

    /** Creates the record of a new run. Ids sort by time. */
    static RunRecord queued(RunBody body, Optional<String> job, int attempt, Instant now) {
        ObjectNode json = Json.object()
                .put("id", STAMP.format(now) + "-" + Digest.randomId().substring(0, 4))
                .put("state", Words.of(State.QUEUED))
                .put("job", job.orElse(null));
        job.ifPresent(any -> json.put("try", attempt));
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

    /** Returns the record with what was published after the run. A slice that could not be is a failure of the run. */
    RunRecord published(PublishReport report, Instant now) {
        ObjectNode record = moved(report.failed().isEmpty() ? State.SUCCEEDED : State.FAILED, "finished", now);
        Json.parse(JsonText.of(report))
                .properties()
                .forEach(list -> record.withArray("/report/" + list.getKey()).addAll((ArrayNode) list.getValue()));
        return new RunRecord(record);
    }

    /** Returns the record of a run that ended without a report. */
    RunRecord failed(String error, Instant now) {
        return new RunRecord(moved(State.FAILED, "finished", now).put("error", error));
    }

    /** Returns the record of a run that was ended on request. It keeps the report of what was done. */
    RunRecord cancelled(Instant now) {
        return new RunRecord(failed("It was cancelled. What it had committed stays" + whatFollows(), now)
                .json
                .put("cancelled", true));
    }

    /** Returns the record of a run that the server's end cut off. */
    RunRecord cutOff(Instant now) {
        return failed("The server stopped before this run ended. Every table is whole" + whatFollows(), now)
                .with("cut_off", BooleanNode.TRUE);
    }

    private String whatFollows() {
        return request()
                        .propertyStream()
                        .allMatch(field -> ORDINARY.contains(field.getKey())
                                || field.getValue().isNull()
                                || field.getValue().equals(BooleanNode.FALSE))
                ? ", and the next run goes on from there."
                : ". An ordinary run takes only what is stale, so ask again for the rest.";
    }

    /** Returns which try of its job it was, from 1. */
    public int attempt() {
        return json.path("try").asInt(1);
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

    public boolean isCutOff() {
        return json.path("cut_off").asBoolean();
    }

    public Optional<String> job() {
        return Optional.ofNullable(json.path("job").textValue());
    }

    public Optional<String> error() {
        return Optional.ofNullable(json.path("error").textValue());
    }

    public Instant queuedAt() {
        return Instant.parse(json.path("queued").asText());
    }

    public Optional<Instant> startedAt() {
        return Json.optional(json, "started", Instant::parse);
    }

    public JsonNode request() {
        return json.path("request");
    }

    public JsonNode report() {
        return json.path("report");
    }

    public RunOutcome verdict() {
        return switch (state()) {
            case QUEUED -> RunOutcome.QUEUED;
            case RUNNING -> RunOutcome.RUNNING;
            case FAILED -> json.path("cancelled").asBoolean() ? RunOutcome.CANCELLED : RunOutcome.FAILED;
            case SUCCEEDED ->
                !report().path("blocked").isEmpty()
                        ? RunOutcome.BLOCKED
                        : rejected().isEmpty() && unmet("drop").isEmpty() ? RunOutcome.SUCCEEDED : RunOutcome.REJECTS;
        };
    }

    /** Returns one list of its report, such as {@code failed}, by table. */
    public List<TableOutcome> tables(String outcome) {
        return TableOutcome.of(report().path(outcome).valueStream());
    }

    /** Returns the slices that were written with quarantined rows, by table. */
    public List<TableOutcome> rejected() {
        return TableOutcome.of(Stream.of("loaded", "built")
                .flatMap(outcome -> report().path(outcome).valueStream())
                .filter(entry -> entry.path("rejected").asLong() > 0));
    }

    /** Says why a table's rows were rejected, as far as the report tells. */
    public String whyRejected(TableOutcome table) {
        List<String> checks = unmet("quarantine").stream()
                .filter(other -> other.table().equals(table.table()))
                .flatMap(other -> other.entries().stream())
                .map(TableOutcome::why)
                .distinct()
                .toList();
        long unmet = unmet("quarantine").stream()
                .filter(other -> other.table().equals(table.table()))
                .mapToLong(other -> other.sum("unmet"))
                .sum();
        return Stream.concat(
                        checks.stream(),
                        Stream.of("bad rows in its files").filter(any -> table.sum("rejected") > unmet))
                .collect(joining("; "));
    }

    /** Returns the expectations with this action that some rows did not meet, by table. */
    public List<TableOutcome> unmet(String action) {
        return TableOutcome.of(report().path("expectations")
                .valueStream()
                .filter(entry -> entry.path("unmet").asLong() > 0
                        && entry.path("action").asText().equals(action)));
    }

    /** Such as {@code 2 loaded, 1 failed, 3 rows rejected}. */
    public String summary() {
        Stream<String> slices = Stream.of("loaded", "built", "dropped", "published", "failed", "blocked")
                .filter(outcome -> !report().path(outcome).isEmpty())
                .map(outcome -> report().path(outcome).size() + " " + outcome);
        Stream<String> rows =
                Stream.concat(rows(rejected(), "rejected", "rejected"), rows(unmet("drop"), "unmet", "dropped"));
        String counts = Stream.concat(slices, rows).collect(joining(", "));
        return error().map(why -> counts.isEmpty() ? why : counts + ". " + why)
                .orElse(counts.isEmpty() && isOver() ? "nothing to do" : counts);
    }

    private static Stream<String> rows(List<TableOutcome> tables, String field, String done) {
        long rows = tables.stream().mapToLong(table -> table.sum(field)).sum();
        return rows == 0 ? Stream.empty() : Stream.of(Words.count(rows, "row") + " " + done);
    }
}
