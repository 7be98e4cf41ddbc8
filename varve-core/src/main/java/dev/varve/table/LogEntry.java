package dev.varve.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.value.Json;
import java.time.Instant;
import java.util.Map;

/** What a table's log says of one commit. */
public record LogEntry(
        long version,
        Instant timestamp,
        String operation,
        String user,
        Map<String, String> parameters,
        Map<String, String> metrics) {
    static LogEntry read(long version, Instant modified, byte[] commit) {
        JsonNode information = new String(commit, UTF_8)
                .lines()
                .filter(line -> line.contains("\"commitInfo\""))
                .map(line -> Json.parse(line).path("commitInfo"))
                .filter(JsonNode::isObject)
                .findFirst()
                .orElse(Json.object());
        return new LogEntry(
                version,
                Instant.ofEpochMilli(information.path("timestamp").asLong(modified.toEpochMilli())),
                information.path("operation").asText(),
                information.path("userName").asText(),
                Json.texts(information.path("operationParameters")),
                Json.texts(information.path("operationMetrics")));
    }
}
