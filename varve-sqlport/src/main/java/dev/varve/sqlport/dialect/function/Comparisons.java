package dev.varve.sqlport.dialect.function;

import static java.util.stream.Collectors.joining;

import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Literals;
import dev.varve.sqlport.dialect.value.Numerics;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares values in the types that PostgreSQL would choose. A column is left bare where it can be, so that the query skips files. */
public final class Comparisons {
    private Comparisons() {}

    public static Expression compare(String operator, Expression left, Expression right) {
        List<Expression> both = comparable(operator, left, right);
        return Expression.of(PgType.BOOL, "#1 " + operator + " #2", both.get(0), both.get(1));
    }

    /** Returns two values in forms that the engine compares as PostgreSQL would. */
    public static List<Expression> comparable(String operator, Expression givenLeft, Expression givenRight) {
        Expression right = givenRight.type().isUnknown() ? Casts.explicit(givenRight, like(givenLeft)) : givenRight;
        Expression left = givenLeft.type().isUnknown() ? Casts.explicit(givenLeft, like(right)) : givenLeft;
        List<Expression> both = List.of(left, right);
        if (left.type().is(WireType.JSON)
                || !(Casts.isImplicit(left.type(), right.type()) || Casts.isImplicit(right.type(), left.type()))) {
            throw Refusals.noFunction(operator, both);
        }
        if (both.stream().anyMatch(value -> value.type().isFloat())) {
            return left.type().equals(right.type())
                    ? both
                    : both.stream().map(Numerics::asDouble).toList();
        }
        return both.stream()
                        .anyMatch(value ->
                                value.type().isHeldAsDouble() || value.type().isArray())
                ? Casts.common(both)
                : both;
    }

    private static PgType like(Expression other) {
        return other.type().isUnknown() || other.type().isText()
                ? PgType.TEXT
                : other.type().unbounded();
    }

    /** Several constants are brought to one type with the value, and any other item is compared by itself. */
    public static Expression in(Expression value, List<Expression> items) {
        if (items.size() < 2 || items.stream().anyMatch(item -> item.constant().isEmpty())) {
            return anyOf(items.stream().map(item -> compare("=", value, item)).toList());
        }
        List<Expression> all = Stream.concat(Stream.of(value), items.stream()).toList();
        List<Expression> alike = value.type().isWhole()
                        && items.stream().allMatch(item -> item.type().isWhole())
                ? all
                : Casts.common(all);
        comparable("=", alike.get(0), alike.get(1));
        return Expression.raw(
                PgType.BOOL,
                "(%s IN (%s))".formatted(alike.get(0).sql(), Expression.list(alike.subList(1, alike.size()))));
    }

    private static Expression anyOf(List<Expression> conditions) {
        return Expression.raw(
                PgType.BOOL,
                conditions.isEmpty()
                        ? "false"
                        : conditions.stream().map(Expression::sql).collect(joining(" OR ", "(", ")")));
    }

    /** Returns {@code value OPERATOR ANY (array)}. */
    public static Expression any(String operator, Expression given, Expression givenArray) {
        Expression array = givenArray.type().isUnknown()
                ? Casts.explicit(givenArray, like(given).array())
                : givenArray;
        if (!array.type().isArray()) {
            throw Refusals.noFunction(operator, List.of(given, array));
        }
        List<Expression> both =
                comparable(operator, given, Expression.raw(array.type().element(), "item$"));
        Optional<List<Expression>> items = array.constant()
                .flatMap(constant -> Literals.itemsOf(constant.value(), array.type()))
                .filter(some -> !some.isEmpty());
        if (items.isPresent() && operator.equals("=") && !both.get(0).type().isFloat()) {
            return in(both.get(0), items.get());
        }
        return Expression.of(
                PgType.BOOL,
                "CASE WHEN #1 IS NULL THEN NULL WHEN list_contains(#1, true) THEN true WHEN list_count(#1) = len(#1) THEN false END",
                Expression.raw(
                        PgType.BOOL.array(),
                        "list_transform([struct_pack(v := %s, a := %s)], lambda both$: list_transform(struct_extract(both$, 'a'), lambda item$: struct_extract(both$, 'v') %s %s))[1]"
                                .formatted(
                                        both.get(0).sql(),
                                        array.sql(),
                                        operator,
                                        both.get(1).sql())));
    }
}
