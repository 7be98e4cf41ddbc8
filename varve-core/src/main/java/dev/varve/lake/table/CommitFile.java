package dev.varve.lake.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.shared.text.Json;
import java.util.TreeSet;
import java.util.UUID;

/** Spells a commit as the lines of a Delta log entry. */
final class CommitFile {
    static final String ENGINE = "Varve";
    static final String RUN = "varveRun";

    private final StringBuilder lines = new StringBuilder();

    private CommitFile() {}

    static byte[] of(Commit commit, TableSnapshot after) {
        TableSnapshot before = commit.base().asLogged();
        CommitFile file = new CommitFile();
        file.line("commitInfo", information(commit));
        if (!before.exists()
                || !before.identity().protocol().equals(after.identity().protocol())) {
            file.line("protocol", protocol(after.identity().protocol()));
        }
        if (!before.metadata().equals(after.metadata())) {
            file.line("metaData", metadata(after));
        }
        after.domains().forEach((domain, text) -> {
            if (!text.equals(before.domains().get(domain))) {
                file.line("domainMetadata", domain(domain, text).put("removed", false));
            }
        });
        for (String domain : before.domains().keySet()) {
            if (!after.domains().containsKey(domain)) {
                file.line("domainMetadata", domain(domain, "{}").put("removed", true));
            }
        }
        for (DataFile removed : commit.removed()) {
            file.line(
                    "remove",
                    fileAction(removed, before)
                            .put("dataChange", commit.changesRows())
                            .put("deletionTimestamp", commit.time().toEpochMilli())
                            .put("extendedFileMetadata", true));
        }
        commit.added().forEach(added -> file.line("add", add(added, after).put("dataChange", commit.changesRows())));
        commit.changes()
                .forEach(changes -> file.line("cdc", fileAction(changes, after).put("dataChange", false)));
        return file.lines.toString().getBytes(UTF_8);
    }

    /** A first entry that would make a table just like this one. */
    static byte[] whole(TableSnapshot table) {
        CommitFile file = new CommitFile();
        file.line("protocol", protocol(table.identity().protocol()));
        file.line("metaData", metadata(table));
        table.domains()
                .forEach((domain, text) ->
                        file.line("domainMetadata", domain(domain, text).put("removed", false)));
        table.files().forEach(added -> file.line("add", add(added, table).put("dataChange", false)));
        return file.lines.toString().getBytes(UTF_8);
    }

    private static ObjectNode add(DataFile file, TableSnapshot table) {
        ObjectNode json = fileAction(file, table).put("modificationTime", file.modified());
        if (!file.statistics().isEmpty()) {
            json.put("stats", file.statistics());
        }
        return file.tags().isEmpty() ? json : json.set("tags", Json.object(file.tags()));
    }

    private void line(String action, ObjectNode body) {
        lines.append(Json.object().<JsonNode>set(action, body)).append('\n');
    }

    private static ObjectNode information(Commit commit) {
        ObjectNode json = Json.object()
                .put("timestamp", commit.time().toEpochMilli())
                .put("userName", System.getProperty("user.name"))
                .put("operation", commit.operation())
                .put("isolationLevel", "Serializable")
                .put("isBlindAppend", false)
                .put("engineInfo", ENGINE)
                .put(RUN, commit.run().toEpochMilli())
                .put("txnId", UUID.randomUUID().toString());
        if (commit.base().exists()) {
            json.put("readVersion", commit.base().version());
        }
        json.set("operationParameters", Json.object(commit.parameters()));
        json.putObject("operationMetrics")
                .put("numFiles", String.valueOf(commit.added().size()))
                .put(
                        "numOutputRows",
                        String.valueOf(commit.added().stream()
                                .mapToLong(DataFile::rows)
                                .sum()))
                .put("numRemovedFiles", String.valueOf(commit.removed().size()))
                .put(
                        "numRemovedRows",
                        String.valueOf(commit.removed().stream()
                                .mapToLong(DataFile::rows)
                                .sum()))
                .setAll(Json.object(commit.metrics()));
        return json;
    }

    private static ObjectNode protocol(Protocol protocol) {
        ObjectNode json = Json.object()
                .put("minReaderVersion", protocol.readerVersion())
                .put("minWriterVersion", protocol.writerVersion());
        if (protocol.hasReaderFeatures()) {
            new TreeSet<>(protocol.readerFeatures()).forEach(json.putArray("readerFeatures")::add);
        }
        protocol.writerFeatures()
                .forEach(feature -> json.withArrayProperty("writerFeatures").add(feature));
        return json;
    }

    private static ObjectNode metadata(TableSnapshot table) {
        TableMetadata metadata = table.metadata();
        ObjectNode json = Json.object()
                .put("id", table.identity().id())
                .put("createdTime", table.identity().created())
                .put("schemaString", table.schemaString());
        if (!table.identity().name().isEmpty()) {
            json.put("name", table.identity().name());
        }
        if (!metadata.description().isEmpty()) {
            json.put("description", metadata.description());
        }
        json.putObject("format").put("provider", "parquet").putObject("options");
        metadata.partitionColumns().forEach(json.putArray("partitionColumns")::add);
        json.set("configuration", Json.object(metadata.properties()));
        return json;
    }

    private static ObjectNode domain(String domain, String configuration) {
        return Json.object().put("domain", domain).put("configuration", configuration);
    }

    private static ObjectNode fileAction(DataFile file, TableSnapshot table) {
        ObjectNode json = Json.object().put("path", file.path()).put("size", file.size());
        ObjectNode values = json.putObject("partitionValues");
        table.metadata()
                .partitionColumns()
                .forEach(column -> values.put(column, file.partition().get(column)));
        return json;
    }
}
