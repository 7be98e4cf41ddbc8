package dev.varve.pipeline.ingest.records;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.pipeline.ingest.format.JsonFile;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.TableColumns;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** MongoDB's documents and keys, which Debezium writes as text in extended JSON. */
final class MongoDocuments {
    private MongoDocuments() {}

    static Cell.Fields row(String json, TableColumns known) {
        try {
            if (JsonFile.parse(json) instanceof Cell.Fields document) {
                return fields(document, known::typeOf);
            }
            throw new BadRecord("its document is not a JSON object.");
        } catch (IOException | IllegalArgumentException | DateTimeException e) {
            throw new BadRecord("its document is not valid extended JSON.");
        }
    }

    /** Returns the id in a record's key as a document, or null if the key is not of MongoDB's form. */
    static Cell.@Nullable Fields key(Datum key, TableColumns known) {
        if (!key.names().equals(List.of("id")) || !(key.field("id").value() instanceof Cell.Text id)) {
            return null;
        }
        // Digits may as well be the text key of another database. As a field, they fit a column of either type.
        if (id.text().matches("-?\\d+")) {
            return new Cell.Fields(List.of("id"), List.of(new Cell.Text(id.text(), Cell.Origin.FIELD)));
        }
        return id.text().matches("(?s)\\{ ?\".*}|\".*\"") ? row("{\"_id\": " + id.text() + "}", known) : null;
    }

    private static Cell.Fields fields(Cell.Fields object, Function<String, ColumnType> types) {
        List<@Nullable Cell> values = new ArrayList<>();
        for (int i = 0; i < object.names().size(); i++) {
            values.add(decode(object.values().get(i), types.apply(object.names().get(i))));
        }
        return new Cell.Fields(object.names(), values);
    }

    /** A column that holds the wrappers as structs goes on doing so. */
    private static @Nullable Cell decode(@Nullable Cell cell, ColumnType target) {
        if (cell instanceof Cell.Items items) {
            List<@Nullable Cell> values = new ArrayList<>();
            items.values()
                    .forEach(item -> values.add(
                            decode(item, target instanceof ColumnType.Array array ? array.element() : Scalar.UNKNOWN)));
            return new Cell.Items(values);
        }
        if (!(cell instanceof Cell.Fields object) || object.names().isEmpty()) {
            return cell;
        }
        if (target instanceof ColumnType.Struct struct) {
            return fields(
                    object,
                    name -> struct.fields().type(ColumnNames.normalize(name)).orElse(Scalar.UNKNOWN));
        }
        Cell inner = object.values().get(0);
        String text = Cell.textOf(inner);
        return switch (object.names().get(0)) {
            case "$oid", "$uuid", "$symbol" -> new Cell.Text(text, Cell.Origin.TYPED);
            case "$numberInt", "$numberLong" -> new Cell.Numeric(Long.toString(Long.parseLong(text)));
            case "$numberDouble" -> new Cell.Typed(Scalar.DOUBLE, Double.toString(Double.parseDouble(text)));
            case "$numberDecimal" ->
                text.matches(".*\\d")
                        ? new Cell.Numeric(new BigDecimal(text).toString())
                        : new Cell.Typed(Scalar.DOUBLE, text);
            case "$date" ->
                new Cell.Typed(
                        Scalar.TIMESTAMP,
                        inner instanceof Cell.Text
                                ? text
                                : Instant.ofEpochMilli(Long.parseLong(Cell.textOf(decode(inner, Scalar.UNKNOWN))))
                                        .toString());
            case "$binary" ->
                new Cell.Typed(
                        Scalar.BINARY,
                        HexFormat.of()
                                .formatHex(Base64.getDecoder()
                                        .decode(
                                                inner instanceof Cell.Fields parts
                                                        ? Cell.textOf(parts.get("base64"))
                                                        : text)));
            default -> fields(object, name -> Scalar.UNKNOWN);
        };
    }
}
