package dev.varve.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.value.Json;
import dev.varve.value.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a table's log says of one commit.
 *
 * @param written when its file was last touched, which a copy of the lake changes
 * @param definition if the commit sets one
 */
public record LogEntry(
        long version,
        Instant timestamp,
        Instant written,
        String operation,
        String user,
        Map<String, String> parameters,
        Map<String, String> metrics,
        Optional<TableDefinition> definition,
        List<FileAction> actions) {
    /** The protocol's names for them are {@code add}, {@code remove} and {@code cdc}. */
    public enum Kind {
        ADD,
        REMOVE,
        CDC
    }

    /** @param changesRows false where files were only packed anew */
    public record FileAction(Kind kind, DataFile file, boolean changesRows, boolean hasDeletionVector) {}

    public Stream<DataFile> files(Kind kind) {
        return actions.stream().filter(action -> action.kind == kind).map(FileAction::file);
    }

    static LogEntry read(long version, Instant modified, byte[] commit) {
        JsonNode information = Json.object();
        Optional<TableDefinition> definition = Optional.empty();
        List<FileAction> actions = new ArrayList<>();
        for (JsonNode line : new String(commit, UTF_8)
                .lines()
                .filter(text -> !text.isBlank() && !text.startsWith("{\"domainMetadata\""))
                .map(Json::parse)
                .toList()) {
            information = line.has("commitInfo") ? line.path("commitInfo") : information;
            JsonNode metadata = line.path("metaData");
            if (metadata.isObject()) {
                definition = Optional.of(new TableDefinition(
                        DeltaSchema.read(metadata.path("schemaString").asText()),
                        Json.list(metadata.path("partitionColumns"), JsonNode::asText),
                        Json.texts(metadata.path("configuration")),
                        metadata.path("description").asText("")));
            }
            Stream.of(Kind.values())
                    .filter(kind -> line.has(Words.of(kind)))
                    .forEach(kind -> actions.add(action(kind, line.path(Words.of(kind)))));
        }
        Instant timestamp = Instant.ofEpochMilli(information
                .path("inCommitTimestamp")
                .asLong(information.path("timestamp").asLong(modified.toEpochMilli())));
        return new LogEntry(
                version,
                timestamp,
                modified,
                information.path("operation").asText(),
                information.path("userName").asText(),
                Json.texts(information.path("operationParameters")),
                Json.texts(information.path("operationMetrics")),
                definition,
                actions);
    }

    /** The partition values of a file's action. An empty one is null, and left out. */
    static Map<String, String> partition(JsonNode action) {
        Map<String, String> partition = new HashMap<>();
        action.path("partitionValues").properties().stream()
                .filter(value -> !value.getValue().asText("").isEmpty())
                .forEach(value -> partition.put(value.getKey(), value.getValue().asText()));
        return partition;
    }

    private static FileAction action(Kind kind, JsonNode json) {
        return new FileAction(
                kind,
                new DataFile(
                        json.path("path").asText(),
                        partition(json),
                        json.path("size").asLong(),
                        0,
                        json.path("stats").asText(""),
                        Map.of(),
                        Optional.empty()),
                json.path("dataChange").asBoolean(),
                json.hasNonNull("deletionVector"));
    }
}
