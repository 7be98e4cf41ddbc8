package dev.varve.ingest.typing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.ingest.format.Cell;
import dev.varve.value.ColumnNames;
import dev.varve.value.ColumnType;
import dev.varve.value.Json;
import dev.varve.value.Scalar;
import dev.varve.value.Schema;
import dev.varve.value.Words;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What stands at one place in the rows: single values, a struct, an array or a map. */
final class Shape {
    private enum Form {
        LEAF,
        STRUCT,
        ARRAY,
        MAP
    }

    private final Spot spot;
    private final Typing.Context context;
    private final Leaf leaf;
    private final Set<Form> seen = EnumSet.noneOf(Form.class);
    private final Slots fields;
    private @Nullable Form form;
    private @Nullable Shape keys;
    private @Nullable Shape items;

    Shape(Spot spot, JsonNode stored, Typing.Context context) {
        this.spot = spot;
        this.context = context;
        this.leaf = new Leaf(stored);
        this.fields = new Slots(spot::field, stored.path("fields"), context);
        this.form = stored.has("fields")
                ? Form.STRUCT
                : stored.has("keys")
                        ? Form.MAP
                        : stored.has("items") ? Form.ARRAY : leaf.type() == Scalar.UNKNOWN ? null : Form.LEAF;
        this.keys = stored.has("keys") ? newKeys(stored.path("keys")) : null;
        this.items =
                stored.has("items") ? newItems(stored.path("items"), stored.has("keys") ? Form.MAP : Form.ARRAY) : null;
        context.leaves().add(leaf);
    }

    private Shape newKeys(JsonNode stored) {
        return new Shape(spot.then(" keys", "unnest(map_keys(v))"), stored, context);
    }

    private Shape newItems(JsonNode stored, Form of) {
        return new Shape(spot.then("[]", of == Form.MAP ? "unnest(map_values(v))" : "unnest(v)"), stored, context);
    }

    private Shape keys() {
        keys = keys == null ? newKeys(Json.object()) : keys;
        return keys;
    }

    private Shape items(Form of) {
        items = items == null ? newItems(Json.object(), of) : items;
        return items;
    }

    Leaf leaf() {
        return leaf;
    }

    void declare(ColumnType type) {
        if (type instanceof ColumnType.Struct struct) {
            form = Form.STRUCT;
            struct.fields()
                    .columns()
                    .forEach(field -> fields.declare(ColumnNames.normalize(field.name()), List.of())
                            .shape()
                            .declare(field.type()));
        } else if (type instanceof ColumnType.MapOf map) {
            form = Form.MAP;
            keys().declare(map.key());
            items(Form.MAP).declare(map.value());
        } else if (type instanceof ColumnType.Array array) {
            form = Form.ARRAY;
            items(Form.ARRAY).declare(array.element());
        } else {
            form = Form.LEAF;
            leaf.declare(type);
        }
    }

    private static Form formOf(Cell cell) {
        return cell instanceof Cell.Fields
                ? Form.STRUCT
                : cell instanceof Cell.Items ? Form.ARRAY : cell instanceof Cell.Entries ? Form.MAP : Form.LEAF;
    }

    /** A JSON object may fill a map. */
    private Cell adapted(Cell cell) {
        if (form != Form.MAP || !(cell instanceof Cell.Fields object)) {
            return cell;
        }
        List<@Nullable Cell> names = new ArrayList<>();
        object.names().forEach(name -> names.add(new Cell.Text(name, Cell.Origin.JSON)));
        return new Cell.Entries(names, object.values());
    }

    void observe(@Nullable Cell given) {
        if (given == null || context.isNull(given)) {
            return;
        }
        Cell cell = adapted(given);
        if (form != null && form != formOf(cell)) {
            return;
        }
        seen.add(formOf(cell));
        if (cell instanceof Cell.Fields struct) {
            fields.observe(struct.names(), struct.values());
        } else if (cell instanceof Cell.Items array) {
            array.values().forEach(items(Form.ARRAY)::observe);
        } else if (cell instanceof Cell.Entries map) {
            map.keys().forEach(keys()::observe);
            map.values().forEach(items(Form.MAP)::observe);
        } else {
            leaf.observe(cell);
        }
    }

    void decide(Clues clues) {
        // Values of several forms have only their JSON text in common.
        if (form == null && seen.size() > 1 && !leaf.mustBeTime()) {
            form = Form.LEAF;
            leaf.declare(Scalar.STRING);
        }
        Form shown = form != null
                ? form
                : seen.size() == 1 && !leaf.mustBeTime() ? seen.iterator().next() : Form.LEAF;
        switch (shown) {
            case LEAF -> leaf.decide(spot, clues);
            case STRUCT -> fields.all().forEach(field -> field.shape().decide(clues));
            case ARRAY, MAP ->
                Stream.of(keys, items)
                        .filter(Objects::nonNull)
                        .forEach(inner -> requireNonNull(inner).decide(clues));
        }
        form = (shown == Form.LEAF && leaf.type() == Scalar.UNKNOWN)
                        || (shown == Form.STRUCT && fields.all().isEmpty())
                ? null
                : shown;
    }

    ColumnType type() {
        return switch (requireNonNullElse(form, Form.LEAF)) {
            case LEAF -> leaf.type();
            case STRUCT ->
                new ColumnType.Struct(
                        new Schema(fields.all().stream().map(Slot::column).toList()));
            case ARRAY -> new ColumnType.Array(items(Form.ARRAY).type());
            case MAP -> new ColumnType.MapOf(keys().type(), items(Form.MAP).type());
        };
    }

    /** The value as text, or as lists and maps of text. */
    @Nullable
    Object convert(@Nullable Cell given) {
        if (given == null
                || context.isNull(given)
                || (form == null
                        && given instanceof Cell.Fields empty
                        && empty.names().isEmpty())) {
            return null;
        }
        Cell cell = adapted(given);
        if (form == null || form == Form.LEAF) {
            return Conversion.convert(cell, leaf, spot, context.zone());
        }
        if (form != formOf(cell)) {
            throw new Misfit(
                    "%s in %s is not a %s.".formatted(Words.quote(Cell.textOf(cell)), spot, type().stored()),
                    "Take it as JSON text with columns: {%s: {type: string}}, or ".formatted(spot.column()));
        }
        if (cell instanceof Cell.Items array) {
            return array.values().stream().map(items(Form.ARRAY)::convert).toList();
        }
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        if (cell instanceof Cell.Fields struct) {
            List<Slot> slots = fields.match(struct.names());
            IntStream.range(0, slots.size())
                    .forEach(i -> entries.put(
                            slots.get(i).name(),
                            slots.get(i).shape().convert(struct.values().get(i))));
        } else if (cell instanceof Cell.Entries map) {
            IntStream.range(0, map.keys().size())
                    .forEach(i -> entries.put(
                            String.valueOf(keys().convert(map.keys().get(i))),
                            items(Form.MAP).convert(map.values().get(i))));
        }
        return entries;
    }

    ObjectNode store(ObjectNode json) {
        switch (requireNonNullElse(form, Form.LEAF)) {
            case LEAF -> leaf.store(json);
            case STRUCT -> json.set("fields", fields.store());
            case ARRAY -> items(Form.ARRAY).store(json.putObject("items"));
            case MAP -> {
                keys().store(json.putObject("keys"));
                items(Form.MAP).store(json.putObject("items"));
            }
        }
        return json;
    }
}
