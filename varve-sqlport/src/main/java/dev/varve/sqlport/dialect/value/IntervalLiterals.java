package dev.varve.sqlport.dialect.value;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.text.Words;
import dev.varve.sqlport.types.PgType;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads an interval such as {@code 1 day 02:00}, or {@code 3 months ago}. */
public final class IntervalLiterals {
    private static final Pattern PART = Pattern.compile(
            "\\G\\s*+(?:(?<sign>[+-]?)(?<hours>\\d{1,7}):(?<minutes>[0-5]?\\d)(?::(?<seconds>[0-5]?\\d(?:\\.\\d{1,6})?))?(?![\\d.:])|(?<count>[+-]?\\d{1,18}(?:\\.\\d{1,9})?)\\s*(?<unit>[a-z]+))");
    private static final BigDecimal MICROS_PER_DAY = BigDecimal.valueOf(86_400_000_000L);

    /** Each with its spellings, and its length in months, or else in microseconds. */
    public enum Unit {
        MICROSECOND("us|usecs?|microseconds?", 0, 1),
        MILLISECOND("ms|msecs?|milliseconds?", 0, 1_000),
        SECOND("s|secs?|seconds?", 0, 1_000_000),
        MINUTE("m|mins?|minutes?", 0, 60_000_000),
        HOUR("h|hrs?|hours?", 0, 3_600_000_000L),
        DAY("d|days?", 0, 86_400_000_000L),
        WEEK("w|weeks?", 0, 604_800_000_000L),
        MONTH("mons?|months?", 1, 0),
        QUARTER("qtr|quarter", 0, 0),
        YEAR("y|yrs?|years?", 12, 0),
        DECADE("decs?|decades?", 120, 0);

        private final String spellings;
        private final int months;
        private final long micros;

        Unit(String spellings, int months, long micros) {
            this.spellings = spellings;
            this.months = months;
            this.micros = micros;
        }

        public static Optional<Unit> named(String name) {
            return Stream.of(values())
                    .filter(unit -> name.matches("(?i)" + unit.spellings))
                    .findFirst();
        }
    }

    private final Set<Unit> seen = EnumSet.noneOf(Unit.class);
    private BigDecimal months = BigDecimal.ZERO;
    private BigDecimal days = BigDecimal.ZERO;
    private BigDecimal micros = BigDecimal.ZERO;

    private IntervalLiterals() {}

    static Expression of(String text) {
        String given = text.strip().toLowerCase(Locale.ROOT);
        String parts = given.replaceAll("^@|\\s+ago$", "").replaceFirst("^[+-]?\\d+$", "$0 s");
        IntervalLiterals sum = new IntervalLiterals();
        Matcher part = PART.matcher(parts);
        int end = 0;
        while (part.find() && sum.add(part)) {
            end = part.end();
        }
        int sign = given.endsWith("ago") ? -1 : 1;
        try {
            if (end == parts.length() && end > 0) {
                return Expression.raw(
                        PgType.INTERVAL,
                        "(to_months(%s) + to_days(%s) + to_microseconds(%s))"
                                .formatted(
                                        sign * sum.months.intValueExact(),
                                        sign * sum.days.intValueExact(),
                                        sign * sum.micros.longValueExact()));
            }
        } catch (ArithmeticException e) {
            throw Refusals.unsupported("an interval with a fraction of a month or of a microsecond, or one as large as "
                    + Words.quote(text));
        }
        throw Refusals.invalid(text, PgType.INTERVAL);
    }

    /** Returns false for a unit that is unknown, or has come before. */
    private boolean add(Matcher part) {
        if (part.group("unit") == null) {
            BigDecimal time = new BigDecimal(requireNonNullElse(part.group("seconds"), "0"))
                    .add(BigDecimal.valueOf(
                            Long.parseLong(part.group("hours")) * 3_600 + Long.parseLong(part.group("minutes")) * 60))
                    .movePointRight(6);
            micros = micros.add(part.group("sign").equals("-") ? time.negate() : time);
            return seen.add(Unit.HOUR) && seen.add(Unit.MINUTE) && seen.add(Unit.SECOND);
        }
        Optional<Unit> unit = Unit.named(part.group("unit")).filter(found -> found != Unit.QUARTER && seen.add(found));
        unit.ifPresent(found -> {
            BigDecimal count = new BigDecimal(part.group("count"));
            BigDecimal time = count.multiply(BigDecimal.valueOf(found.micros));
            BigDecimal whole = found == Unit.DAY || found == Unit.WEEK
                    ? time.divideToIntegralValue(MICROS_PER_DAY)
                    : BigDecimal.ZERO;
            months = months.add(count.multiply(BigDecimal.valueOf(found.months)));
            days = days.add(whole);
            micros = micros.add(time.subtract(whole.multiply(MICROS_PER_DAY)));
        });
        return unit.isPresent();
    }
}
