package dev.varve.sqlport.dialect.value;

import dev.varve.shared.error.SqlState;
import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import dev.varve.sqlport.types.Parameter;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Reads values as PostgreSQL's input functions do. A spelling that only those know is refused, and never left to DuckDB, which may read it otherwise. */
public final class Literals {
    static final String WHOLE = "\\s*[+-]?\\d+\\s*";
    static final String DECIMAL = "\\s*[+-]?(\\d+(\\.\\d*)?|\\.\\d+)\\s*";
    static final String NUMBER = "\\s*[+-]?(\\d+(\\.\\d*)?|\\.\\d+)([eE][+-]?\\d{1,4})?\\s*";
    static final String TRUE = "(?i)\\s*(t|tr|tru|true|y|ye|yes|on|1)\\s*";
    static final String FALSE = "(?i)\\s*(f|fa|fal|fals|false|n|no|of|off|0)\\s*";
    private static final int LONGEST_NUMBER = 400;

    private Literals() {}

    /** Returns a number as it stands in a query: the narrowest of integer, bigint and numeric that holds it. */
    public static Expression number(String text) {
        int bits = text.matches("-?\\d{1,19}") ? new BigInteger(text).bitLength() : Integer.MAX_VALUE;
        return of(
                Optional.of(text),
                bits < Integer.SIZE ? PgType.INT4 : bits < Long.SIZE ? PgType.INT8 : PgType.of(WireType.NUMERIC));
    }

    /** Returns a parameter or a quoted literal as a value of a type. */
    public static Expression of(Parameter value, PgType type) {
        if (!type.isArray()) {
            return of(value.text(type.wire()), type);
        }
        Optional<List<Expression>> items = itemsOf(value, type);
        Expression array = items.filter(some -> !some.isEmpty())
                .map(Casts::array)
                .orElseGet(() -> Expression.raw(
                        type, "CAST(%s AS %s)".formatted(items.isEmpty() ? "NULL" : "[]", type.engineType())));
        return new Expression(array.sql(), array.type(), Optional.of(new Expression.Constant(value, any -> {})));
    }

    public static Optional<List<Expression>> itemsOf(Parameter value, PgType array) {
        return value.items()
                .map(items ->
                        items.stream().map(item -> of(item, array.element())).toList());
    }

    public static Expression of(Optional<String> value, PgType type) {
        if (value.isEmpty()) {
            return Expression.nullOf(type.wire() == WireType.OID ? PgType.INT8 : type.unbounded());
        }
        String text = value.get();
        Expression literal = switch (type.wire()) {
            case INT2, INT4, INT8, OID -> whole(text, type.wire() == WireType.OID ? PgType.INT8 : type);
            case NUMERIC -> numeric(text);
            case FLOAT4, FLOAT8 -> floating(text, type);
            case BOOL ->
                Expression.raw(
                        type,
                        String.valueOf(checked(text, TRUE + "|" + FALSE, type).matches(TRUE)));
            case BYTEA ->
                Expression.raw(
                        type,
                        text.contains("\\")
                                ? "unhex(%s)"
                                        .formatted(Sql.text(checked(text, "\\\\x(\\p{XDigit}{2})*+", type)
                                                .substring(2)))
                                : "encode(%s)".formatted(Sql.text(text)));
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> TimeLiterals.of(text, type);
            case INTERVAL -> IntervalLiterals.of(text);
            case JSON -> throw Refusals.unsupported("a constant of the type json");
            case TEXT, VARCHAR, NAME, BPCHAR, UUID ->
                Expression.raw(type.is(WireType.VARCHAR) ? type : PgType.TEXT, Sql.text(text));
        };
        return new Expression(
                literal.sql(),
                literal.type(),
                Optional.of(new Expression.Constant(Parameter.untyped(text), any -> {})));
    }

    private static String checked(String text, String spelling, PgType type) {
        if ((type.isNumber() && text.length() > LONGEST_NUMBER) || !text.matches(spelling)) {
            throw Refusals.invalid(text, type);
        }
        return text.strip();
    }

    private static UserError outOfRange(String text, String range) {
        return new UserError(
                SqlState.NUMERIC_VALUE_OUT_OF_RANGE, Words.quote(text) + " is out of the range of " + range + ".");
    }

    private static Expression whole(String text, PgType type) {
        BigInteger number = new BigInteger(checked(text, WHOLE, type));
        if (number.bitLength() >= type.size() * Byte.SIZE) {
            throw outOfRange(text, type.toString());
        }
        return Expression.raw(type, "CAST(%s AS %s)".formatted(number, type.engineType()));
    }

    /** A plain number lets a query skip files, as one within a cast to a decimal does not. */
    private static Expression numeric(String text) {
        BigDecimal number = new BigDecimal(checked(text, NUMBER, PgType.of(WireType.NUMERIC)));
        PgType type = PgType.numeric(PgType.Form.PLAIN, Math.max(0, number.scale()));
        if (Math.max(1, number.precision() - number.scale()) + type.scale() > ColumnType.Decimal.MAX_PRECISION) {
            throw outOfRange(text, "a numeric here, which has up to 38 digits");
        }
        return Expression.raw(
                type, (type.scale() == 0 ? "CAST(%s AS DECIMAL(38, 0))" : "(%s)").formatted(number.toPlainString()));
    }

    private static Expression floating(String text, PgType type) {
        if (text.matches("(?i)\\s*(nan|[+-]?inf(inity)?)\\s*")) {
            return Expression.raw(type, "CAST(%s AS %s)".formatted(Sql.text(text.strip()), type.engineType()));
        }
        String digits = checked(text, NUMBER, type);
        double number = type.is(WireType.FLOAT4) ? Float.parseFloat(digits) : Double.parseDouble(digits);
        if (Double.isInfinite(number) || (number == 0 && new BigDecimal(digits).signum() != 0)) {
            throw outOfRange(text, type.toString());
        }
        String exact = Words.shortest(number);
        return Expression.raw(
                type,
                (type.is(WireType.FLOAT4) ? "CAST(%s AS FLOAT)" : "(%s)")
                        .formatted(exact.contains("E") ? exact : exact + "E0"));
    }
}
