package dev.varve.sqlport.dialect.value;

import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;

/** Spells values within a query as PostgreSQL does. */
public final class Texts {
    private Texts() {}

    /** Returns what a cast to text gives. */
    public static Expression of(Expression given) {
        Expression value = Casts.known(given);
        PgType type = value.type();
        if (type.isText()) {
            return value.as(PgType.TEXT);
        }
        if (type.form() == PgType.Form.VARYING || type.isArray() || type.is(WireType.INTERVAL)) {
            throw Refusals.unsupported(
                    type.is(WireType.NUMERIC)
                            ? "the text of a numeric whose values differ in their scale. Round it first"
                            : "the text of a value of the type " + type);
        }
        return switch (type.wire()) {
            case NUMERIC ->
                type.isHeldAsDouble()
                        ? Expression.of(
                                PgType.TEXT, "rtrim(rtrim(CAST(#1 AS VARCHAR), '0'), '.')", Numerics.exact(value))
                        : Numerics.cast(Numerics.exact(value), PgType.TEXT);
            case FLOAT4, FLOAT8 -> ofFloat(value);
            case BYTEA -> Expression.of(PgType.TEXT, "'\\x' || lower(hex(#1))", value);
            case JSON -> Expression.of(PgType.TEXT, "CAST(to_json(#1) AS VARCHAR)", value);
            default -> Numerics.cast(value, PgType.TEXT);
        };
    }

    /** Returns what concat and format take. It differs from a cast's only for a boolean. */
    public static Expression shown(Expression value) {
        return value.type().is(WireType.BOOL)
                ? Expression.of(PgType.TEXT, "left(CAST(#1 AS VARCHAR), 1)", value)
                : of(value);
    }

    /** Both give the shortest digits, but PostgreSQL takes to an exponent sooner. */
    private static Expression ofFloat(Expression value) {
        return Expression.of(PgType.TEXT, """
            CASE WHEN isnan(#1) THEN 'NaN' WHEN isinf(#1) THEN if(#1 > 0, 'Infinity', '-Infinity')
            WHEN abs(#1) >= %s AND abs(#1) < 1e16 THEN regexp_replace(regexp_replace(replace(CAST(#1 AS VARCHAR), '.', ''), '(\\d)(\\d*?)0*$', '\\1.\\2'), '\\.$', '') || printf('e+%%02d', strpos(CAST(abs(#1) AS VARCHAR), '.') - 2)
            ELSE regexp_replace(CAST(#1 AS VARCHAR), '\\.0$', '') END""".formatted(value.type().is(WireType.FLOAT4) ? "1e6" : "1e15"), value);
    }
}
