package dev.varve.pipeline.ingest.records;

import static java.util.Objects.requireNonNull;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.FileRow;
import dev.varve.pipeline.ingest.format.Formats;
import dev.varve.project.changelog.DebeziumPlaceholders;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Debezium's change events, whole or flattened, and plain rows that come with a schema. */
final class DebeziumEvents {
    private static final Map<String, String> OPERATIONS =
            Map.of("c", "I", "r", FileRow.SNAPSHOT, "u", "U", "d", "D", "t", FileRow.TRUNCATE);
    private static final Set<String> MARKERS = Set.of("__op", "__deleted");

    private final Formats.Request request;
    private final ConnectTypes types;
    private final RecordKeys keys;
    private final Set<String> tables = new TreeSet<>();

    DebeziumEvents(Formats.Request request, ConnectTypes types) {
        this.request = request;
        this.types = types;
        this.keys = new RecordKeys(request, types);
    }

    /** @param key of the event's record, which has no value in a file */
    List<Change> changes(Datum event, Supplier<Datum> key) {
        List<String> names = event.names();
        if (names.stream().anyMatch(MARKERS::contains)) {
            return flattened(event, key);
        }
        if (event.value() == null || carriesNoRow(event)) {
            return List.of();
        }
        boolean isEvent =
                names.contains("op") && Stream.of("before", "after", "source").anyMatch(names::contains);
        if (!isEvent && event.schema() != null && !names.isEmpty()) {
            return List.of(new Change("U", types.row(event, false)));
        }
        String operation = operation(event.field("op").text());
        String table = event.field("source").field("table").text()
                + event.field("source").field("collection").text();
        if (!table.isEmpty() && tables.add(table) && tables.size() == 2) {
            request.notes()
                    .warn(
                            "tables",
                            "has events of both %s, and they are taken as changes to one table. Unless these are shards, give each a source of its own."
                                    .formatted(Words.list(tables)));
        }
        return switch (operation) {
            case FileRow.TRUNCATE -> List.of(new Change(operation, Change.NO_ROW));
            case "D" -> List.of(delete(event.field(names.contains("filter") ? "filter" : "before"), key));
            default -> upsert(operation, event, key);
        };
    }

    private static String operation(String op) {
        String operation = OPERATIONS.get(op);
        if (operation == null) {
            throw new BadRecord(
                    "it is not a Debezium change event: it has no op of c, r, u, d or t, and no __op or __deleted.");
        }
        return operation;
    }

    /** Returns whether the event is a heartbeat, a transaction mark, a schema change or a logical message. */
    private static boolean carriesNoRow(Datum event) {
        List<String> names = event.names();
        String schema = event.attribute("name");
        return (schema.isEmpty() || schema.startsWith("io.debezium."))
                && (event.field("op").text().equals("m")
                        || (!names.contains("op")
                                && (names.equals(List.of("ts_ms"))
                                        || names.contains("ddl")
                                        || names.containsAll(List.of("status", "event_count")))));
    }

    private List<Change> flattened(Datum event, Supplier<Datum> key) {
        String op = event.field("__op").text();
        String operation =
                event.field("__deleted").text().equalsIgnoreCase("true") ? "D" : op.isEmpty() ? "U" : operation(op);
        if (operation.equals(FileRow.TRUNCATE)) {
            return List.of(new Change(operation, Change.NO_ROW));
        }
        Cell.Fields row = RecordKeys.only((Cell.Fields) requireNonNull(event.value()), name -> !MARKERS.contains(name));
        Datum image = new Datum(row, event.schema());
        return List.of(operation.equals("D") ? delete(image, key) : new Change(operation, types.row(image, true)));
    }

    private Change delete(Datum before, Supplier<Datum> key) {
        Cell.Fields row = image(before);
        if ((row == null || keys.of(row).stream().allMatch(String::isEmpty))
                && key.get().value() != null) {
            return new Change("D", keys.rowOf(key.get(), true));
        }
        if (row == null) {
            throw new BadRecord(
                    "it has no row under before, so its key is unknown. Check the table's replica identity. For MongoDB, read the topic itself, or have the connector capture pre-images.");
        }
        return new Change("D", keys.deleted(before, row, key.get().names()));
    }

    private List<Change> upsert(String operation, Datum event, Supplier<Datum> key) {
        Cell.Fields before = image(event.field("before"));
        Cell.Fields after = image(event.field("after"));
        if (after == null) {
            throw new BadRecord(
                    "it has no row under after. For MongoDB, set the connector's capture.mode to change_streams_update_full.");
        }
        if (operation.equals("I")
                && after.values().stream()
                        .anyMatch(cell ->
                                cell instanceof Cell.Text text && text.text().equals(DebeziumPlaceholders.TEXT))) {
            request.notes()
                    .warn(
                            "placeholder",
                            "has a new key without one of its large values, as after a change of the primary key, so models see null there. Set the table's replica identity to FULL.");
        }
        if (before == null && operation.equals("U") && !(event.field("after").value() instanceof Cell.Text)) {
            keys.warnOfAnotherKey(key.get().names());
        }
        // Debezium splits a changed primary key into two events itself. The source's key may be another.
        return before != null
                        && !keys.of(before).contains("")
                        && !keys.of(before).equals(keys.of(after))
                ? List.of(new Change("D", before), new Change(operation, after))
                : List.of(new Change(operation, after));
    }

    private Cell.@Nullable Fields image(Datum image) {
        if (image.value() instanceof Cell.Text document) {
            return MongoDocuments.row(document.text(), request.known());
        }
        if (image.names().size() == 1
                && image.names().get(0).matches("(.*\\.)?Value")
                && image.field(image.names().get(0)).value() instanceof Cell.Fields) {
            throw new BadRecord(
                    "it is in Avro's JSON encoding, which wraps each value in the name of its type. Read the topic with its registry, or have the events written by Kafka Connect's JsonConverter.");
        }
        return image.value() instanceof Cell.Fields ? types.row(image, true) : null;
    }
}
