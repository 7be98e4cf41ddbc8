package dev.varve.lake.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.lake.table.kernel.LogState;
import dev.varve.shared.text.Json;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Replays log entries that Varve wrote itself. They use a small part of the protocol, and reading them here saves a short command the time of
 * starting Delta Kernel.
 */
final class OwnLogReplay {
    private static final LogState NOTHING = new LogState(
            -1,
            new LogState.ProtocolAction(1, 1, Set.of(), Set.of()),
            new LogState.MetadataAction("", "", 0, "", List.of(), Map.of(), ""),
            List.of(),
            Map.of());

    private final Map<String, LogState.File> files = new LinkedHashMap<>();
    private final Map<String, String> domains;
    private LogState.ProtocolAction protocol;
    private LogState.MetadataAction metadata;
    private long filesToCome;

    OwnLogReplay(Optional<LogState> start) {
        LogState base = start.orElse(NOTHING);
        this.protocol = base.protocol();
        this.metadata = base.metadata();
        this.domains = new LinkedHashMap<>(base.domains());
        base.files().forEach(file -> files.put(file.path(), file));
    }

    /** Applies an entry, and returns whether Varve wrote it. If it did not, this replay can no longer be used. */
    boolean add(byte[] entry) {
        Iterator<JsonNode> lines = Json.lines(entry);
        JsonNode information = lines.hasNext() ? lines.next().path("commitInfo") : Json.object();
        if (!information.path("engineInfo").asText().equals(CommitFile.ENGINE) || !Protocol.isPlainToRead(protocol)) {
            return false;
        }
        filesToCome = information.at("/operationMetrics/numFiles").asLong()
                + information.at("/operationMetrics/numRemovedFiles").asLong();
        lines.forEachRemaining(line -> line.properties().forEach(action -> apply(action.getKey(), action.getValue())));
        return true;
    }

    /** Returns whether the last entry names fewer files than its first line counts, as it does when it has lost its last lines. */
    boolean isCutOff() {
        return filesToCome > 0;
    }

    private void apply(String action, JsonNode body) {
        String path = body.path("path").asText();
        filesToCome -= action.equals("add") || action.equals("remove") ? 1 : 0;
        switch (action) {
            case "protocol" -> protocol = LogState.ProtocolAction.of(body);
            case "metaData" -> metadata = LogState.MetadataAction.of(body);
            case "remove" -> files.remove(path);
            case "add" -> files.put(path, LogState.File.of(body));
            case "domainMetadata" ->
                domains.compute(
                        body.path("domain").asText(),
                        (domain, old) -> body.path("removed").asBoolean()
                                ? null
                                : body.path("configuration").asText());
            default -> {}
        }
    }

    LogState sum(long version) {
        return new LogState(version, protocol, metadata, List.copyOf(files.values()), domains);
    }
}
