package dev.varve.ingest.format;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A file of Debezium's change events. Events without a row get no row number. */
record DebeziumFile(JsonFile json, List<String> key) implements RowFile {

    @Override
    public Cursor<FileRow> rows() throws IOException {
        DebeziumEvents events = new DebeziumEvents(key);
        AtomicLong count = new AtomicLong();
        return Cursor.flat(json.values(), value -> {
            List<FileRow> changes = events.changes(value, count.get() + 1);
            count.addAndGet(changes.isEmpty() ? 0 : 1);
            return changes;
        });
    }
}
