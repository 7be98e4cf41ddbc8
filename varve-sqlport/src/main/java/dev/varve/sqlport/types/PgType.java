package dev.varve.sqlport.types;

import dev.varve.shared.schema.ColumnType;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A type as PostgreSQL sees it, with the form in which the engine holds its values.
 *
 * @param precision of a numeric that is declared with one, or else 0
 * @param scale of a numeric that the engine holds as a decimal
 */
public record PgType(WireType wire, Form form, int precision, int scale, boolean isArray) {
    public enum Form {
        /** As the type says. Each value of a numeric has all the places of its scale. */
        PLAIN,
        /** A quoted literal, a null or a parameter, whose type its use decides. */
        UNKNOWN,
        /** An exact numeric whose values may have fewer places in PostgreSQL, where each has its own scale. */
        VARYING,
        /** An exact numeric that was cast from a float. It has up to 15 digits, so a double holds it. */
        OF_FLOAT,
        /** A quotient, or a numeric that was computed from one. A double holds its first 15 digits. */
        QUOTIENT
    }

    /** The places that an exact numeric gets if only its values could tell how many it needs. */
    public static final int WIDE_SCALE = 22;

    public static final PgType UNKNOWN = new PgType(WireType.TEXT, Form.UNKNOWN, 0, 0, false);
    public static final PgType BOOL = of(WireType.BOOL);
    public static final PgType INT4 = of(WireType.INT4);
    public static final PgType INT8 = of(WireType.INT8);
    public static final PgType FLOAT8 = of(WireType.FLOAT8);
    public static final PgType TEXT = of(WireType.TEXT);
    public static final PgType DATE = of(WireType.DATE);
    public static final PgType TIME = of(WireType.TIME);
    public static final PgType TIMESTAMP = of(WireType.TIMESTAMP);
    public static final PgType TIMESTAMPTZ = of(WireType.TIMESTAMPTZ);
    public static final PgType INTERVAL = of(WireType.INTERVAL);
    public static final PgType JSON = of(WireType.JSON);
    public static final PgType QUOTIENT = numeric(Form.QUOTIENT, 0);

    public static PgType of(WireType wire) {
        return new PgType(wire, Form.PLAIN, 0, 0, false);
    }

    public static PgType of(ColumnType type) {
        return type instanceof ColumnType.Decimal decimal
                ? new PgType(WireType.NUMERIC, Form.PLAIN, decimal.precision(), decimal.scale(), false)
                : of(WireType.of(type));
    }

    public static PgType numeric(Form form, int scale) {
        return new PgType(WireType.NUMERIC, form, 0, scale, false);
    }

    public static Optional<PgType> withOid(int oid) {
        return Stream.of(WireType.values())
                .map(PgType::of)
                .flatMap(type -> Stream.of(type, type.array()))
                .filter(type -> type.oid() == oid)
                .findFirst();
    }

    public PgType array() {
        return new PgType(wire, form, precision, scale, true);
    }

    public PgType element() {
        return new PgType(wire, form, precision, scale, false);
    }

    /** Returns the type of what is computed from a value of this one. */
    public PgType unbounded() {
        return new PgType(wire, form, 0, scale, isArray);
    }

    public int oid() {
        return isArray ? wire.arrayOid() : wire.oid();
    }

    /** Returns the bytes of its binary form, or -1 if they vary. */
    public int size() {
        return isArray ? -1 : wire.size();
    }

    /** Returns a column's {@code atttypmod}, which holds a numeric's digits. */
    public int modifier() {
        return precision > 0 ? ((precision << Short.SIZE) | scale) + 4 : -1;
    }

    public boolean is(WireType other) {
        return !isArray && wire == other && !isUnknown();
    }

    public boolean isUnknown() {
        return form == Form.UNKNOWN;
    }

    public boolean isText() {
        return !isArray && !isUnknown() && wire.category() == 'S';
    }

    public boolean isNumber() {
        return !isArray && wire.category() == 'N';
    }

    public boolean isWhole() {
        return is(WireType.INT2) || is(WireType.INT4) || is(WireType.INT8);
    }

    public boolean isFloat() {
        return is(WireType.FLOAT4) || is(WireType.FLOAT8);
    }

    /** Returns whether it is a numeric that the engine holds as a double. */
    public boolean isHeldAsDouble() {
        return form == Form.OF_FLOAT || form == Form.QUOTIENT;
    }

    /** Returns whether it is a date, or a timestamp of either kind. */
    public boolean hasDate() {
        return is(WireType.DATE) || is(WireType.TIMESTAMP) || is(WireType.TIMESTAMPTZ);
    }

    public String engineType() {
        if (isArray) {
            return element().engineType() + "[]";
        }
        if (wire == WireType.NUMERIC) {
            return isHeldAsDouble() ? "DOUBLE" : "DECIMAL(%s, %s)".formatted(ColumnType.Decimal.MAX_PRECISION, scale);
        }
        return wire.engineType().isEmpty() ? "VARCHAR" : wire.engineType();
    }

    @Override
    public String toString() {
        return isUnknown() ? "unknown" : wire.sqlName() + (isArray ? "[]" : "");
    }
}
