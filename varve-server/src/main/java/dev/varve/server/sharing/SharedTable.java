package dev.varve.server.sharing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.ColumnInfo;
import dev.varve.DeltaLog;
import dev.varve.HistoryEntry;
import dev.varve.server.HttpError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.Json;
import dev.varve.shared.text.Words;
import io.javalin.http.Context;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Answers one request about one table. Hints to filter or limit are optional in the protocol, and are passed over. */
record SharedTable(Context context, DeltaLog log, TableName name, FileLinks.Signer signer) {
    private static final String VERSION = "Delta-Table-Version";

    void version() {
        context.header(
                VERSION,
                String.valueOf(
                        parameter("startingTimestamp").map(this::firstFrom).orElseGet(() -> latest())));
    }

    void metadata() {
        DeltaLog.Version table = at(parameter("version"), parameter("timestamp"));
        answer(table, List.of());
    }

    void query(JsonNode body) {
        Function<String, Optional<String>> field = key -> Json.optional(body, key, text -> text);
        if (Stream.of("version", "timestamp", "startingVersion")
                        .filter(body::hasNonNull)
                        .count()
                > 1) {
            throw HttpError.badRequest("Give one of version, timestamp and startingVersion.");
        }
        if (body.hasNonNull("startingVersion")) {
            range(
                    number(body.path("startingVersion").asText()),
                    field.apply("endingVersion").map(this::number),
                    Content.FILES);
            return;
        }
        DeltaLog.Version table = at(field.apply("version"), field.apply("timestamp"));
        if (table.number() != latest()) {
            log.requirePresent(table.number(), table.files());
        }
        Optional<Instant> committed = log.timestamp(table.number());
        answer(
                table,
                table.files().stream()
                        .map(file -> file("file", table, file, table.number(), committed))
                        .toList());
    }

    void changes() {
        if (parameter("startingVersion").isPresent()
                        == parameter("startingTimestamp").isPresent()
                || (parameter("endingVersion").isPresent()
                        && parameter("endingTimestamp").isPresent())) {
            throw HttpError.badRequest(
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
                Content.CHANGES);
    }

    /** What is asked for in a range of versions: the added and removed files, or the change feed. */
    private enum Content {
        FILES,
        CHANGES
    }

    private void range(long first, Optional<Long> ending, Content content) {
        long last = Math.min(ending.orElse(Long.MAX_VALUE), latest());
        if (first > last) {
            throw HttpError.badRequest("The range of versions is empty. The latest is " + latest() + ".");
        }
        DeltaLog.Version table = plain(log.version(first));
        DeltaLog.Version start = table;
        List<JsonNode> lines = new ArrayList<>();
        for (long version = first; version <= last; version++) {
            DeltaLog.Entry entry = log.entry(version);
            if (entry.changesMetadata() && version > first) {
                table = plain(log.version(version));
                if (content == Content.FILES
                        || parameter("includeHistoricalMetadata")
                                .filter(Boolean::parseBoolean)
                                .isPresent()) {
                    lines.add(format().metadata(table, name));
                }
            }
            if (content == Content.CHANGES && !table.hasChangeFeed()) {
                throw HttpError.badRequest("%s had no change feed at version %s.".formatted(name, version));
            }
            lines.addAll(actions(table, entry, content));
        }
        // A reader of the feed takes one schema for all of it, and the newest holds any column that was added.
        if (content == Content.CHANGES && !table.columns().containsAll(start.columns())) {
            throw HttpError.badRequest(
                    "A column of %s changed within these versions. Ask for those before and after apart."
                            .formatted(name));
        }
        answer(content == Content.CHANGES ? table : start, lines);
        context.header(VERSION, String.valueOf(first));
    }

    private List<JsonNode> actions(DeltaLog.Version table, DeltaLog.Entry entry, Content content) {
        if (content == Content.CHANGES && !entry.changeFiles().isEmpty()) {
            return actions("cdf", entry.changeFiles(), table, entry).toList();
        }
        return Stream.concat(
                        actions("remove", entry.removed(), table, entry), actions("add", entry.added(), table, entry))
                .toList();
    }

    private Stream<JsonNode> actions(
            String action, List<DeltaLog.File> files, DeltaLog.Version table, DeltaLog.Entry entry) {
        log.requirePresent(entry.version(), files);
        return files.stream().map(file -> file(action, table, file, entry.version(), Optional.of(entry.timestamp())));
    }

    private Optional<String> parameter(String key) {
        return Optional.ofNullable(context.queryParam(key));
    }

    private void requireWritten() {
        if (log.latestVersion() < 0) {
            throw HttpError.notFound(name + " has not been written yet.");
        }
    }

    private long latest() {
        requireWritten();
        return log.latestVersion();
    }

    private DeltaLog.Version at(Optional<String> version, Optional<String> time) {
        if (version.isPresent() && time.isPresent()) {
            throw HttpError.badRequest("Give version or timestamp, but not both.");
        }
        long number =
                version.map(this::number).or(() -> time.map(this::lastUpTo)).orElse(latest());
        if (number > latest()) {
            throw HttpError.badRequest("%s has no version %s. Its latest is %s.".formatted(name, number, latest()));
        }
        return plain(log.version(number));
    }

    private DeltaLog.Version plain(DeltaLog.Version table) {
        if (table.readerVersion() > 1) {
            throw HttpError.badRequest(
                    name
                            + " uses Delta features that Varve cannot share, such as deletion vectors, column mapping or times without a zone.");
        }
        return table;
    }

    private long number(String text) {
        if (!text.matches("\\d{1,18}")) {
            throw HttpError.badRequest(Words.quote(text) + " is not a version.");
        }
        return Long.parseLong(text);
    }

    private static Instant time(String text) {
        try {
            return OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            throw HttpError.badRequest(Words.quote(text) + " is not a time. Write one as 2020-06-25T10:00:00Z.");
        }
    }

    private long firstFrom(String text) {
        Instant time = time(text);
        requireWritten();
        return log.historyWhile(entry -> !entry.timestamp().isBefore(time)).stream()
                .mapToLong(HistoryEntry::version)
                .min()
                .orElseThrow(() -> HttpError.badRequest("%s has no version from %s on.".formatted(name, time)));
    }

    private long lastUpTo(String text) {
        requireWritten();
        return log.versionAt(time(text));
    }

    private void answer(DeltaLog.Version table, List<JsonNode> lines) {
        context.header(VERSION, String.valueOf(table.number()))
                .header(ResponseFormat.HEADER, "responseformat=" + Words.of(format()))
                .contentType("application/x-ndjson; charset=utf-8")
                .result(Stream.concat(
                                Stream.of(format().protocol(table), format().metadata(table, name)), lines.stream())
                        .map(line -> line + "\n")
                        .collect(joining())
                        .getBytes(UTF_8));
    }

    private ResponseFormat format() {
        return ResponseFormat.askedFor(requireNonNullElse(context.header(ResponseFormat.HEADER), ""));
    }

    private JsonNode file(
            String action, DeltaLog.Version table, DeltaLog.File file, long version, Optional<Instant> committed) {
        ObjectNode link = Json.object()
                .put("url", signer.link(file))
                .put("id", Digest.of(table.id(), file.path()))
                .put("expirationTimestamp", signer.expiry().toEpochMilli());
        committed.ifPresent(time -> link.put("version", version).put("timestamp", time.toEpochMilli()));
        ObjectNode values = Json.object();
        for (ColumnInfo column : table.columns()) {
            if (table.partitionColumns().contains(column.name())) {
                String value = file.partition().get(column.name());
                values.put(
                        column.name(), value != null && column.type().equals("timestamp") ? timestamp(value) : value);
            }
        }
        return format().file(action, link, file, values);
    }

    /** The Parquet format wants a time without an offset. Spark's client would read that in its session's zone, so it keeps the Z. */
    private String timestamp(String logged) {
        boolean spark = requireNonNullElse(context.userAgent(), "").contains("Delta-Sharing-Spark");
        return spark || format() == ResponseFormat.DELTA
                ? logged
                : logged.replace('T', ' ').replace("Z", "");
    }
}
