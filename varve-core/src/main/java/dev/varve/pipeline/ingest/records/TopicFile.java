package dev.varve.pipeline.ingest.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.Cursor;
import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.format.Formats;
import dev.varve.pipeline.ingest.format.JsonFile;
import dev.varve.pipeline.ingest.format.RowFile;
import dev.varve.project.MetadataColumn;
import dev.varve.project.Source;
import dev.varve.project.SourceFormat;
import dev.varve.shared.error.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A partition's {@link TopicRecords} as rows. A row's number is its offset plus one. */
public final class TopicFile implements RowFile {
    /** While the table has no columns, this holds the topic even under quarantine, which would use all of it up. */
    private static final String UNDECODED =
            "it begins as a record behind a schema registry does. Set registry under kafka.";

    private static final Datum NOTHING = new Datum(null, null);

    private final Formats.Request request;
    private final Source source;
    private final ConnectTypes types;
    private final DebeziumEvents events;
    private final RecordMetadata metadata;
    private final Map<String, Optional<Cell>> schemas = new HashMap<>();

    public TopicFile(Formats.Request request) {
        this.request = request;
        this.source = request.source();
        this.types = new ConnectTypes(request);
        this.events = new DebeziumEvents(request, types);
        this.metadata = new RecordMetadata(request, types);
    }

    private boolean ofDebezium() {
        return source.is(SourceFormat.DEBEZIUM);
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        TopicRecords.Reader messages = new TopicRecords.Reader(request.file());
        Set<ByteBuffer> deleted = new HashSet<>();
        messages.loadedBefore()
                .filter(this::isDeleteEvent)
                .map(TopicRecords.Message::key)
                .ifPresent(key -> deleted.add(ByteBuffer.wrap(key.bytes())));
        return Cursor.flat(messages, message -> {
            try {
                return rows(message, deleted, messages.partitions());
            } catch (BadRecord e) {
                if (UNDECODED.equals(e.getMessage()) && request.known().areNew()) {
                    throw new Failure(
                            "its records begin as those behind a schema registry do. Set registry under kafka.", e);
                }
                return List.of(FileRow.bad(message.offset() + 1, 0, Failure.messageOf(e), () -> raw(message)));
            }
        });
    }

    private boolean isDeleteEvent(TopicRecords.Message message) {
        Set<ByteBuffer> deleted = new HashSet<>();
        try {
            rows(message, deleted, 1);
        } catch (BadRecord e) {
            // It was quarantined, so its tombstone is all that deletes the key.
            return false;
        }
        return !deleted.isEmpty();
    }

    /** @param deleted the keys whose last record so far is a delete event. The tombstone that follows one says nothing new */
    private List<FileRow> rows(TopicRecords.Message message, Set<ByteBuffer> deleted, int partitions) {
        TopicRecords.Payload givenKey = message.key();
        ByteBuffer keyBytes = givenKey == null ? null : ByteBuffer.wrap(givenKey.bytes());
        Supplier<Datum> key = () -> givenKey == null ? NOTHING : key(givenKey);
        Datum value = message.value() == null ? NOTHING : value(message.value());
        // Some versions of Connect write a tombstone as an envelope with nothing in it.
        boolean isTombstone = message.value() == null || (value.value() == null && keyBytes != null && ofDebezium());
        boolean wasDeleted = keyBytes != null && deleted.remove(keyBytes);
        List<Change> changes = isTombstone
                ? wasDeleted ? List.of() : tombstone(key)
                : ofDebezium()
                        ? events.changes(value, () -> isReadable(givenKey) ? key.get() : NOTHING)
                        : List.of(plain(value));
        if (!isTombstone && !ofDebezium() && source.delivery() == Source.Delivery.CDC && isReadable(givenKey)) {
            new RecordKeys(request, types)
                    .warnOfAnotherKey(key.get(), changes.get(0).row());
        }
        if (keyBytes != null
                && !isTombstone
                && changes.size() == 1
                && changes.get(0).deletes()) {
            deleted.add(keyBytes);
        }
        RecordMetadata.Around around = new RecordMetadata.Around(value, key, message.timestamp(), message.headers());
        List<FileRow> rows = changes.stream()
                .map(change -> metadata.row(change, around, message.offset() + 1, 0, () -> raw(message)))
                .toList();
        if (partitions > 1
                && rows.stream().anyMatch(row -> FileRow.TRUNCATE.equals(row.operation()) && !isOrdered(row))) {
            throw new BadRecord(
                    "it truncates the table, and nothing says which records of the other partitions came before it. "
                            + "Order them by the database's log, as with metadata: {lsn: source.lsn} and order_by: lsn.");
        }
        return rows;
    }

    private boolean isOrdered(FileRow truncate) {
        List<String> orderBy = source.rules().orderBy();
        return !orderBy.isEmpty() && new Cell.Fields(truncate.names(), truncate.cells()).get(orderBy.get(0)) != null;
    }

    private Change plain(Datum value) {
        if (!(value.value() instanceof Cell.Fields given)) {
            throw new BadRecord("it is not a JSON object.");
        }
        // In a topic of plain rows, where only a tombstone deletes, every other record is an update.
        boolean updates = source.delivery() == Source.Delivery.CDC
                && given.names().stream().map(types::columnOf).noneMatch("op"::equals);
        return new Change(updates ? "U" : null, value.schema() == null ? given : types.row(value, false));
    }

    private List<Change> tombstone(Supplier<Datum> key) {
        if (source.delivery() == Source.Delivery.EVENTS) {
            request.notes().warn("tombstones", "has tombstones, which hold no event and are skipped.");
            return List.of();
        }
        if (source.delivery() != Source.Delivery.CDC) {
            throw new BadRecord("it is a tombstone. To delete its key, the source needs delivery: cdc.");
        }
        boolean keyIsMetadata = source.intake().changes().metadata().stream()
                .anyMatch(column -> column.part() == MetadataColumn.Part.KEY
                        && source.rules().key().equals(List.of(column.column())));
        return List.of(new Change(
                "D", keyIsMetadata ? Change.NO_ROW : new RecordKeys(request, types).rowOf(key.get(), ofDebezium())));
    }

    private Datum value(TopicRecords.Payload payload) {
        if (payload.problem().isEmpty() && payload.bytes().length > 0 && payload.bytes()[0] == 0) {
            throw new BadRecord(UNDECODED);
        }
        try {
            Cell cell = JsonFile.parse(text(payload, "it"));
            if (!payload.schema().isEmpty()) {
                return new Datum(cell, schema(payload.schema()));
            }
            // A table that holds the envelope as two columns goes on doing so.
            boolean unwraps = ofDebezium()
                    || (Datum.get(Datum.get(cell, "schema"), "fields") != null
                            && !request.known().test("schema"));
            return unwraps ? Datum.unwrapped(cell) : new Datum(cell, null);
        } catch (IOException e) {
            throw new BadRecord("it is not valid JSON: "
                    + (e instanceof JsonProcessingException json ? JsonFile.brief(json) : e.getMessage()) + ".");
        }
    }

    private Datum key(TopicRecords.Payload payload) {
        String text = text(payload, "its key");
        try {
            Cell cell = JsonFile.parse(text);
            if (!payload.schema().isEmpty()) {
                return new Datum(cell, schema(payload.schema()));
            }
            if (cell instanceof Cell.Fields || cell instanceof Cell.Text) {
                return Datum.unwrapped(cell);
            }
        } catch (IOException e) {
            // It is a bare key.
        }
        if (text.indexOf(0) >= 0) {
            throw new BadRecord(
                    "its key is binary, and a tombstone needs one that is text, JSON, or behind the registry that is set under kafka.");
        }
        // A bare key is as untyped as a field of a CSV file.
        return text.isEmpty() ? NOTHING : new Datum(new Cell.Text(text, Cell.Origin.FIELD), null);
    }

    private boolean isReadable(TopicRecords.@Nullable Payload key) {
        try {
            return key != null && key(key).value() != null;
        } catch (BadRecord e) {
            return false;
        }
    }

    private @Nullable Cell schema(String json) throws IOException {
        if (!schemas.containsKey(json)) {
            schemas.put(json, Optional.ofNullable(JsonFile.parse(json)));
        }
        return requireNonNull(schemas.get(json)).orElse(null);
    }

    private static String text(TopicRecords.Payload payload, String what) {
        if (!payload.problem().isEmpty()) {
            throw new BadRecord(what + " " + payload.problem());
        }
        return utf8(payload.bytes())
                .orElseThrow(() -> new BadRecord(what + " is not UTF-8 text, so its raw form is in base64."));
    }

    private static Optional<String> utf8(byte[] bytes) {
        try {
            return Optional.of(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            return Optional.empty();
        }
    }

    /** The value, or a tombstone's key. */
    private static String raw(TopicRecords.Message message) {
        TopicRecords.Payload payload = message.value() == null ? message.key() : message.value();
        return payload == null
                ? ""
                : utf8(payload.bytes())
                        .filter(text -> text.indexOf(0) < 0)
                        .orElseGet(() -> Base64.getEncoder().encodeToString(payload.bytes()));
    }
}
