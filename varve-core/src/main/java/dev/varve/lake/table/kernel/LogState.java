package dev.varve.lake.table.kernel;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.text.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The state that a table's log gives at one version, without any of Kernel's types. Each action is decoded from its JSON here alone. */
public record LogState(
        long version, ProtocolAction protocol, MetadataAction metadata, List<File> files, Map<String, String> domains) {
    public LogState withoutDomains() {
        return new LogState(version, protocol, metadata, files, Map.of());
    }

    public record ProtocolAction(
            int readerVersion, int writerVersion, Set<String> readerFeatures, Set<String> writerFeatures) {
        public static ProtocolAction of(JsonNode json) {
            return new ProtocolAction(
                    json.path("minReaderVersion").asInt(),
                    json.path("minWriterVersion").asInt(),
                    Set.copyOf(Json.list(json.path("readerFeatures"), JsonNode::asText)),
                    Set.copyOf(Json.list(json.path("writerFeatures"), JsonNode::asText)));
        }
    }

    public record MetadataAction(
            String id,
            String name,
            long created,
            String schema,
            List<String> partitionColumns,
            Map<String, String> properties,
            String description) {
        public static MetadataAction of(JsonNode json) {
            return new MetadataAction(
                    json.path("id").asText(),
                    json.path("name").asText(""),
                    json.path("createdTime").asLong(),
                    json.path("schemaString").asText(),
                    Json.list(json.path("partitionColumns"), JsonNode::asText),
                    Json.texts(json.path("configuration")),
                    json.path("description").asText(""));
        }
    }

    public record File(
            String path,
            Map<String, String> partition,
            long size,
            long modified,
            String statistics,
            Map<String, String> tags,
            Optional<Deletions> deletions) {
        /** Reads an {@code add}, a {@code remove} or a {@code cdc}, without its deletion vector. An empty partition value is null, and is left out. */
        public static File of(JsonNode json) {
            Map<String, String> partition = new HashMap<>();
            json.path("partitionValues").properties().stream()
                    .filter(value -> !value.getValue().asText("").isEmpty())
                    .forEach(value ->
                            partition.put(value.getKey(), value.getValue().asText()));
            return new File(
                    json.path("path").asText(),
                    partition,
                    json.path("size").asLong(),
                    json.path("modificationTime").asLong(),
                    json.path("stats").asText(""),
                    Json.texts(json.path("tags")),
                    Optional.empty());
        }
    }

    /**
     * A deletion vector.
     *
     * @param rows reads the positions of the deleted rows, in order
     */
    public record Deletions(String id, long count, Supplier<List<Long>> rows) {}
}
