package dev.varve.sqlport.dialect.function;

import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.List;
import java.util.Optional;

/** The operators on dates, times and intervals. */
final class TimeArithmetic {
    private TimeArithmetic() {}

    static boolean isTime(Expression value) {
        return !value.type().isArray() && "DT".indexOf(value.type().wire().category()) >= 0;
    }

    static Expression of(String operator, Expression left, Expression right) {
        boolean commutes = operator.equals("+") || operator.equals("*");
        return inOrder(operator, left, right)
                .or(() -> commutes ? inOrder(operator, right, left) : Optional.empty())
                .orElseThrow(() -> Refusals.noFunction(operator, List.of(left, right)));
    }

    private static Optional<Expression> inOrder(String operator, Expression givenLeft, Expression givenRight) {
        Expression left = operator.equals("-") && givenLeft.type().isUnknown()
                ? Casts.explicit(givenLeft, givenRight.type())
                : givenLeft;
        PgType from = left.type();
        String result = "#1 " + operator + " #2";
        if (operator.matches("[*/]")) {
            return Optional.of(givenRight)
                    .filter(factor -> from.is(WireType.INTERVAL) && Casts.isImplicit(factor.type(), PgType.FLOAT8))
                    .map(factor -> scaled(operator, left, factor));
        }
        if (!isTime(left)
                || operator.equals("%")
                || (operator.equals("+")
                        && from.is(WireType.DATE)
                        && givenRight.type().isUnknown())) {
            return Optional.empty();
        }
        Expression right = givenRight.type().isUnknown()
                ? Casts.explicit(givenRight, operator.equals("+") ? PgType.INTERVAL : from)
                : givenRight;
        if (right.type().is(WireType.INTERVAL)) {
            return Optional.of(Expression.of(from.is(WireType.DATE) ? PgType.TIMESTAMP : from, result, left, right));
        }
        if (from.is(WireType.DATE) && Casts.isImplicit(right.type(), PgType.INT4)) {
            return Optional.of(Expression.of(from, result, left, Casts.implicit(right, PgType.INT4)));
        }
        if (operator.equals("+")) {
            return Optional.of(Expression.of(PgType.TIMESTAMP, result, left, right))
                    .filter(any -> from.is(WireType.DATE) && right.type().is(WireType.TIME));
        }
        return Optional.of(right)
                .filter(other ->
                        from.hasDate() ? other.type().hasDate() : other.type().equals(from))
                .map(other -> between(Casts.common(List.of(left, other))));
    }

    private static Expression scaled(String operator, Expression span, Expression factor) {
        if (operator.equals("*") && factor.type().isWhole()) {
            return Expression.of(PgType.INTERVAL, "#1 * CAST(#2 AS BIGINT)", span, factor);
        }
        Expression number = Casts.implicit(factor, PgType.FLOAT8);
        return Expression.of(
                PgType.INTERVAL,
                operator.equals("*")
                        ? "#1 * #2"
                        : "CASE WHEN #2 = 0 AND #1 IS NOT NULL THEN error('Division by zero.') ELSE #1 / #2 END",
                span,
                number);
    }

    /** A day of a difference has 24 hours, also across a change of the clocks. */
    private static Expression between(List<Expression> both) {
        Expression later = DateFields.finite(both.get(0));
        Expression earlier = DateFields.finite(both.get(1));
        if (later.type().is(WireType.DATE)) {
            return Expression.of(PgType.INT4, "CAST(#1 - #2 AS INTEGER)", later, earlier);
        }
        return Expression.of(
                PgType.INTERVAL,
                "to_days(CAST(#1 // 86400000000 AS INTEGER)) + to_microseconds(#1 % 86400000000)",
                Expression.of(PgType.INT8, "epoch_us(#1) - epoch_us(#2)", later, earlier));
    }
}
