package dev.varve.sqlport.dialect.function;

import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Numerics;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.List;

/** The functions whose result depends on the kind of number that they are given. */
final class NumberFunctions {
    private NumberFunctions() {}

    /** A whole number and a literal without a type are taken as doubles, as PostgreSQL prefers. */
    private static Expression numericOrDouble(Expression value) {
        return value.type().is(WireType.NUMERIC) ? value : Casts.implicit(value, PgType.FLOAT8);
    }

    static Expression abs(Expression given) {
        Expression value = given.type().isNumber() ? given : Casts.implicit(given, PgType.FLOAT8);
        return Expression.of(value.type().unbounded(), "abs(#1)", value);
    }

    /** Returns {@code round}, {@code trunc}, {@code floor}, {@code ceil} or {@code sign}. A double's half goes to the even number. */
    static Expression whole(String function, Expression given) {
        Expression value = numericOrDouble(given);
        if (value.type().isFloat()) {
            return Expression.of(
                    PgType.FLOAT8,
                    function.equals("round")
                            ? "if(isfinite(#1), round_even(#1, 0), #1)"
                            : "CAST(" + function + "(#1) AS DOUBLE)",
                    value);
        }
        return Numerics.rounded(
                function.equals("round") ? value : Expression.of(value.type(), function + "(#1)", value), 0);
    }

    /** Returns {@code round} or {@code trunc} to so many places. */
    static Expression toPlaces(String function, Expression given, Expression places) {
        if (given.type().isFloat()) {
            throw Refusals.noFunction(function, List.of(given, places));
        }
        Expression value = Casts.implicit(given, PgType.of(WireType.NUMERIC));
        return Casts.implicit(places, PgType.INT4)
                .requireConstant("the places of " + function)
                .map(text -> Integer.parseInt(text.strip()))
                .map(scale -> {
                    if (function.equals("round") && scale >= 0) {
                        return Numerics.rounded(value, scale);
                    }
                    Expression exact = value.type().isHeldAsDouble()
                            ? Numerics.rounded(value, PgType.WIDE_SCALE)
                            : Numerics.exact(value);
                    return Numerics.rounded(
                            Expression.of(exact.type(), "%s(#1, %s)".formatted(function, scale), exact),
                            Math.max(0, scale));
                })
                .orElseGet(() -> Expression.nullOf(PgType.of(WireType.NUMERIC)));
    }

    /** Returns a function such as {@code sqrt}, which fails where the engine would give NaN, infinity or zero for want of range. */
    static Expression inexact(String template, String outOfRange, List<Expression> given) {
        boolean isNumeric = given.stream().anyMatch(value -> value.type().is(WireType.NUMERIC))
                && given.stream().noneMatch(value -> value.type().isFloat());
        Expression[] doubles = given.stream()
                .map(value -> Casts.implicit(
                        isNumeric ? Casts.implicit(value, PgType.of(WireType.NUMERIC)) : value, PgType.FLOAT8))
                .toArray(Expression[]::new);
        Expression result = Expression.of(
                PgType.FLOAT8,
                "CASE WHEN %s THEN error('An argument or a result is out of range.') ELSE %s END"
                        .formatted(outOfRange, template),
                doubles);
        return isNumeric ? Numerics.quotient(result) : result;
    }

    /** PostgreSQL gives a numeric's power only 16 places, so a small one would differ. */
    static Expression power(List<Expression> arguments) {
        Expression power =
                inexact("pow(#1, #2)", "NOT isfinite(pow(#1, #2)) OR (pow(#1, #2) = 0 AND #1 <> 0)", arguments);
        return power.type().isFloat()
                ? power
                : power.unless(
                        "abs(#1) < 0.01 AND round(#1, 16) <> #1",
                        "A numeric's power is too small. Cast its base to float.");
    }

    /** @param arguments the value, the two bounds, and the number of buckets between them */
    static Expression bucket(List<Expression> arguments) {
        List<Expression> given = arguments.subList(0, 3);
        PgType type = given.stream().anyMatch(value -> value.type().is(WireType.NUMERIC))
                        && given.stream().noneMatch(value -> value.type().isFloat())
                ? PgType.of(WireType.NUMERIC)
                : PgType.FLOAT8;
        List<Expression> numbers =
                given.stream().map(value -> Casts.implicit(value, type)).toList();
        Expression count =
                Casts.implicit(arguments.get(3), PgType.INT4).unless("#1 < 1", "There must be a bucket at least.");
        Expression share = Arithmetic.of(
                "/",
                Arithmetic.of("*", count, Arithmetic.of("-", numbers.get(0), numbers.get(1))),
                Arithmetic.of("-", numbers.get(2), numbers.get(1)));
        return Expression.of(
                PgType.INT4,
                "CASE WHEN isnan(#1) THEN error('NaN lies in no bucket.') WHEN #1 < 0 THEN 0 WHEN #1 >= #2 THEN #2 + 1 ELSE CAST(floor(#1) AS INTEGER) + 1 END",
                share,
                count);
    }
}
