package dev.varve.pipeline.ingest.records;

import dev.varve.pipeline.ingest.format.Cursor;
import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.format.Formats;
import dev.varve.pipeline.ingest.format.JsonFile;
import dev.varve.pipeline.ingest.format.RowFile;
import dev.varve.shared.error.Failure;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A file of Debezium's change events. Events without a row get no row number. */
public final class DebeziumFile implements RowFile {
    private static final Datum NO_KEY = new Datum(null, null);

    private final JsonFile json;
    private final DebeziumEvents events;
    private final RecordMetadata metadata;

    private DebeziumFile(JsonFile json, Formats.Request request) {
        ConnectTypes types = new ConnectTypes(request);
        this.json = json;
        this.events = new DebeziumEvents(request, types);
        this.metadata = new RecordMetadata(request, types);
    }

    public static RowFile open(Formats.Request request) throws IOException {
        return new DebeziumFile(Formats.openJson(request), request);
    }

    @Override
    public Cursor<FileRow> rows() throws IOException {
        AtomicLong count = new AtomicLong();
        return Cursor.flat(json.values(), value -> {
            List<FileRow> rows = rows(value, count.get() + 1);
            count.addAndGet(rows.isEmpty() ? 0 : 1);
            return rows;
        });
    }

    private List<FileRow> rows(JsonFile.Value value, long number) {
        try {
            if (value.problem() != null) {
                throw new BadRecord(value.problem());
            }
            Datum event = Datum.unwrapped(value.cell());
            String time = event.field(event.names().contains("__ts_ms") ? "__ts_ms" : "ts_ms")
                    .text();
            RecordMetadata.Around around = new RecordMetadata.Around(
                    event, () -> NO_KEY, time.matches("\\d{1,14}") ? Long.parseLong(time) : -1, Map.of());
            return events.changes(event, () -> NO_KEY).stream()
                    .map(change -> metadata.row(change, around, number, value.line(), value.raw()))
                    .toList();
        } catch (BadRecord e) {
            return List.of(FileRow.bad(number, value.line(), Failure.messageOf(e), value.raw()));
        }
    }
}
