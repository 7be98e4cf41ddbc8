package dev.varve.ingest.typing;

import static java.util.Objects.requireNonNull;

import dev.varve.project.DeclaredColumn;
import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A column's declared {@code format}. */
final class DateFormat implements Serializable {
    private final String pattern;
    private final transient @Nullable DateTimeFormatter formatter;

    DateFormat(String pattern) {
        this.pattern = pattern;
        // People write dd/MM for 3/4 too, so where marks part the fields, one digit will do.
        String lenient = pattern.replaceAll("(?<![a-zA-Z])([dMHh])\\1(?![a-zA-Z])", "$1");
        this.formatter = DeclaredColumn.EPOCH_FORMATS.containsKey(pattern)
                ? null
                : new DateTimeFormatterBuilder()
                        .parseCaseInsensitive()
                        .appendPattern(lenient)
                        .parseDefaulting(ChronoField.ERA, 1)
                        .toFormatter(Locale.ENGLISH)
                        .withResolverStyle(ResolverStyle.STRICT);
    }

    private Object readResolve() {
        return new DateFormat(pattern);
    }

    @Nullable
    ParsedTime parse(String text) {
        try {
            if (formatter == null) {
                return counted(text);
            }
            TemporalAccessor parsed = formatter.parse(text);
            LocalDate date = parsed.isSupported(ChronoField.DAY_OF_MONTH)
                    ? LocalDate.from(parsed)
                    : YearMonth.from(parsed).atDay(1);
            LocalTime time = parsed.query(TemporalQueries.localTime());
            if (time == null && parsed.isSupported(ChronoField.MINUTE_OF_HOUR)) {
                return null;
            }
            return ParsedTime.checked(
                    date,
                    time,
                    time == null || parsed.query(TemporalQueries.zone()) == null
                            ? null
                            : ZonedDateTime.from(parsed).getOffset());
        } catch (DateTimeException | ArithmeticException e) {
            return null;
        }
    }

    private @Nullable ParsedTime counted(String text) {
        ParsedNumber count = ParsedNumber.ofNumber(text);
        if (count == null) {
            return null;
        }
        long microseconds = count.value()
                .movePointRight(6 - requireNonNull(DeclaredColumn.EPOCH_FORMATS.get(pattern)))
                .longValueExact();
        OffsetDateTime time =
                Instant.EPOCH.plus(microseconds, ChronoUnit.MICROS).atOffset(ZoneOffset.UTC);
        return ParsedTime.checked(time.toLocalDate(), time.toLocalTime(), ZoneOffset.UTC);
    }
}
