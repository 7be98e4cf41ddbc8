package dev.varve.pipeline.ingest.typing;

import static java.util.Objects.requireNonNull;

import dev.varve.project.DeclaredColumn;
import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.lang3.Range;
import org.jspecify.annotations.Nullable;

/** A column's declared {@code format}. */
final class DateFormat implements Serializable {
    /** From 1973 to the end of the next century. */
    private static final Range<Double> LIKELY_SECONDS = Range.of(1e8, 7e9);

    private final String pattern;
    private final Locale locale;
    private final transient @Nullable DateTimeFormatter formatter;

    /** The pattern's own letters, without the text that it quotes. */
    private final String letters;

    DateFormat(String pattern, Locale locale) {
        this.pattern = pattern;
        this.locale = locale;
        this.letters = pattern.replaceAll("'[^']*'", "");
        // People write dd/MM for 3/4 too, so where marks part the fields, one digit will do.
        String lenient = pattern.replaceAll("(?<![a-zA-Z])([dMHh])\\1(?![a-zA-Z])", "$1");
        this.formatter = DeclaredColumn.EPOCH_FORMATS.containsKey(pattern)
                ? null
                : new DateTimeFormatterBuilder()
                        .parseCaseInsensitive()
                        .appendPattern(lenient)
                        .parseDefaulting(ChronoField.ERA, 1)
                        .toFormatter(locale)
                        .withResolverStyle(ResolverStyle.STRICT);
    }

    private Object readResolve() {
        return new DateFormat(pattern, locale);
    }

    @Nullable
    ParsedTime parse(String given, TimeSpelling spelling) {
        if (formatter == null) {
            return parse(given, this::counted);
        }
        String cut = spelling.cut(given, "0");
        String text = letters.contains("z") ? spelling.withOffset(cut) : cut;
        ParsedTime parsed = parse(text, any -> formatted(text, formatter));
        String english = parsed != null
                ? text
                : spelling.inEnglish(text, letters.matches(".*(MMMM|LLLL).*") ? TextStyle.FULL : TextStyle.SHORT);
        return parsed != null || locale.equals(Locale.ENGLISH)
                ? parsed
                : parse(english, any -> formatted(english, formatter.withLocale(Locale.ENGLISH)));
    }

    private static @Nullable ParsedTime parse(String text, Function<String, @Nullable ParsedTime> reader) {
        try {
            return reader.apply(text);
        } catch (DateTimeException | ArithmeticException e) {
            return null;
        }
    }

    private @Nullable ParsedTime formatted(String text, DateTimeFormatter format) {
        TemporalAccessor parsed = format.parse(text);
        LocalDate date = parsed.isSupported(ChronoField.DAY_OF_MONTH)
                ? LocalDate.from(parsed)
                : YearMonth.from(parsed).atDay(1);
        LocalTime time = parsed.query(TemporalQueries.localTime());
        ZoneId zone = parsed.query(TemporalQueries.zone());
        // Where Java has taken a name for a region, its offset may not be the name's.
        boolean guessed = zone != null
                && letters.contains("z")
                && !zone.getRules().isFixedOffset()
                && !text.contains(zone.getId());
        if (guessed || (time == null && parsed.isSupported(ChronoField.MINUTE_OF_HOUR))) {
            return null;
        }
        return ParsedTime.checked(
                date,
                time,
                time == null || zone == null ? null : ZonedDateTime.from(parsed).getOffset());
    }

    /**
     * Returns the unit in which a count since 1970 is likelier to be, if this one puts it into that year's January.
     *
     * @param latest the greatest time that this format has given
     */
    Optional<String> likelierUnit(LocalDateTime latest) {
        Integer digits = DeclaredColumn.EPOCH_FORMATS.get(pattern);
        if (digits == null || !YearMonth.from(latest).equals(YearMonth.from(LocalDate.EPOCH))) {
            return Optional.empty();
        }
        double seconds = latest.toEpochSecond(ZoneOffset.UTC);
        return DeclaredColumn.EPOCH_FORMATS.entrySet().stream()
                .filter(unit -> LIKELY_SECONDS.contains(seconds * Math.pow(10, digits - unit.getValue())))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** As {@link #likelierUnit}, for one value among later ones. A round time is left alone, since somebody was born on each day of that January. */
    Optional<String> likelierUnitOfOne(LocalDateTime time) {
        boolean isRound =
                time.toLocalTime().toNanoOfDay() % Duration.ofMinutes(15).toNanos() == 0;
        return isRound ? Optional.empty() : likelierUnit(time);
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
