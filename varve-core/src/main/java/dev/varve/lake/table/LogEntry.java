package dev.varve.lake.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.table.kernel.KernelLog;
import dev.varve.lake.table.kernel.LogState;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a table's log says of one commit.
 *
 * @param written when its file was last touched, which a copy of the lake changes
 * @param run when the command began that made it, which all commits of one run share. It is the timestamp where the entry does not say
 * @param metadata if the commit sets one
 */
public record LogEntry(
        long version,
        Instant timestamp,
        Instant written,
        Instant run,
        String operation,
        String user,
        Map<String, String> parameters,
        Map<String, String> metrics,
        Optional<TableMetadata> metadata,
        List<FileAction> actions) {
    /** The protocol's names for them are {@code add}, {@code remove} and {@code cdc}. */
    public enum ActionType {
        ADD,
        REMOVE,
        CDC
    }

    /**
     * @param changesRows false where files were only packed anew
     * @param deletions the id of its deletion vector, or nothing
     */
    public record FileAction(ActionType type, DataFile file, boolean changesRows, String deletions) {
        public boolean hasDeletionVector() {
            return !deletions.isEmpty();
        }
    }

    public Stream<DataFile> files(ActionType type) {
        return actions.stream().filter(action -> action.type == type).map(FileAction::file);
    }

    static LogEntry read(long version, Instant modified, byte[] commit) {
        JsonNode information = Json.object();
        Optional<TableMetadata> tableMetadata = Optional.empty();
        List<FileAction> actions = new ArrayList<>();
        for (JsonNode line : new String(commit, UTF_8)
                .lines()
                .filter(text -> !text.isBlank() && !text.startsWith("{\"domainMetadata\""))
                .map(Json::parse)
                .toList()) {
            information = line.has("commitInfo") ? line.path("commitInfo") : information;
            JsonNode metadata = line.path("metaData");
            if (metadata.isObject()) {
                tableMetadata = Optional.of(TableMetadata.of(LogState.MetadataAction.of(metadata)));
            }
            Stream.of(ActionType.values())
                    .filter(type -> line.has(Words.of(type)))
                    .forEach(type -> actions.add(action(type, line.path(Words.of(type)))));
        }
        Instant timestamp = Instant.ofEpochMilli(information
                .path("inCommitTimestamp")
                .asLong(information.path("timestamp").asLong(modified.toEpochMilli())));
        return new LogEntry(
                version,
                timestamp,
                modified,
                Instant.ofEpochMilli(information.path(CommitFile.RUN).asLong(timestamp.toEpochMilli())),
                information.path("operation").asText(),
                information.path("userName").asText(),
                Json.texts(information.path("operationParameters")),
                Json.texts(information.path("operationMetrics")),
                tableMetadata,
                actions);
    }

    private static FileAction action(ActionType type, JsonNode json) {
        return new FileAction(
                type,
                DataFile.of(LogState.File.of(json)),
                json.path("dataChange").asBoolean(),
                json.hasNonNull("deletionVector") ? KernelLog.deletionsId(json.path("deletionVector")) : "");
    }
}
