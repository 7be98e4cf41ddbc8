package dev.varve.sqlport.dialect.function;

import dev.varve.shared.text.Words;
import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.dialect.value.IntervalLiterals;
import dev.varve.sqlport.dialect.value.Numerics;
import dev.varve.sqlport.dialect.value.Refusals;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** {@code extract}, {@code date_part} and {@code date_trunc}. */
final class DateFields {
    private static final String OF_A_DATE =
            "year|month|day|quarter|week|dow|isodow|doy|isoyear|decade|century|millennium";
    private static final String OF_A_CLOCK = "hour|minute|second|millisecond|microsecond";

    private DateFields() {}

    /** DuckDB gives null for a field of infinity, or counts it as a number. */
    static Expression finite(Expression time) {
        return time.type().hasDate() ? time.unless("isinf(#1)", "An infinite time has no fields here.") : time;
    }

    private static Optional<String> field(Expression given) {
        return Casts.implicit(given, PgType.TEXT)
                .requireConstant("a field of a time")
                .map(name -> IntervalLiterals.Unit.named(name).map(Words::of).orElse(name.toLowerCase(Locale.ROOT)));
    }

    static Expression extract(Expression name, Expression time) {
        PgType type = time.type();
        if (!TimeArithmetic.isTime(time)) {
            throw Refusals.noFunction("extract", List.of(name, time));
        }
        String fields = switch (type.wire()) {
            case DATE -> OF_A_DATE;
            case TIME -> OF_A_CLOCK;
            case INTERVAL -> "year|month|day|" + OF_A_CLOCK;
            case TIMESTAMP -> OF_A_DATE + "|" + OF_A_CLOCK;
            default -> OF_A_DATE + "|" + OF_A_CLOCK + "|timezone(_hour|_minute)?";
        };
        return field(name)
                .map(field -> {
                    if (!field.matches(fields + "|epoch")) {
                        throw Refusals.unsupported(
                                "the field %s of a value of the type %s".formatted(Words.quote(field), type));
                    }
                    Expression known = finite(time);
                    return switch (field) {
                        case "second" -> scaled("microsecond(#1)", 6, known);
                        case "millisecond" -> scaled("microsecond(#1)", 3, known);
                        case "epoch" -> epoch(known);
                        default -> scaled("date_part('" + field + "', #1)", 0, known);
                    };
                })
                .orElseGet(() -> Expression.nullOf(PgType.of(WireType.NUMERIC)));
    }

    /** Within an interval, a year has 365.25 days and a month 30. */
    private static Expression epoch(Expression time) {
        return switch (time.type().wire()) {
            case DATE -> scaled("(#1 - DATE '1970-01-01') * 86400", 0, time);
            case INTERVAL ->
                scaled(
                        "(year(#1) * 31557600 + month(#1) * 2592000 + day(#1) * 86400 + hour(#1) * 3600 + minute(#1) * 60) * 1000000 + microsecond(#1)",
                        6,
                        time);
            default -> scaled("epoch_us(#1)", 6, time);
        };
    }

    private static Expression scaled(String count, int scale, Expression time) {
        return Expression.of(
                PgType.numeric(PgType.Form.PLAIN, scale),
                "CAST(%s AS DECIMAL(38, 0)) * %s"
                        .formatted(count, BigDecimal.ONE.movePointLeft(scale).toPlainString()),
                time);
    }

    static Expression datePart(Expression name, Expression time) {
        return Numerics.asDouble(
                extract(name, time.type().is(WireType.DATE) ? Casts.explicit(time, PgType.TIMESTAMP) : time));
    }

    /** A date is taken as an instant, so its month begins at midnight in the session's zone. */
    static Expression truncated(Expression name, Expression given) {
        if (!given.type().hasDate()) {
            throw Refusals.noFunction("date_trunc", List.of(name, given));
        }
        Expression time = given.type().is(WireType.DATE) ? Casts.explicit(given, PgType.TIMESTAMPTZ) : given;
        return field(name)
                .map(field -> {
                    if (IntervalLiterals.Unit.named(field).isEmpty()) {
                        throw Refusals.unsupported("date_trunc to " + Words.quote(field));
                    }
                    // Within a day the offset stays, also in the hour that the clocks repeat.
                    boolean keepsOffset =
                            field.matches(OF_A_CLOCK) && time.type().is(WireType.TIMESTAMPTZ);
                    return Expression.of(
                            time.type(),
                            keepsOffset
                                    ? "#1 - to_microseconds(epoch_us(CAST(#1 AS TIMESTAMP)) - epoch_us(date_trunc('%s', CAST(#1 AS TIMESTAMP))))"
                                            .formatted(field)
                                    : "CAST(date_trunc('%s', CAST(#1 AS TIMESTAMP)) AS %s)"
                                            .formatted(field, time.type().engineType()),
                            time);
                })
                .orElseGet(() -> Expression.nullOf(time.type()));
    }
}
