package dev.varve.shared.receipt;

import static java.util.stream.Collectors.toSet;

import dev.varve.shared.schema.SettledColumn;
import dev.varve.shared.schema.SettledType;
import dev.varve.shared.schema.SettledType.Notation;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How a delivery's numbers or dates were read in a column where two ways are possible.
 *
 * @param column its name, or the path to a field within it
 */
public record ColumnNotation(String column, Notation notation, Basis basis) {
    /** Why it was read that way. */
    public enum Basis {
        /** Its own values allow no other. */
        SHOWN,
        /** Files of its kind are written so. */
        ASSUMED,
        /** Another delivery was read so. */
        BORROWED
    }

    /** Returns those that settled columns remember themselves. */
    public static Set<ColumnNotation> in(List<SettledColumn> columns) {
        return columns.stream()
                .flatMap(column -> in(column.name(), column.type()))
                .collect(toSet());
    }

    private static Stream<ColumnNotation> in(String path, SettledType type) {
        if (type instanceof SettledType.Struct struct) {
            return struct.fields().stream().flatMap(field -> in(path + "." + field.name(), field.type()));
        }
        if (type instanceof SettledType.Array array) {
            return in(path + "[]", array.items());
        }
        if (type instanceof SettledType.MapOf map) {
            return Stream.concat(in(path + " keys", map.keys()), in(path + "[]", map.items()));
        }
        SettledType.Single single = (SettledType.Single) type;
        return Stream.concat(single.marks().stream(), single.orders().stream())
                .map(notation -> new ColumnNotation(path, notation, Basis.SHOWN));
    }

    /** Returns whether other deliveries may follow it. */
    public boolean canBeFollowed() {
        return basis != Basis.BORROWED;
    }
}
