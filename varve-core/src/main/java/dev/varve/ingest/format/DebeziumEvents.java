package dev.varve.ingest.format;

import dev.varve.schema.ColumnNames;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Debezium's change events as JSON, with or without Kafka Connect's schema envelope. */
record DebeziumEvents(List<String> key) {
    private static final Map<String, String> OPERATIONS = Map.of("c", "I", "r", "I", "u", "U", "d", "D");

    List<FileRow> changes(JsonFile.Value value, long number) {
        Function<String, List<FileRow>> bad =
                problem -> List.of(FileRow.bad(number, value.line(), problem, value.raw()));
        if (value.problem() != null) {
            return bad.apply(value.problem());
        }
        boolean enveloped = value.cell() instanceof Cell.Fields fields
                && fields.names().contains("payload")
                && !fields.names().contains("op");
        Cell payload = enveloped ? ConnectTypes.field(value.cell(), "payload") : value.cell();
        if (payload == null || carriesNoRow(payload)) {
            return List.of();
        }
        String op = Cell.textOf(ConnectTypes.field(payload, "op"));
        String operation = OPERATIONS.get(op);
        if (operation == null) {
            return bad.apply(
                    op.equals("t")
                            ? "it truncates the table, which no change to a key can express. Take a new snapshot into a new source."
                            : "it is not a Debezium change event: it has no op of c, r, u or d.");
        }
        Cell schema = enveloped ? ConnectTypes.field(value.cell(), "schema") : null;
        try {
            Cell.Fields before = image(payload, schema, "before");
            Cell.Fields row = op.equals("d") ? before : image(payload, schema, "after");
            if (row == null) {
                return bad.apply("it has no row under %s, so its key is unknown. Check the table's replica identity."
                        .formatted(op.equals("d") ? "before" : "after"));
            }
            FileRow change = new FileRow(number, value.line(), row.names(), row.values(), operation, null, value.raw());
            // Debezium splits a changed primary key into two events itself. The source's key may be another.
            boolean moved = before != null
                    && !keyOf(before).contains("")
                    && !keyOf(before).equals(keyOf(row));
            return before != null && moved
                    ? List.of(
                            new FileRow(number, value.line(), before.names(), before.values(), "D", null, value.raw()),
                            change)
                    : List.of(change);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException | IOException e) {
            return bad.apply("a value does not fit the event's own schema: " + e.getMessage() + ".");
        }
    }

    /** Returns whether the event is a heartbeat, a transaction mark, a schema change or a logical message. */
    private static boolean carriesNoRow(Cell payload) {
        if (!(payload instanceof Cell.Fields event)) {
            return false;
        }
        return Cell.textOf(event.get("op")).equals("m")
                || (event.get("op") == null
                        && (event.names().equals(List.of("ts_ms"))
                                || event.names().contains("ddl")
                                || event.names().containsAll(List.of("status", "event_count"))));
    }

    private static Cell.@Nullable Fields image(Cell payload, @Nullable Cell schema, String side) throws IOException {
        Cell image = ConnectTypes.field(payload, side);
        // MongoDB's documents come as JSON text.
        Cell row = image instanceof Cell.Text text
                ? JsonFile.parse(text.text())
                : ConnectTypes.decode(image, ConnectTypes.fieldSchema(schema, side));
        return row instanceof Cell.Fields fields ? fields : null;
    }

    private List<String> keyOf(Cell.Fields row) {
        return key.stream()
                .map(column -> row.names().stream()
                        .filter(name -> ColumnNames.fold(name).equals(ColumnNames.fold(column)))
                        .findFirst()
                        .map(name -> Cell.textOf(row.get(name)))
                        .orElse(""))
                .toList();
    }
}
