package dev.varve.ingest.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.varve.project.IntakeSettings;
import dev.varve.project.Source;
import dev.varve.schema.ColumnNames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A partition's {@link TopicRecords} as rows. A row's number is its offset plus one. */
final class TopicFile implements RowFile {
    private final Path file;
    private final Source source;
    private final FileNotes notes;

    TopicFile(Path file, Source source, FileNotes notes) {
        this.notes = notes;
        this.file = file;
        this.source = source;
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        return Cursor.flat(TopicRecords.read(file), this::rows);
    }

    private List<FileRow> rows(TopicRecords.Message message) {
        long number = message.offset() + 1;
        if (message.value() == null) {
            return tombstone(number, message.key());
        }
        JsonFile.Value value = value(message.value());
        if (source.is(IntakeSettings.Format.DEBEZIUM)) {
            return new DebeziumEvents(source.rules().key()).changes(value, number);
        }
        // In a topic of plain rows, where only a tombstone deletes, every other record is an update.
        boolean plain = source.delivery() == Source.Delivery.CDC
                && value.cell() instanceof Cell.Fields fields
                && fields.names().stream()
                        .noneMatch(name -> ColumnNames.fold(name).equals("op"));
        return List.of(value.row(number, plain ? "U" : null));
    }

    private List<FileRow> tombstone(long number, byte @Nullable [] key) {
        // Debezium sends a tombstone after the delete event, which already says the same.
        if (source.is(IntakeSettings.Format.DEBEZIUM) || source.delivery() == Source.Delivery.EVENTS) {
            if (source.delivery() == Source.Delivery.EVENTS) {
                notes.warn("tombstones", "has tombstones, which hold no event and are skipped.");
            }
            return List.of();
        }
        String text = key == null ? "" : new String(key, UTF_8);
        List<String> columns = source.rules().key();
        JsonFile.Value given = value(text.getBytes(UTF_8));
        if (source.delivery() != Source.Delivery.CDC
                || (!(given.cell() instanceof Cell.Fields) && columns.size() > 1)) {
            return List.of(FileRow.bad(
                    number,
                    0,
                    "it is a tombstone. To delete its key, the source needs delivery: cdc, and the record a key that is one value or a JSON object.",
                    () -> text));
        }
        // A bare key is as untyped as a field of a CSV file.
        Cell bare = given.cell() instanceof Cell.Text
                ? given.cell()
                : text.isEmpty() ? null : new Cell.Text(text, Cell.Origin.FIELD);
        return List.of(
                given.cell() instanceof Cell.Fields
                        ? given.row(number, "D")
                        : new FileRow(number, 0, columns, Collections.singletonList(bare), "D", null, () -> text));
    }

    private static JsonFile.Value value(byte[] bytes) {
        try {
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return new JsonFile.Value(0, JsonFile.parse(text), null, () -> text);
        } catch (CharacterCodingException e) {
            return new JsonFile.Value(
                    0,
                    null,
                    "it is not UTF-8 text, so its raw form is in base64.",
                    () -> Base64.getEncoder().encodeToString(bytes));
        } catch (IOException e) {
            return new JsonFile.Value(
                    0,
                    null,
                    "it is not valid JSON: "
                            + (e instanceof JsonProcessingException json ? JsonFile.brief(json) : e.getMessage()) + ".",
                    () -> new String(bytes, UTF_8));
        }
    }
}
