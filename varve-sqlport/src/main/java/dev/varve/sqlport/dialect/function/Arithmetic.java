package dev.varve.sqlport.dialect.function;

import dev.varve.shared.schema.ColumnType;
import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Numerics;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The operators on numbers. */
final class Arithmetic {
    private static final String BY_ZERO = "Division by zero.";

    private Arithmetic() {}

    static Expression of(String operator, Expression givenLeft, Expression givenRight) {
        if (givenLeft.type().isUnknown() && givenRight.type().isUnknown()) {
            throw Refusals.noFunction(operator, List.of(givenLeft, givenRight));
        }
        Expression left = givenLeft.type().isUnknown()
                ? Casts.explicit(givenLeft, givenRight.type().unbounded())
                : givenLeft;
        Expression right = givenRight.type().isUnknown()
                ? Casts.explicit(givenRight, left.type().unbounded())
                : givenRight;
        boolean ofFloats = left.type().isFloat() || right.type().isFloat();
        if (!left.type().isNumber() || !right.type().isNumber() || (ofFloats && operator.equals("%"))) {
            throw Refusals.noFunction(operator, List.of(left, right));
        }
        if (left.type().isWhole() && right.type().isWhole()) {
            List<Expression> both = Casts.common(List.of(left, right));
            return Expression.of(
                    both.get(0).type(),
                    operator.equals("%") ? "#1 % if(#2 = -1, -#2, #2)" : "#1 " + operator.replace("/", "//") + " #2",
                    both.get(0),
                    both.get(1));
        }
        if (ofFloats) {
            return left.type().equals(right.type())
                    ? floating(operator, left, right)
                    : floating(operator, Numerics.asDouble(left), Numerics.asDouble(right));
        }
        return numeric(operator, left, right);
    }

    /** DuckDB gives infinity or zero where PostgreSQL says that a result is out of range. */
    private static Expression floating(String operator, Expression left, Expression right) {
        String result = "#1 " + operator + " #2";
        String overflow =
                "WHEN isinf(%s) AND isfinite(#1) AND isfinite(#2) THEN error('A result is too large for its type.')"
                        .formatted(result);
        String underflow =
                "WHEN %s = 0 AND #1 <> 0 AND #2 <> 0 AND isfinite(#2) THEN error('A result is too small for its type.')"
                        .formatted(result);
        String checks = switch (operator) {
            case "/" -> "WHEN #2 = 0 AND NOT isnan(#1) THEN error('" + BY_ZERO + "') " + overflow + " " + underflow;
            case "*" -> overflow + " " + underflow;
            default -> overflow;
        };
        return Expression.of(left.type(), "CASE " + checks + " ELSE " + result + " END", left, right);
    }

    private static Expression numeric(String operator, Expression givenLeft, Expression givenRight) {
        boolean hasQuotient =
                Stream.of(givenLeft, givenRight).anyMatch(value -> value.type().form() == PgType.Form.QUOTIENT);
        if (operator.equals("/") || (hasQuotient && operator.equals("*"))) {
            return Numerics.quotient(floating(operator, Numerics.asDouble(givenLeft), Numerics.asDouble(givenRight)));
        }
        if (hasQuotient && !operator.equals("%")) {
            return ofQuotients(operator, Numerics.asDouble(givenLeft), Numerics.asDouble(givenRight));
        }
        Expression left = Numerics.exact(givenLeft);
        Expression right = Numerics.exact(givenRight);
        int scale = operator.equals("*")
                ? left.type().scale() + right.type().scale()
                : Math.max(left.type().scale(), right.type().scale());
        if (scale >= ColumnType.Decimal.MAX_PRECISION) {
            throw Refusals.unsupported("a product with more than 37 places. Round a factor first");
        }
        // A sum has all its places if the operand with the most has.
        Predicate<Expression> hasAllPlaces = value -> value.type().form() == PgType.Form.PLAIN;
        boolean isPlain = operator.equals("*")
                ? Stream.of(left, right).allMatch(hasAllPlaces)
                : Stream.of(left, right)
                        .anyMatch(hasAllPlaces.and(value -> value.type().scale() == scale));
        PgType type = PgType.numeric(isPlain ? PgType.Form.PLAIN : PgType.Form.VARYING, scale);
        Expression exact = operator.equals("*")
                ? Expression.of(type, "#1 * #2", left, right)
                : Expression.of(
                        type, "#1 " + operator + " #2", Numerics.rounded(left, scale), Numerics.rounded(right, scale));
        return hasQuotient ? Numerics.quotient(Numerics.asDouble(exact)) : exact;
    }

    /** The digits that cancel out leave only noise behind the operands' last ones, as in 1.1 - 1, so the result ends where they do. */
    private static Expression ofQuotients(String operator, Expression left, Expression right) {
        return Numerics.quotient(Expression.of(
                PgType.FLOAT8,
                "round(#1 " + operator + " #2, 14 - CAST(floor(log10(greatest(abs(#1), abs(#2), 1e-290))) AS INTEGER))",
                left,
                right));
    }

    static Expression negated(Expression value) {
        if (!value.type().isNumber() && !value.type().is(WireType.INTERVAL)) {
            throw Refusals.noFunction("-", List.of(value));
        }
        return Expression.of(value.type().unbounded(), value.type().isHeldAsDouble() ? "0 - #1" : "- #1", value);
    }
}
