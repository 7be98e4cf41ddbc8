package dev.varve.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.table.kernel.Replay;
import dev.varve.value.Json;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Adds up log entries that Varve wrote itself. They use a small part of the protocol, and reading them here spares a short
 * command the start of Delta Kernel.
 */
final class OwnEntries {
    private static final Replay NOTHING =
            new Replay(-1, 1, 1, Set.of(), Set.of(), "", "", 0, "", List.of(), Map.of(), "", List.of(), Map.of());
    private final Replay base;
    private final Map<String, Replay.File> files = new LinkedHashMap<>();
    private final Map<String, String> domains;
    private Optional<JsonNode> protocol = Optional.empty();
    private Optional<JsonNode> metadata = Optional.empty();
    private long filesToCome;

    OwnEntries(Optional<Replay> start) {
        this.base = start.orElse(NOTHING);
        this.domains = new LinkedHashMap<>(base.domains());
        base.files().forEach(file -> files.put(file.path(), file));
    }

    /** Whether the entry was Varve's. If it was not, this sum is of no more use. */
    boolean add(byte[] entry) {
        Iterator<JsonNode> lines = Json.lines(entry);
        JsonNode information = lines.hasNext() ? lines.next().path("commitInfo") : Json.object();
        if (!information.path("engineInfo").asText().equals(CommitFile.ENGINE) || !Protocol.isPlainToRead(base)) {
            return false;
        }
        filesToCome = information.at("/operationMetrics/numFiles").asLong()
                + information.at("/operationMetrics/numRemovedFiles").asLong();
        lines.forEachRemaining(line -> line.properties().forEach(action -> apply(action.getKey(), action.getValue())));
        return true;
    }

    /** Whether the last entry names fewer files than its first line counts, as it does when it has lost its last lines. */
    boolean isCutOff() {
        return filesToCome > 0;
    }

    private void apply(String action, JsonNode body) {
        String path = body.path("path").asText();
        filesToCome -= action.equals("add") || action.equals("remove") ? 1 : 0;
        switch (action) {
            case "protocol" -> protocol = Optional.of(body);
            case "metaData" -> metadata = Optional.of(body);
            case "remove" -> files.remove(path);
            case "add" ->
                files.put(
                        path,
                        new Replay.File(
                                path,
                                LogEntry.partition(body),
                                body.path("size").asLong(),
                                body.path("modificationTime").asLong(),
                                body.path("stats").asText(),
                                Json.texts(body.path("tags")),
                                Optional.empty()));
            case "domainMetadata" ->
                domains.compute(
                        body.path("domain").asText(),
                        (domain, old) -> body.path("removed").asBoolean()
                                ? null
                                : body.path("configuration").asText());
            default -> {}
        }
    }

    Replay sum(long version) {
        return new Replay(
                version,
                protocol.map(json -> json.path("minReaderVersion").asInt()).orElse(base.readerVersion()),
                protocol.map(json -> json.path("minWriterVersion").asInt()).orElse(base.writerVersion()),
                protocol.map(json -> Set.copyOf(Json.list(json.path("readerFeatures"), JsonNode::asText)))
                        .orElse(base.readerFeatures()),
                protocol.map(json -> Set.copyOf(Json.list(json.path("writerFeatures"), JsonNode::asText)))
                        .orElse(base.writerFeatures()),
                metadata.map(json -> json.path("id").asText()).orElse(base.id()),
                metadata.map(json -> json.path("name").asText()).orElse(base.name()),
                metadata.map(json -> json.path("createdTime").asLong()).orElse(base.created()),
                metadata.map(json -> json.path("schemaString").asText()).orElse(base.schema()),
                metadata.map(json -> Json.list(json.path("partitionColumns"), JsonNode::asText))
                        .orElse(base.partitionColumns()),
                metadata.map(json -> Json.texts(json.path("configuration"))).orElse(base.properties()),
                metadata.map(json -> json.path("description").asText()).orElse(base.description()),
                List.copyOf(files.values()),
                domains);
    }
}
