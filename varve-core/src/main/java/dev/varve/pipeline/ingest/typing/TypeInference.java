package dev.varve.pipeline.ingest.typing;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.varve.pipeline.ingest.format.Cell;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.SettledType;
import dev.varve.shared.text.Words;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Infers the type of one column or field: a scalar, a struct, an array or a map. */
final class TypeInference implements Serializable {
    private enum Form {
        LEAF,
        STRUCT,
        ARRAY,
        MAP
    }

    private final ColumnPath path;
    private final SchemaInference.Context context;
    private final ScalarInference scalar;
    private final ZoneId zone;
    private final Set<Form> seen = EnumSet.noneOf(Form.class);
    private final ColumnMatcher fields;
    private @Nullable Form form;
    private @Nullable TypeInference keys;
    private @Nullable TypeInference items;

    TypeInference(ColumnPath path, SettledType stored, SchemaInference.Context context) {
        this.path = path;
        this.context = context;
        this.zone = context.source().intake().zoneOf(path.column(), context.zone());
        this.scalar = new ScalarInference(
                stored instanceof SettledType.Single single ? single : SettledType.NONE,
                context.recentSpellings(),
                zone,
                context.source().intake().dialect().locale());
        this.fields = new ColumnMatcher(
                Optional.of(path), stored instanceof SettledType.Struct struct ? struct.fields() : List.of(), context);
        fields.expectKeys();
        if (stored instanceof SettledType.MapOf map) {
            form = Form.MAP;
            keys = newKeys(map.keys());
            items = newItems(map.items(), Form.MAP);
        } else if (stored instanceof SettledType.Array array) {
            form = Form.ARRAY;
            items = newItems(array.items(), Form.ARRAY);
        } else if (stored instanceof SettledType.Struct) {
            form = Form.STRUCT;
        } else if (scalar.type() != Scalar.UNKNOWN) {
            form = Form.LEAF;
        }
        context.scalars().add(scalar);
    }

    private TypeInference newKeys(SettledType stored) {
        return new TypeInference(path.then(" keys", "unnest(map_keys(v))"), stored, context);
    }

    private TypeInference newItems(SettledType stored, Form of) {
        return new TypeInference(
                path.then("[]", of == Form.MAP ? "unnest(map_values(v))" : "unnest(v)"), stored, context);
    }

    private TypeInference keys() {
        keys = keys == null ? newKeys(SettledType.NONE) : keys;
        return keys;
    }

    private TypeInference items(Form of) {
        items = items == null ? newItems(SettledType.NONE, of) : items;
        return items;
    }

    ScalarInference scalar() {
        return scalar;
    }

    ZoneId zone() {
        return zone;
    }

    void declare(ColumnType type) {
        if (type instanceof ColumnType.Struct struct) {
            form = Form.STRUCT;
            struct.fields()
                    .columns()
                    .forEach(field -> fields.declare(ColumnNames.normalize(field.name()), List.of())
                            .typeInference()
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
            scalar.declare(type);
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
            scalar.observe(cell);
        }
    }

    /** See {@link ColumnMatcher#align}. */
    boolean align(TypeInference other) {
        if (items == null && other.items != null) {
            items = new TypeInference(other.items.path, SettledType.NONE, context);
        }
        return fields.align(other.fields)
                && (other.keys == null || keys().align(other.keys))
                && (other.items == null || requireNonNull(items).align(other.items));
    }

    void absorb(TypeInference other) {
        seen.addAll(other.seen);
        scalar.absorb(other.scalar);
        fields.absorb(other.fields);
        if (other.keys != null) {
            keys().absorb(other.keys);
        }
        if (other.items != null) {
            requireNonNull(items).absorb(other.items);
        }
    }

    void decide(TableHints hints) {
        // Values of several forms have only their JSON text in common.
        if (form == null && seen.size() > 1 && !scalar.mustBeTime()) {
            form = Form.LEAF;
            scalar.declare(Scalar.STRING);
        }
        Form shown = form != null
                ? form
                : seen.size() == 1 && !scalar.mustBeTime() ? seen.iterator().next() : Form.LEAF;
        switch (shown) {
            case LEAF -> {
                scalar.decide(path, hints);
                ValueConversion.noteCut(scalar, path, context.remarks());
            }
            case STRUCT -> fields.all().forEach(field -> field.typeInference().decide(hints));
            case ARRAY, MAP ->
                Stream.of(keys, items)
                        .filter(Objects::nonNull)
                        .forEach(inner -> requireNonNull(inner).decide(hints));
        }
        form = (shown == Form.LEAF && scalar.type() == Scalar.UNKNOWN)
                        || (shown == Form.STRUCT && fields.all().isEmpty())
                ? null
                : shown;
    }

    ColumnType type() {
        return switch (requireNonNullElse(form, Form.LEAF)) {
            case LEAF -> scalar.type();
            case STRUCT ->
                new ColumnType.Struct(new Schema(
                        fields.all().stream().map(SourceColumn::toColumn).toList()));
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
            return ValueConversion.convert(cell, scalar, path, zone, context.zone(), context.remarks());
        }
        if (form != formOf(cell)) {
            throw new BadRow(
                    "%s in %s is not a %s.".formatted(Words.quote(Cell.textOf(cell)), path, type().stored()),
                    (cell instanceof Cell.Items ? "Declare it as an array, take" : "Take")
                            + " it as JSON text with columns: {%s: {type: string}}, or ".formatted(path.column()));
        }
        if (cell instanceof Cell.Items array) {
            return array.values().stream().map(items(Form.ARRAY)::convert).toList();
        }
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        if (cell instanceof Cell.Fields struct) {
            List<SourceColumn> columns = fields.match(struct.names());
            IntStream.range(0, columns.size())
                    .forEach(i -> entries.put(
                            columns.get(i).name(),
                            columns.get(i)
                                    .typeInference()
                                    .convert(struct.values().get(i))));
        } else if (cell instanceof Cell.Entries map) {
            IntStream.range(0, map.keys().size())
                    .forEach(i -> entries.put(
                            String.valueOf(keys().convert(map.keys().get(i))),
                            items(Form.MAP).convert(map.values().get(i))));
        }
        return entries;
    }

    /** Adds, by their paths, how the single values here are read. */
    void noteSpellings(Map<String, List<?>> spellings) {
        spellings.put(
                path.label(),
                List.of(
                        scalar.mark().chosen(),
                        scalar.order().chosen(),
                        scalar.trailingZeros().flatMap(TrailingZeros::safeDigits)));
        Stream.concat(
                        fields.all().stream().map(SourceColumn::typeInference),
                        Stream.of(keys, items).filter(Objects::nonNull))
                .forEach(inner -> requireNonNull(inner).noteSpellings(spellings));
    }

    SettledType settled() {
        return switch (requireNonNullElse(form, Form.LEAF)) {
            case LEAF -> scalar.settled(context.settlesReadings());
            case STRUCT -> new SettledType.Struct(fields.settled());
            case ARRAY -> new SettledType.Array(items(Form.ARRAY).settled());
            case MAP -> new SettledType.MapOf(keys().settled(), items(Form.MAP).settled());
        };
    }
}
