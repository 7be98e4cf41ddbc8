package dev.varve.sqlport.dialect.value;

import dev.varve.shared.schema.ColumnType;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.List;

/** Moves a numeric between the forms in which the engine can hold it. PostgreSQL's has any number of digits, and DuckDB's decimal 38 at a fixed scale. */
public final class Numerics {
    private static final int DOUBLE_DIGITS = 15;

    private Numerics() {}

    /** Returns a double as a quotient. It is cut to the digits that are sure, so that 0.3 / 0.1 is 3, and rounds and compares as that. */
    public static Expression quotient(Expression value) {
        return shortened(value, DOUBLE_DIGITS, PgType.QUOTIENT);
    }

    /** PostgreSQL keeps 15 digits of a double, and 6 of a real. */
    static Expression ofFloat(Expression value) {
        return shortened(
                value, value.type().is(WireType.FLOAT4) ? 6 : DOUBLE_DIGITS, PgType.numeric(PgType.Form.OF_FLOAT, 0));
    }

    private static Expression shortened(Expression value, int digits, PgType type) {
        return Expression.of(
                type,
                "CASE WHEN NOT isfinite(#1) THEN error('A numeric cannot be NaN or infinite here.') ELSE CAST(printf('%."
                        + digits + "g', CAST(#1 AS DOUBLE) + 0) AS DOUBLE) END",
                value);
    }

    /** Returns a whole number or a numeric as a decimal, and fails in a row where that would lose a digit of an exact one. */
    public static Expression exact(Expression value) {
        PgType type = value.type();
        if (!type.isHeldAsDouble()) {
            return cast(value, PgType.numeric(type.form(), type.scale()));
        }
        Expression whole = type.form() == PgType.Form.QUOTIENT
                ? value
                : value.unless(
                        "abs(#1) < 1e-8 AND CAST(CAST(CAST(CAST(#1 AS VARCHAR) AS DECIMAL(38, 22)) AS VARCHAR) AS DOUBLE) <> #1",
                        "A numeric has more than 22 places. Round it first.");
        return rounded(whole, PgType.WIDE_SCALE).as(PgType.numeric(PgType.Form.VARYING, PgType.WIDE_SCALE));
    }

    /** Rounds a whole number or a numeric to so many places, with a half away from zero. */
    public static Expression rounded(Expression value, int scale) {
        if (scale >= ColumnType.Decimal.MAX_PRECISION) {
            throw Refusals.unsupported("a numeric with more than 37 places");
        }
        return cast(value.type().isHeldAsDouble() ? digitsOf(value) : value, PgType.numeric(PgType.Form.PLAIN, scale));
    }

    /** DuckDB's cast of a text with a small exponent rounds by the wrong digit, so it gets none. */
    private static Expression digitsOf(Expression value) {
        return Expression.of(
                PgType.TEXT,
                "CASE WHEN abs(#1) < 1e-4 THEN if(abs(#1) < 1e-39, '0', printf('%.*f', 14 - CAST(floor(log10(abs(#1) + 1e-300)) AS INTEGER), #1)) ELSE CAST(#1 AS VARCHAR) END",
                value);
    }

    /** Returns any number as the nearest double. DuckDB's cast of a decimal may be off in the last bit, and that of its text is not. */
    public static Expression asDouble(Expression value) {
        PgType type = value.type();
        if (type.is(WireType.FLOAT8) || type.isHeldAsDouble()) {
            return Expression.raw(PgType.FLOAT8, value.sql());
        }
        if (value.constant().isPresent() && !type.isFloat()) {
            return Literals.of(value.requireConstant(""), PgType.FLOAT8);
        }
        return cast(type.is(WireType.NUMERIC) ? cast(value, PgType.TEXT) : value, PgType.FLOAT8);
    }

    static Expression cast(Expression value, PgType type) {
        return Expression.raw(type, "CAST(%s AS %s)".formatted(value.sql(), type.engineType()));
    }

    /** Returns the type of a numeric that may be any of these whole numbers and numerics. */
    static PgType common(List<Expression> values) {
        List<Expression> known = values.stream()
                .filter(value -> value.constant()
                        .filter(constant -> constant.value().value().isEmpty())
                        .isEmpty())
                .toList();
        if (known.stream().anyMatch(value -> value.type().form() == PgType.Form.QUOTIENT)) {
            return PgType.QUOTIENT;
        }
        if (known.stream().anyMatch(value -> value.type().isHeldAsDouble())) {
            boolean fitDoubles = known.stream()
                    .allMatch(value -> value.type().isHeldAsDouble()
                            || value.type().is(WireType.INT4)
                            || (value.constant().isPresent()
                                    && value.requireConstant("")
                                                    .orElse("")
                                                    .replaceAll("\\D", "")
                                                    .length()
                                            <= DOUBLE_DIGITS));
            return fitDoubles
                    ? PgType.numeric(PgType.Form.OF_FLOAT, 0)
                    : PgType.numeric(PgType.Form.VARYING, Math.max(PgType.WIDE_SCALE, greatestScale(known)));
        }
        int scale = greatestScale(known);
        return PgType.numeric(
                known.stream()
                                .allMatch(value -> value.type().form() == PgType.Form.PLAIN
                                        && value.type().scale() == scale)
                        ? PgType.Form.PLAIN
                        : PgType.Form.VARYING,
                scale);
    }

    private static int greatestScale(List<Expression> values) {
        return values.stream().mapToInt(value -> value.type().scale()).max().orElse(0);
    }

    /** Returns a whole number or a numeric in a form that {@link #common} has given. */
    static Expression held(Expression value, PgType form) {
        if (form.isHeldAsDouble()) {
            return Expression.raw(
                    form,
                    (value.type().isHeldAsDouble() || form.form() == PgType.Form.OF_FLOAT
                                    ? asDouble(value)
                                    : quotient(asDouble(value)))
                            .sql());
        }
        return cast(value.type().isHeldAsDouble() ? exact(value) : value, form);
    }
}
