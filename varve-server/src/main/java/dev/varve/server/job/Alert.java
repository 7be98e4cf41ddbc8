package dev.varve.server.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.server.run.RunRecord;
import dev.varve.text.Json;
import dev.varve.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a job's address has yet to be told of one run. This is a stored format.
 *
 * @param run the run's id, whose record has the tables and the reasons
 * @param kinds those of the job's {@code alert_on} that apply
 * @param overdue for each overdue source, its newest delivery, or nothing if it has had none
 * @param tries the calls that have failed
 * @param trouble why the last of them did
 */
public record Alert(
        String run,
        String job,
        Instant raised,
        List<String> kinds,
        Map<String, String> overdue,
        int tries,
        String trouble) {
    private static final Duration TRIED_FOR = Duration.ofDays(1);
    private static final int MOST_TABLES = 5;
    private static final int LONGEST_REASON = 400;

    static Alert of(JsonNode json) {
        return new Alert(
                json.path("run").asText(),
                json.path("job").asText(),
                Instant.parse(json.path("raised").asText()),
                Json.list(json.path("kinds"), JsonNode::asText),
                Json.texts(json.path("overdue")),
                json.path("tries").asInt(),
                json.path("trouble").asText());
    }

    JsonNode json() {
        ObjectNode json = Json.object()
                .put("run", run)
                .put("job", job)
                .put("raised", raised.toString())
                .put("tries", tries)
                .put("trouble", trouble);
        kinds.forEach(json.putArray("kinds")::add);
        return json.set("overdue", Json.object(overdue));
    }

    Alert refused(String why) {
        return new Alert(run, job, raised, kinds, overdue, tries + 1, why);
    }

    public boolean isGivenUp(Instant now) {
        return tries > 0 && now.isAfter(raised.plus(TRIED_FOR));
    }

    /**
     * Returns what to send: the run's report, what says whose it is, and a {@code text} that chat services show.
     *
     * @param record empty if newer runs have pushed it out
     */
    JsonNode body(Optional<RunRecord> record, String address) {
        List<String> lines = kinds.stream().flatMap(kind -> lines(kind, record)).toList();
        String headline = kinds.contains("failed") ? "failed" : "needs attention";
        String text = "Varve: the job %s %s%s.\n%s"
                .formatted(
                        job,
                        headline,
                        record.map(found -> " (" + found.summary() + ")").orElse(""),
                        lines.stream().map(line -> line + "\n").collect(Collectors.joining()));

        ObjectNode body = record.map(RunRecord::report)
                .filter(JsonNode::isObject)
                .map(JsonNode::<ObjectNode>deepCopy)
                .orElseGet(Json::object);
        kinds.forEach(body.putArray("alerts")::add);
        overdue.keySet().forEach(body.putArray("overdue")::add);
        // Slack reads these three as markup, by which a row's text could call a whole channel.
        return body.put("id", run)
                .put("job", job)
                .put("url", address)
                .put("text", text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;") + address)
                .put("error", record.flatMap(RunRecord::error).orElse(null));
    }

    private Stream<String> lines(String kind, Optional<RunRecord> record) {
        List<String> lines = switch (kind) {
            case "overdue" ->
                overdue.entrySet().stream()
                        .map(source -> source.getKey() + " is overdue: "
                                + (source.getValue().isEmpty()
                                        ? "it has never been delivered"
                                        : "its newest delivery is " + source.getValue()))
                        .toList();
            case "rejects" -> record.stream().flatMap(Alert::rowsLeftOut).toList();
            default ->
                record.stream()
                        .flatMap(found -> found.tables(kind).stream())
                        .map(table ->
                                "%s %s: %s".formatted(table.where(), kind, Words.cut(table.why(), LONGEST_REASON)))
                        .toList();
        };
        return Stream.concat(
                lines.stream().limit(MOST_TABLES),
                Stream.of("and " + Words.count(lines.size() - (long) MOST_TABLES, "more table"))
                        .filter(any -> lines.size() > MOST_TABLES));
    }

    private static Stream<String> rowsLeftOut(RunRecord record) {
        return Stream.concat(
                record.rejected().stream()
                        .map(table ->
                                "%s: %s rejected".formatted(table.where(), Words.count(table.sum("rejected"), "row"))),
                record.unmet("drop").stream()
                        .map(table -> "%s: %s dropped, since %s"
                                .formatted(table.where(), Words.count(table.sum("unmet"), "row"), table.why())));
    }
}
