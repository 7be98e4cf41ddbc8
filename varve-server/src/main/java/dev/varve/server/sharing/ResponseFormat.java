package dev.varve.server.sharing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.DeltaLog;
import dev.varve.server.HttpError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The two ways in which the protocol spells an answer's lines. */
enum ResponseFormat {
    PARQUET,
    /** The lines wrap the actions of a Delta log. */
    DELTA;

    static final String HEADER = "delta-sharing-capabilities";

    /** Returns the format that a request's header asks for, and Parquet where it leaves the choice. */
    static ResponseFormat askedFor(String capabilities) {
        List<String> asked = Stream.of(
                        capabilities.toLowerCase(Locale.ROOT).replace(" ", "").split(";", -1))
                .filter(capability -> capability.startsWith("responseformat="))
                .flatMap(capability -> Stream.of(capability.split("[=,]", -1)).skip(1))
                .toList();
        return Stream.of(values())
                .filter(format -> asked.isEmpty() || asked.contains(Words.of(format)))
                .findFirst()
                .orElseThrow(() -> HttpError.badRequest("Ask for the response format parquet or delta."));
    }

    JsonNode protocol(DeltaLog.Version table) {
        ObjectNode protocol = Json.object().put("minReaderVersion", 1);
        // Clients replay these lines as a log of their own, and read a change feed only where the protocol allows one.
        return line(
                "protocol",
                this == PARQUET
                        ? protocol
                        : line("deltaProtocol", protocol.put("minWriterVersion", table.hasChangeFeed() ? 4 : 2)));
    }

    JsonNode metadata(DeltaLog.Version table, TableName name) {
        ObjectNode json = Json.object()
                .put("id", table.id())
                .put("name", name.table())
                .put("description", table.description())
                .put("schemaString", table.schemaString());
        json.putObject("format").put("provider", "parquet").putObject("options");
        table.partitionColumns().forEach(json.putArray("partitionColumns")::add);
        String changeFeed = (this == PARQUET ? "" : "delta.") + "enableChangeDataFeed";
        json.set("configuration", Json.object(table.hasChangeFeed() ? Map.of(changeFeed, "true") : Map.of()));
        return line(
                "metaData",
                (this == PARQUET ? json : line("deltaMetadata", json))
                        .put("version", table.number())
                        .put(
                                "size",
                                table.files().stream()
                                        .mapToLong(DeltaLog.File::size)
                                        .sum())
                        .put("numFiles", table.files().size()));
    }

    /**
     * @param action as the Parquet format names it
     * @param link the file's {@code url}, {@code id} and {@code expirationTimestamp}, and any {@code version} and {@code timestamp}
     */
    JsonNode file(String action, ObjectNode link, DeltaLog.File file, ObjectNode partitionValues) {
        ObjectNode json = (this == PARQUET ? link : Json.object())
                .put("size", file.size())
                .set("partitionValues", partitionValues);
        if (!file.statistics().isEmpty()) {
            json.put("stats", file.statistics());
        }
        if (this == PARQUET) {
            return line(action, json);
        }
        json.put("dataChange", !action.equals("cdf")).set("path", link.remove("url"));
        if (action.equals("remove")) {
            json.put("deletionTimestamp", link.path("timestamp").asLong()).put("extendedFileMetadata", true);
        } else if (!action.equals("cdf")) {
            json.put("modificationTime", link.path("timestamp").asLong());
        }
        return line(
                "file",
                link.set(
                        "deltaSingleAction",
                        line(Map.of("file", "add", "cdf", "cdc").getOrDefault(action, action), json)));
    }

    private static ObjectNode line(String action, ObjectNode body) {
        return Json.object().set(action, body);
    }
}
