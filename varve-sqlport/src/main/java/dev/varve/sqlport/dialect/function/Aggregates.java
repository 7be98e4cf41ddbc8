package dev.varve.sqlport.dialect.function;

import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.Numerics;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.Interval;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The aggregates and window functions, with PostgreSQL's types. */
public final class Aggregates {
    private static final Pattern SPREADS = Pattern.compile("stddev(_pop|_samp)?|variance|var_(pop|samp)");
    private static final Pattern NAMES = Pattern.compile(
            SPREADS
                    + "|count|sum|avg|min|max|bool_(and|or)|every|string_agg|array_agg|corr|covar_(pop|samp)|regr_(slope|intercept|r2)|percentile_(cont|disc)");

    /** Writes the call itself, with its DISTINCT, ORDER BY, FILTER and OVER. */
    public interface Call {
        Expression of(PgType type, String function, List<Expression> arguments);
    }

    private Aggregates() {}

    public static boolean includes(String name) {
        return NAMES.matcher(name).matches();
    }

    /** @param given for a percentile, its fraction and then what it is ordered by */
    public static Expression of(String name, List<Expression> given, Call call) {
        Optional<Expression> found = switch (given.size()) {
            case 0 -> ofNone(name, call);
            case 1 -> ofOne(name, given.get(0), call);
            default -> ofSeveral(name, given, call);
        };
        return found.orElseThrow(() -> Refusals.noFunction(name, given));
    }

    private static Optional<Expression> ofNone(String name, Call call) {
        return Optional.of(name)
                .filter(any -> name.matches("count|row_number|(dense_|percent_)?rank|cume_dist"))
                .map(any ->
                        call.of(name.matches("percent_rank|cume_dist") ? PgType.FLOAT8 : PgType.INT8, name, List.of()));
    }

    private static Optional<Expression> ofOne(String name, Expression given, Call call) {
        Expression value = name.matches("bool_.*|every")
                ? Casts.implicit(given, PgType.BOOL)
                : name.equals("ntile") ? Casts.implicit(given, PgType.INT4) : Casts.known(given);
        PgType type = value.type().unbounded();
        List<Expression> only = List.of(value);
        if (name.equals("avg") || SPREADS.matcher(name).matches()) {
            return mean(name, value, call);
        }
        return Optional.ofNullable(
                switch (name) {
                    case "count" -> call.of(PgType.INT8, name, only);
                    case "sum" -> sum(value, call);
                    case "min", "max" ->
                        Set.of(WireType.BOOL, WireType.JSON, WireType.BYTEA).contains(type.wire())
                                ? null
                                : call.of(type.isText() ? PgType.TEXT : type, name, only);
                    case "bool_and", "bool_or", "every" -> call.of(type, name.replace("every", "bool_and"), only);
                    case "array_agg" -> type.isArray() ? null : call.of(type.array(), name, only);
                    case "ntile" -> Casts.explicit(call.of(PgType.INT8, name, only), PgType.INT4);
                    case "lag", "lead", "first_value", "last_value" -> call.of(type, name, only);
                    default -> null;
                });
    }

    private static @Nullable Expression sum(Expression value, Call call) {
        PgType type = value.type().unbounded();
        if (type.is(WireType.INTERVAL)) {
            return sumOfIntervals(value, call);
        }
        if (!type.isNumber()) {
            return null;
        }
        if (type.form() == PgType.Form.QUOTIENT) {
            return Numerics.quotient(call.of(PgType.FLOAT8, "fsum", List.of(value)));
        }
        Expression added = type.isHeldAsDouble() ? Numerics.exact(value) : value;
        PgType result = type.is(WireType.INT8)
                ? PgType.of(WireType.NUMERIC)
                : type.isWhole() ? PgType.INT8 : added.type().unbounded();
        return Expression.of(result, "CAST(#1 AS " + result.engineType() + ")", call.of(result, "sum", List.of(added)));
    }

    private static Expression sumOfIntervals(Expression value, Call call) {
        Expression[] parts = IntStream.rangeClosed(1, 3)
                .mapToObj(part -> call.of(
                        PgType.INT8,
                        "sum",
                        List.of(Expression.of(PgType.INT8, "(" + Interval.parts("#1") + ")[" + part + "]", value))))
                .toArray(Expression[]::new);
        return Expression.of(
                PgType.INTERVAL,
                "to_months(CAST(#1 AS INTEGER)) + to_days(CAST(#2 AS INTEGER)) + to_microseconds(CAST(#3 AS BIGINT))",
                parts);
    }

    private static Optional<Expression> mean(String name, Expression value, Call call) {
        if (name.equals("avg") && value.type().is(WireType.INTERVAL)) {
            return Optional.of(
                    TimeArithmetic.of("/", sumOfIntervals(value, call), call.of(PgType.INT8, "count", List.of(value))));
        }
        return Optional.of(value).filter(any -> value.type().isNumber()).map(any -> {
            Expression mean = call.of(
                    PgType.FLOAT8, value.type().isHeldAsDouble() && name.equals("avg") ? "favg" : name, List.of(value));
            return value.type().isFloat() ? mean : Numerics.quotient(mean);
        });
    }

    private static Optional<Expression> ofSeveral(String name, List<Expression> given, Call call) {
        if (name.matches("lag|lead|nth_value") && given.size() <= (name.equals("nth_value") ? 2 : 3)) {
            List<Expression> values = new ArrayList<>(Casts.common(
                    Stream.concat(Stream.of(given.get(0)), given.stream().skip(2))
                            .toList()));
            Expression offset = Casts.implicit(given.get(1), PgType.INT4);
            values.add(1, name.equals("nth_value") ? offset.unless("#1 < 1", "nth_value counts from 1.") : offset);
            return Optional.of(call.of(values.get(0).type(), name, values));
        }
        if (given.size() > 2) {
            return Optional.empty();
        }
        PgType type = name.equals("string_agg") ? PgType.TEXT : PgType.FLOAT8;
        Supplier<List<Expression>> both =
                () -> given.stream().map(value -> Casts.implicit(value, type)).toList();
        return Optional.ofNullable(
                switch (name) {
                    case "string_agg" ->
                        call.of(
                                type,
                                name,
                                List.of(
                                        both.get().get(0),
                                        Expression.text(both.get()
                                                .get(1)
                                                .requireConstant("the separator of string_agg")
                                                .orElse(""))));
                    case "covar_pop", "covar_samp" -> call.of(type, name, both.get());
                    // Where there is no spread, DuckDB gives NaN for PostgreSQL's null.
                    case "corr", "regr_slope", "regr_intercept", "regr_r2" ->
                        Expression.of(
                                type,
                                "nullif(#1, 'NaN')",
                                call.of(
                                        type,
                                        name,
                                        both.get().stream()
                                                .map(value -> value.unless(
                                                        "NOT isfinite(#1)",
                                                        name + " takes no NaN and no infinity here."))
                                                .toList()));
                    case "percentile_cont" ->
                        call.of(type, "quantile_cont", List.of(both.get().get(1), fraction(given.get(0))));
                    case "percentile_disc" ->
                        call.of(
                                given.get(1).type().unbounded(),
                                "quantile_disc",
                                List.of(given.get(1), fraction(given.get(0))));
                    default -> null;
                });
    }

    private static Expression fraction(Expression given) {
        return Casts.implicit(given, PgType.FLOAT8).unless("#1 < 0", "A percentile lies between 0 and 1.");
    }
}
