package dev.varve.sqlport.dialect.value;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.sql.Sql;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.List;

/** PostgreSQL's rules for giving a value another type, when it is asked to and by itself. */
public final class Casts {
    /** Within each, a type is cast to a later one without being asked. */
    private static final List<List<WireType>> WIDENINGS = List.of(
            List.of(WireType.INT2, WireType.INT4, WireType.INT8, WireType.NUMERIC, WireType.FLOAT4, WireType.FLOAT8),
            List.of(WireType.DATE, WireType.TIMESTAMP, WireType.TIMESTAMPTZ),
            List.of(WireType.VARCHAR, WireType.TEXT));

    private Casts() {}

    public static boolean isImplicit(PgType from, PgType to) {
        return from.isUnknown()
                || (from.isArray() == to.isArray()
                        && (from.wire() == to.wire()
                                || (!from.isArray()
                                        && WIDENINGS.stream()
                                                .anyMatch(order -> order.contains(from.wire())
                                                        && order.indexOf(from.wire()) < order.indexOf(to.wire())))));
    }

    /** Returns a value where one of a type is needed, or refuses it. */
    public static Expression implicit(Expression value, PgType type) {
        if (!isImplicit(value.type(), type)) {
            throw new UserError(
                    SqlState.DATATYPE_MISMATCH,
                    "A value of the type %s stands where one of %s is needed.".formatted(value.type(), type));
        }
        return explicit(value, type.unbounded());
    }

    /** Returns a value that nothing else has given a type as text. */
    public static Expression known(Expression value) {
        return value.type().isUnknown() ? explicit(value, PgType.TEXT) : value;
    }

    /** Returns values in the one type that holds them all, as the branches of a CASE or a UNION must be. */
    public static List<Expression> common(List<Expression> values) {
        PgType widest = values.stream()
                .map(Expression::type)
                .reduce(PgType.UNKNOWN, (one, other) -> isImplicit(other, one) ? one : other);
        PgType type = widest.isUnknown() ? PgType.TEXT : widest;
        List<Expression> typed = values.stream()
                .map(value -> type.is(WireType.NUMERIC) && value.type().isWhole() ? value : implicit(value, type))
                .toList();
        if (type.isArray()
                && typed.stream()
                                .map(value -> value.type().engineType())
                                .distinct()
                                .count()
                        > 1) {
            throw Refusals.unsupported("a choice among arrays of numerics with different scales");
        }
        if (!type.is(WireType.NUMERIC)) {
            return typed;
        }
        PgType form = Numerics.common(typed);
        return typed.stream().map(value -> Numerics.held(value, form)).toList();
    }

    public static Expression array(List<Expression> items) {
        List<Expression> alike = common(items);
        if (alike.get(0).type().isArray()) {
            throw Refusals.unsupported("an array of several dimensions");
        }
        return Expression.call(alike.get(0).type().array(), "list_value", alike);
    }

    public static Expression explicit(Expression value, PgType type) {
        PgType from = value.type();
        if (from.isUnknown() || (from.isText() && value.constant().isPresent())) {
            Expression.Constant constant = value.constant().orElseThrow();
            constant.onUse().accept(type);
            Expression literal = Literals.of(constant.value(), type);
            return type.precision() > 0 ? explicit(literal, type) : literal;
        }
        if (from.wire() == type.wire() && from.isArray() == type.isArray() && type.precision() == 0) {
            return value.as(from.unbounded());
        }
        if (from.isArray() && type.isArray()) {
            Expression item = explicit(Expression.raw(from.element(), "item$"), type.element());
            return Expression.raw(
                    item.type().array(), "list_transform(%s, lambda item$: %s)".formatted(value.sql(), item.sql()));
        }
        if (type.isText()) {
            return Expression.raw(type, Texts.of(value).sql());
        }
        if (from.isText() && !type.isArray()) {
            return parsed(value, type);
        }
        if (from.isNumber() && type.isNumber()) {
            return number(value, type);
        }
        boolean ofFlags = (from.is(WireType.BOOL) && type.is(WireType.INT4))
                || (from.is(WireType.INT4) && type.is(WireType.BOOL));
        if (ofFlags || (from.hasDate() && type.hasDate())) {
            return Numerics.cast(value, type);
        }
        if (type.is(WireType.TIME) && from.hasDate() && !from.is(WireType.DATE)) {
            return Numerics.cast(Numerics.cast(value, PgType.TIMESTAMP), type);
        }
        throw Refusals.unsupported("a cast from " + from + " to " + type);
    }

    private static Expression number(Expression value, PgType type) {
        PgType from = value.type();
        if (type.isWhole()) {
            Expression whole = Numerics.cast(
                    from.isFloat()
                            ? Expression.of(PgType.FLOAT8, "round_even(CAST(#1 AS DOUBLE), 0)", value)
                            : from.isWhole() ? value : Numerics.rounded(value, 0),
                    type);
            return from.isWhole() ? new Expression(whole.sql(), type, value.constant()) : whole;
        }
        if (type.is(WireType.FLOAT8)) {
            return Numerics.asDouble(value);
        }
        if (type.is(WireType.FLOAT4)) {
            Expression exact = from.is(WireType.NUMERIC) ? Numerics.cast(value, PgType.TEXT) : value;
            return Expression.of(
                    type,
                    "CASE WHEN CAST(#1 AS FLOAT) = 0 AND CAST(#1 AS DOUBLE) <> 0 THEN error('The value is too small for a real.') ELSE CAST(#1 AS FLOAT) END",
                    exact);
        }
        if (!type.is(WireType.NUMERIC)) {
            throw Refusals.unsupported("a cast to " + type);
        }
        Expression numeric = from.isFloat() ? Numerics.ofFloat(value) : value;
        if (type.precision() > 0) {
            return Expression.raw(
                    type,
                    "CAST(%s AS DECIMAL(%s, %s))"
                            .formatted(Numerics.rounded(numeric, type.scale()).sql(), type.precision(), type.scale()));
        }
        return numeric.type().isWhole()
                ? new Expression(Numerics.exact(numeric).sql(), type, value.constant())
                : numeric;
    }

    /** DuckDB reads more spellings than PostgreSQL, such as 1.5 for an integer, so each text is tested first. */
    private static Expression parsed(Expression text, PgType type) {
        if (type.is(WireType.BOOL)) {
            return Expression.of(
                    type,
                    "regexp_full_match(#1, #2)",
                    checked(text, Literals.TRUE + "|" + Literals.FALSE, type),
                    Expression.text(Literals.TRUE));
        }
        if (type.is(WireType.NUMERIC)) {
            Expression digits = checked(
                    text,
                    type.precision() > 0
                            ? Literals.DECIMAL
                            : Literals.DECIMAL.replace("\\d*", "\\d{0,22}").replace("\\.\\d+", "\\.\\d{1,22}"),
                    type);
            return type.precision() > 0
                    ? number(Numerics.rounded(digits, type.scale()), type)
                    : Numerics.cast(digits, PgType.numeric(PgType.Form.VARYING, PgType.WIDE_SCALE));
        }
        String spelling = switch (type.wire()) {
            case INT2, INT4, INT8 -> Literals.WHOLE;
            case FLOAT4, FLOAT8 ->
                Literals.NUMBER.replace("\\d{1,4}", type.is(WireType.FLOAT4) ? "[0-2]?\\d" : "\\d\\d?");
            case DATE, TIMESTAMP -> TimeLiterals.AT_RUN_TIME.formatted("");
            case TIMESTAMPTZ -> TimeLiterals.AT_RUN_TIME.formatted("(Z|[+-]\\d\\d(:\\d\\d)?)?");
            case INTERVAL -> "-?\\d+ (second|minute|hour|day|week|month|year)s?";
            default -> throw Refusals.unsupported("a cast from text to " + type);
        };
        return Numerics.cast(checked(text, spelling, type), type);
    }

    private static Expression checked(Expression text, String spelling, PgType type) {
        return text.unless(
                "NOT regexp_full_match(#1, %s)".formatted(Sql.text(spelling)),
                "A text is no value of the type %s, or is not written in the usual way.".formatted(type));
    }
}
