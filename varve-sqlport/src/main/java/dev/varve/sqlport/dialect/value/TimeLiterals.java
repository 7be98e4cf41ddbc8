package dev.varve.sqlport.dialect.value;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.sql.Sql;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads dates and times in ISO's order, which means the same under each of PostgreSQL's date styles. */
final class TimeLiterals {
    /** What DuckDB reads as PostgreSQL does, in a text that is known only when the query runs. */
    static final String AT_RUN_TIME =
            "\\d{4}-\\d\\d?-\\d\\d?([T ]([01]?\\d|2[0-3]):\\d\\d(:[0-5]\\d(\\.\\d{1,6})?%s)?)?";

    private static final String CLOCK =
            "(?<hour>\\d\\d?):(?<minute>\\d\\d?)(?::(?<second>[0-5]?\\d(?:\\.\\d{0,9})?))?(?: ?(?<half>[ap]m))?";
    private static final String OFFSET = "(?: ?(?<offset>z|utc|gmt|[+-]\\d\\d(?::?\\d\\d){0,2}))?";
    private static final Pattern TIME = Pattern.compile("(?i)" + CLOCK + OFFSET);
    private static final Pattern DATE = Pattern.compile(
            "(?i)(?=\\d{8}(?!\\d)|\\d{4}[-/])(?<year>\\d{4})(?<mark>[-/]?)(?<month>\\d\\d?)\\k<mark>(?<day>\\d\\d?)(?:(?:T| +)"
                    + CLOCK + ")?(?<!\\d(?=-)(?<!:\\d\\d|\\.\\d{1,9}))" + OFFSET);

    private TimeLiterals() {}

    static Expression of(String text, PgType type) {
        String given = text.strip();
        try {
            boolean isInfinite = given.matches("(?i)-?infinity") && !type.is(WireType.TIME);
            return Expression.raw(
                    type,
                    "CAST(%s AS %s)".formatted(Sql.text(isInfinite ? given : plain(given, type)), type.engineType()));
        } catch (DateTimeException e) {
            throw Refusals.invalid(text, type);
        }
    }

    private static String plain(String text, PgType type) {
        Matcher parts = (type.is(WireType.TIME) ? TIME : DATE).matcher(text);
        if (!parts.matches() || text.startsWith("0000")) {
            throw Refusals.invalid(text, type);
        }
        Duration time = parts.group("hour") == null ? Duration.ZERO : sinceMidnight(parts);
        if (type.is(WireType.TIME)) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(time.toNanos()));
        }
        LocalDate date = LocalDate.of(
                Integer.parseInt(parts.group("year")),
                Integer.parseInt(parts.group("month")),
                Integer.parseInt(parts.group("day")));
        if (type.is(WireType.DATE)) {
            return date.toString();
        }
        String offset = type.is(WireType.TIMESTAMPTZ) ? parts.group("offset") : null;
        LocalDateTime local = date.atStartOfDay().plus(time);
        return offset == null
                ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(local)
                : local.toInstant(Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset))
                        .toString();
    }

    private static Duration sinceMidnight(Matcher parts) {
        int hour = Integer.parseInt(parts.group("hour"));
        String half = parts.group("half");
        LocalTime minute = LocalTime.of(
                half == null
                        ? hour
                        : ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
                                + (half.equalsIgnoreCase("pm") ? 12 : 0),
                Integer.parseInt(parts.group("minute")));
        return Duration.ofNanos(minute.toNanoOfDay())
                .plus(
                        new BigDecimal(requireNonNullElse(parts.group("second"), "0"))
                                .movePointRight(6)
                                .setScale(0, RoundingMode.HALF_EVEN)
                                .longValueExact(),
                        ChronoUnit.MICROS);
    }
}
