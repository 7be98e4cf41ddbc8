package dev.varve.server.sharing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.maintain.Moments;
import dev.varve.server.Refusal;
import dev.varve.table.DataFile;
import dev.varve.table.Lake;
import dev.varve.table.LogEntry;
import dev.varve.table.TableSnapshot;
import dev.varve.value.Digest;
import dev.varve.value.Json;
import dev.varve.value.TableName;
import dev.varve.value.Words;
import io.javalin.http.Context;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Answers one request about one table. Hints to filter or limit are optional in the protocol, and are passed over. */
record SharedTable(Context context, Lake lake, TableName name, FileLinks.Signer signer) {
    private static final String VERSION = "Delta-Table-Version";

    void version() {
        context.header(
                VERSION,
                String.valueOf(
                        parameter("startingTimestamp").map(this::firstFrom).orElseGet(() -> latest().version())));
    }

    void metadata() {
        TableSnapshot table = at(parameter("version"), parameter("timestamp"));
        answer(table, List.of());
    }

    void query(JsonNode body) {
        Function<String, Optional<String>> field = key -> Json.optional(body, key, text -> text);
        if (Stream.of("version", "timestamp", "startingVersion")
                        .filter(body::hasNonNull)
                        .count()
                > 1) {
            throw Refusal.badRequest("Give one of version, timestamp and startingVersion.");
        }
        if (body.hasNonNull("startingVersion")) {
            range(
                    number(body.path("startingVersion").asText()),
                    field.apply("endingVersion").map(this::number),
                    Feed.FILES);
            return;
        }
        TableSnapshot table = lake.readable(
                name, at(field.apply("version"), field.apply("timestamp")).version());
        Optional<LogEntry> commit = lake.folder(name).entry(table.version());
        answer(
                table,
                table.files().stream()
                        .map(file -> line("file", file(table, file, commit)))
                        .toList());
    }

    void changes() {
        if (parameter("startingVersion").isPresent()
                        == parameter("startingTimestamp").isPresent()
                || (parameter("endingVersion").isPresent()
                        && parameter("endingTimestamp").isPresent())) {
            throw Refusal.badRequest(
                    "Give startingVersion or startingTimestamp, and at most one of endingVersion and endingTimestamp.");
        }
        range(
                parameter("startingVersion")
                        .map(this::number)
                        .orElseGet(
                                () -> firstFrom(parameter("startingTimestamp").orElseThrow())),
                parameter("endingVersion")
                        .map(this::number)
                        .or(() -> parameter("endingTimestamp").map(this::lastUpTo)),
                Feed.CHANGES);
    }

    /** What a range of versions is asked for: the files that came and went, or the change feed. */
    private enum Feed {
        FILES,
        CHANGES
    }

    private void range(long first, Optional<Long> ending, Feed feed) {
        long last = Math.min(ending.orElse(Long.MAX_VALUE), latest().version());
        if (first > last) {
            throw Refusal.badRequest("The range of versions is empty. The latest is " + latest().version() + ".");
        }
        TableSnapshot table = plain(lake.snapshot(name, first));
        TableSnapshot start = table;
        List<JsonNode> lines = new ArrayList<>();
        for (long version = first; version <= last; version++) {
            long number = version;
            LogEntry entry = lake.folder(name).entry(version).orElseThrow(() -> Lake.gone(name, number));
            if (entry.definition().isPresent() && version > first) {
                table = plain(lake.snapshot(name, version));
                if (feed == Feed.FILES
                        || parameter("includeHistoricalMetadata")
                                .filter(Boolean::parseBoolean)
                                .isPresent()) {
                    lines.add(metadata(table));
                }
            }
            if (feed == Feed.CHANGES && !table.definition().hasChangeFeed()) {
                throw Refusal.badRequest("%s had no change feed at version %s.".formatted(name, version));
            }
            lines.addAll(actions(table, entry, feed));
        }
        // A reader of the feed takes one schema for all of it, and the newest holds any column that was added.
        if (feed == Feed.CHANGES && !table.schema().addsTo(start.schema())) {
            throw Refusal.badRequest(
                    "A column of %s changed within these versions. Ask for those before and after apart."
                            .formatted(name));
        }
        answer(feed == Feed.CHANGES ? table : start, lines);
        context.header(VERSION, String.valueOf(first));
    }

    private List<JsonNode> actions(TableSnapshot table, LogEntry entry, Feed feed) {
        boolean explicit =
                feed == Feed.CHANGES && entry.files(LogEntry.Kind.CDC).findAny().isPresent();
        return entry.actions().stream()
                .filter(action -> explicit ? action.kind() == LogEntry.Kind.CDC : action.changesRows())
                .map(action -> {
                    if (!lake.folder(name).has(action.file())) {
                        throw Lake.gone(name, entry.version());
                    }
                    return line(
                            action.kind() == LogEntry.Kind.CDC ? "cdf" : Words.of(action.kind()),
                            file(table, action.file(), Optional.of(entry)));
                })
                .toList();
    }

    private Optional<String> parameter(String key) {
        return Optional.ofNullable(context.queryParam(key));
    }

    private TableSnapshot latest() {
        TableSnapshot table = lake.snapshot(name);
        if (!table.exists()) {
            throw Refusal.notFound(name + " has not been written yet.");
        }
        return table;
    }

    private TableSnapshot at(Optional<String> version, Optional<String> time) {
        if (version.isPresent() && time.isPresent()) {
            throw Refusal.badRequest("Give version or timestamp, but not both.");
        }
        long number =
                version.map(this::number).or(() -> time.map(this::lastUpTo)).orElse(latest().version());
        if (number > latest().version()) {
            throw Refusal.badRequest(
                    "%s has no version %s. Its latest is %s.".formatted(name, number, latest().version()));
        }
        return plain(lake.snapshot(name, number));
    }

    private TableSnapshot plain(TableSnapshot table) {
        if (table.readerVersion() > 1) {
            throw Refusal.badRequest(name + " uses Delta features that the Parquet response format cannot carry.");
        }
        return table;
    }

    private long number(String text) {
        if (!text.matches("\\d{1,18}")) {
            throw Refusal.badRequest(Words.quote(text) + " is not a version.");
        }
        return Long.parseLong(text);
    }

    private static Instant time(String text) {
        try {
            return OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            throw Refusal.badRequest(Words.quote(text) + " is not a time. Write one as 2020-06-25T10:00:00Z.");
        }
    }

    private long firstFrom(String text) {
        Instant time = time(text);
        return lake.folder(latest().name())
                .history()
                .takeWhile(entry -> !entry.timestamp().isBefore(time))
                .mapToLong(LogEntry::version)
                .min()
                .orElseThrow(() -> Refusal.badRequest("%s has no version from %s on.".formatted(name, time)));
    }

    private long lastUpTo(String text) {
        return Moments.versionAt(lake, latest(), time(text));
    }

    private void answer(TableSnapshot table, List<JsonNode> lines) {
        context.header(VERSION, String.valueOf(table.version()))
                .header("delta-sharing-capabilities", "responseformat=parquet")
                .contentType("application/x-ndjson; charset=utf-8")
                .result(Stream.concat(
                                Stream.of(line("protocol", Json.object().put("minReaderVersion", 1)), metadata(table)),
                                lines.stream())
                        .map(line -> line + "\n")
                        .collect(joining())
                        .getBytes(UTF_8));
    }

    private static JsonNode line(String action, ObjectNode body) {
        return Json.object().set(action, body);
    }

    private JsonNode metadata(TableSnapshot table) {
        ObjectNode json = Json.object()
                .put("id", table.id())
                .put("name", name.table())
                .put("description", table.definition().description())
                .put("schemaString", table.schemaString())
                .put("version", table.version())
                .put("size", table.files().stream().mapToLong(DataFile::size).sum())
                .put("numFiles", table.files().size());
        json.putObject("format").put("provider", "parquet");
        table.definition().partitionColumns().forEach(json.putArray("partitionColumns")::add);
        json.set(
                "configuration",
                Json.object(table.definition().hasChangeFeed() ? Map.of("enableChangeDataFeed", "true") : Map.of()));
        return line("metaData", json);
    }

    private ObjectNode file(TableSnapshot table, DataFile file, Optional<LogEntry> commit) {
        ObjectNode json = Json.object()
                .put("url", signer.link(file))
                .put("id", Digest.of(table.id(), file.path()))
                .put("size", file.size())
                .put("expirationTimestamp", signer.expiry().toEpochMilli());
        ObjectNode values = json.putObject("partitionValues");
        table.definition()
                .partitionColumns()
                .forEach(column -> values.put(column, file.partition().getOrDefault(column, "")));
        commit.ifPresent(entry -> json.put("version", entry.version())
                .put("timestamp", entry.timestamp().toEpochMilli()));
        return file.statistics().isEmpty() ? json : json.put("stats", file.statistics());
    }
}
