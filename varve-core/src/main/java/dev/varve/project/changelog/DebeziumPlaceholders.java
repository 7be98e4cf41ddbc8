package dev.varve.project.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.sql.Sql;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** What Debezium sends in place of a large value that an update left alone. It has a form for each type, and for each way of writing bytes. */
public final class DebeziumPlaceholders {
    public static final String TEXT = "__debezium_unavailable_value";

    private static final byte[] BYTES = TEXT.getBytes(UTF_8);
    private static final List<String> TEXTS = List.of(
            TEXT,
            Base64.getEncoder().encodeToString(BYTES),
            HexFormat.of().formatHex(BYTES),
            "{\"%s\":\"%1$s\"}".formatted(TEXT));

    private DebeziumPlaceholders() {}

    /** Returns a condition that is true where a value is the placeholder, or empty if its type has none. */
    static Optional<String> condition(String value, ColumnType type) {
        List<String> forms = new ArrayList<>();
        if (type == Scalar.STRING || type == Scalar.BINARY) {
            Stream<String> lists =
                    type == Scalar.STRING ? Stream.of(listOfBytes(), "[\"" + TEXT + "\"]") : Stream.empty();
            forms.add(Stream.concat(TEXTS.stream(), lists)
                    .map(text -> Sql.literal(text, type))
                    .collect(joining(", ", value + " IN (", ")")));
        } else if (type instanceof ColumnType.Array array) {
            lists(array.element())
                    .forEach(items -> forms.add(items.stream()
                            .map(item -> Sql.literal(item, array.element()))
                            .collect(joining(", ", value + " = list_value(", ")"))));
        } else if (type instanceof ColumnType.MapOf map && map.key() == Scalar.STRING) {
            forms.add("map_keys(%s) = list_value(%s)".formatted(value, Sql.text(TEXT)));
        } else if (type instanceof ColumnType.Struct struct) {
            struct.fields()
                    .columns()
                    .forEach(field -> condition(value + "." + Sql.name(field.name()), field.type())
                            .ifPresent(forms::add));
        }
        return forms.isEmpty() ? Optional.empty() : Optional.of("(" + String.join(" OR ", forms) + ")");
    }

    private static String listOfBytes() {
        return "[" + String.join(",", eachByte(Integer::toString)) + "]";
    }

    /** An array of numbers or dates has an item for each byte. */
    private static List<List<String>> lists(ColumnType item) {
        if (item == Scalar.STRING || item == Scalar.BINARY) {
            return List.of(
                    List.of(TEXT),
                    List.of(TEXTS.get(1)),
                    List.of(TEXTS.get(2)),
                    List.of(UUID.nameUUIDFromBytes(BYTES).toString()),
                    eachByte(Integer::toString));
        }
        if (item == Scalar.DATE) {
            return List.of(eachByte(day -> LocalDate.ofEpochDay(day).toString()));
        }
        boolean holdsBytes = Set.of(Scalar.BYTE, Scalar.SHORT, Scalar.INTEGER, Scalar.LONG, Scalar.FLOAT, Scalar.DOUBLE)
                        .contains(item)
                || (item instanceof ColumnType.Decimal decimal && decimal.precision() - decimal.scale() >= 3);
        return holdsBytes ? List.of(eachByte(Integer::toString)) : List.of();
    }

    private static List<String> eachByte(IntFunction<String> spelling) {
        return TEXT.chars().mapToObj(spelling).toList();
    }
}
