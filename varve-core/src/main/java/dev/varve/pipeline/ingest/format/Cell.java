package dev.varve.pipeline.ingest.format;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.text.Json;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A value as its file gives it. Null stands for no value. */
public sealed interface Cell {
    /** Text, which may spell something else. */
    record Text(String text, Origin origin) implements Cell {}

    /** Where a text came from, which decides what other types it may be read as. */
    enum Origin {
        /** A CSV field may spell anything. */
        FIELD,
        /** A workbook's text may be a date, and fits a column of numbers, but does not make one. */
        SHEET,
        /** A JSON string may be a date. */
        JSON,
        /** A format with types of its own has said that it is text. */
        TYPED
    }

    /** A number in JSON's spelling, of no stated type. */
    record Numeric(String text) implements Cell {}

    /** @param text in ISO or JSON spelling; binary data as hexadecimal digits */
    record Typed(ColumnType type, String text) implements Cell {}

    record Fields(List<String> names, List<@Nullable Cell> values) implements Cell {
        public @Nullable Cell get(String name) {
            int position = names.indexOf(name);
            return position < 0 ? null : values.get(position);
        }
    }

    record Items(List<@Nullable Cell> values) implements Cell {}

    record Entries(List<@Nullable Cell> keys, List<@Nullable Cell> values) implements Cell {}

    /** A single value as it was spelled, and anything else as JSON. */
    static String textOf(@Nullable Cell cell) {
        if (cell instanceof Text text) {
            return text.text();
        }
        if (cell instanceof Typed typed) {
            return typed.text();
        }
        return cell instanceof Numeric number ? number.text() : cell == null ? "" : json(cell);
    }

    static String json(@Nullable Cell cell) {
        if (cell instanceof Items items) {
            return items.values().stream().map(Cell::json).collect(joining(",", "[", "]"));
        }
        if (cell instanceof Entries entries) {
            return json(new Fields(entries.keys().stream().map(Cell::textOf).toList(), entries.values()));
        }
        if (cell instanceof Fields fields) {
            return IntStream.range(0, fields.names().size())
                    .mapToObj(i -> Json.quote(fields.names().get(i)) + ":"
                            + json(fields.values().get(i)))
                    .collect(joining(",", "{", "}"));
        }
        boolean bare = cell instanceof Numeric
                || (cell instanceof Typed typed
                        && typed.type() != Scalar.BINARY
                        && typed.text().matches("true|false|-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?"));
        return cell == null ? "null" : bare ? textOf(cell) : Json.quote(textOf(cell));
    }
}
