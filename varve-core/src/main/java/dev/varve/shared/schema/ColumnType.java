package dev.varve.shared.schema;

import static java.util.stream.Collectors.joining;

import dev.varve.shared.error.UserError;
import java.util.function.UnaryOperator;

/** A type that a Delta table can hold. {@code toString} gives the spelling that users see and write. */
public sealed interface ColumnType
        permits Scalar, ColumnType.Decimal, ColumnType.Array, ColumnType.MapOf, ColumnType.Struct {

    static ColumnType parse(String text) {
        return new TypeParser(text).parse();
    }

    /** This type, with each of its leaves replaced. */
    default ColumnType mapLeaves(UnaryOperator<ColumnType> change) {
        if (this instanceof Array array) {
            return new Array(array.element().mapLeaves(change));
        }
        if (this instanceof MapOf map) {
            return new MapOf(map.key().mapLeaves(change), map.value().mapLeaves(change));
        }
        if (this instanceof Struct struct) {
            return new Struct(struct.fields().mapTypes(type -> type.mapLeaves(change)));
        }
        return change.apply(this);
    }

    /** Returns the type that is stored. A column that has had no value yet is stored as text. */
    default ColumnType stored() {
        return mapLeaves(leaf -> leaf == Scalar.UNKNOWN ? Scalar.STRING : leaf);
    }

    /** This type, with an instant for each time that has no zone. */
    default ColumnType zoned() {
        return mapLeaves(leaf -> leaf == Scalar.TIMESTAMP_NTZ ? Scalar.TIMESTAMP : leaf);
    }

    /** Returns whether the scalar is this type, or stands anywhere within it. */
    default boolean has(Scalar scalar) {
        return !equals(mapLeaves(leaf -> leaf == scalar ? Scalar.UNKNOWN : leaf));
    }

    default boolean isTime() {
        return this == Scalar.DATE || this == Scalar.TIMESTAMP || this == Scalar.TIMESTAMP_NTZ;
    }

    /** Returns whether files written with the other type can stay as they are: it is the same, or lacks only some fields of structs. */
    default boolean reads(ColumnType written) {
        if (this instanceof Array array && written instanceof Array other) {
            return array.element().reads(other.element());
        }
        if (this instanceof MapOf map && written instanceof MapOf other) {
            return map.key().equals(other.key()) && map.value().reads(other.value());
        }
        if (this instanceof Struct struct && written instanceof Struct other) {
            return other.fields().columns().stream()
                    .allMatch(field -> struct.fields()
                            .type(field.name())
                            .filter(type -> type.reads(field.type()))
                            .isPresent());
        }
        return equals(written);
    }

    default boolean isNested() {
        return !(this instanceof Scalar || this instanceof Decimal);
    }

    record Decimal(int precision, int scale) implements ColumnType {
        public static final int MAX_PRECISION = 38;

        public Decimal {
            if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
                throw new UserError("decimal(" + precision + "," + scale
                        + ") is not a type. It needs 1 to 38 digits, and no more than that after the point.");
            }
        }

        @Override
        public String toString() {
            return "decimal(" + precision + "," + scale + ")";
        }
    }

    record Array(ColumnType element) implements ColumnType {
        @Override
        public String toString() {
            return "array<" + element + ">";
        }
    }

    record MapOf(ColumnType key, ColumnType value) implements ColumnType {
        @Override
        public String toString() {
            return "map<" + key + "," + value + ">";
        }
    }

    record Struct(Schema fields) implements ColumnType {
        @Override
        public String toString() {
            return fields.columns().stream()
                    .map(field -> field.name() + ":" + field.type())
                    .collect(joining(",", "struct<", ">"));
        }
    }
}
