package dev.varve.pipeline.ingest.records;

import dev.varve.pipeline.ingest.format.Cell;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A value, and what Kafka Connect's schema says of it.
 *
 * @param schema null where there is none
 */
record Datum(@Nullable Cell value, @Nullable Cell schema) {
    /** Takes a value out of Connect's envelope, if it is in one. */
    static Datum unwrapped(@Nullable Cell cell) {
        return cell instanceof Cell.Fields fields
                        && fields.names().contains("payload")
                        && Set.of("schema", "payload").containsAll(fields.names())
                ? new Datum(fields.get("payload"), fields.get("schema"))
                : new Datum(cell, null);
    }

    static @Nullable Cell get(@Nullable Cell object, String name) {
        return object instanceof Cell.Fields fields ? fields.get(name) : null;
    }

    List<String> names() {
        return value instanceof Cell.Fields fields ? fields.names() : List.of();
    }

    Datum field(String name) {
        return new Datum(get(value, name), fieldSchema(name));
    }

    /** The fields in order, in time that grows no faster than their number as long as the schema has the same order. */
    List<Datum> fields() {
        List<@Nullable Cell> schemas = get(schema, "fields") instanceof Cell.Items items ? items.values() : List.of();
        List<Datum> all = new ArrayList<>();
        if (value instanceof Cell.Fields fields) {
            for (int i = 0; i < fields.names().size(); i++) {
                String name = fields.names().get(i);
                boolean inPlace = i < schemas.size()
                        && Cell.textOf(get(schemas.get(i), "field")).equals(name);
                all.add(new Datum(fields.values().get(i), inPlace ? schemas.get(i) : fieldSchema(name)));
            }
        }
        return all;
    }

    private @Nullable Cell fieldSchema(String name) {
        return get(schema, "fields") instanceof Cell.Items fields
                ? fields.values().stream()
                        .filter(field -> Cell.textOf(get(field, "field")).equals(name))
                        .findFirst()
                        .orElse(null)
                : null;
    }

    String text() {
        return Cell.textOf(value);
    }

    /** Returns an attribute of the schema, such as {@code type} or {@code name}. */
    String attribute(String name) {
        return Cell.textOf(get(schema, name));
    }
}
