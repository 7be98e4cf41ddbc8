package dev.varve.server.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What a job's address has yet to be told of one run. This is a stored format.
 *
 * @param run the run's id, whose record has the tables and the reasons
 * @param kinds those of the job's {@code alert_on} that apply
 * @param overdue for each overdue source, its newest delivery, or nothing if it has had none
 * @param restated for each table, the slices that the run has changed after they were published or tagged
 * @param tries the calls that have failed
 * @param trouble why the last of them did
 */
public record Alert(
        String run,
        String job,
        Instant raised,
        List<String> kinds,
        Map<String, String> overdue,
        Map<String, String> restated,
        int tries,
        String trouble) {
    private static final Duration TRIED_FOR = Duration.ofDays(1);

    static Alert of(JsonNode json) {
        return new Alert(
                json.path("run").asText(),
                json.path("job").asText(),
                Instant.parse(json.path("raised").asText()),
                Json.list(json.path("kinds"), JsonNode::asText),
                Json.texts(json.path("overdue")),
                Json.texts(json.path("restated")),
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
        json.set("restated", Json.object(restated));
        return json.set("overdue", Json.object(overdue));
    }

    Alert refused(String why) {
        return new Alert(run, job, raised, kinds, overdue, restated, tries + 1, why);
    }

    public boolean isGivenUp(Instant now) {
        return tries > 0 && now.isAfter(raised.plus(TRIED_FOR));
    }
}
