package dev.varve.project;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.varve.shared.text.Words;
import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One {@code {date}} of a file pattern. A path may hold several, each with some of the date's fields. */
record DatePattern(String regex, DateTimeFormatter format, String letters, Optional<PeriodPattern> period) {
    private static final Pattern PIECE = Pattern.compile("([a-zA-Z])\\1*|'([^']*)'|.");
    private static final List<ChronoField> FIELDS = List.of(
            ChronoField.YEAR,
            ChronoField.MONTH_OF_YEAR,
            ChronoField.DAY_OF_MONTH,
            ChronoField.HOUR_OF_DAY,
            ChronoField.MINUTE_OF_HOUR);

    static DatePattern of(@Nullable String pattern) {
        if (pattern == null) {
            return new DatePattern(
                    "\\d{4}-\\d\\d-\\d\\d|\\d{8}", formatter("[yyyyMMdd][yyyy-MM-dd]"), "yMd", Optional.empty());
        }
        Optional<PeriodPattern> period = PeriodPattern.of(pattern);
        if (period.isPresent()) {
            return new DatePattern(period.get().regex(), formatter(""), "", period);
        }
        StringBuilder regex = new StringBuilder();
        StringBuilder letters = new StringBuilder();
        Matcher piece = PIECE.matcher(pattern);
        while (piece.find()) {
            if (piece.group(1) == null) {
                regex.append(Pattern.quote(requireNonNullElse(piece.group(2), piece.group())));
            } else {
                letters.append(piece.group(1).replace('u', 'y').replace("D", "Md"));
                regex.append(field(piece.group()));
            }
        }
        return new DatePattern(regex.toString(), formatter(pattern), letters.toString(), period);
    }

    private static String field(String run) {
        if (run.matches("M{3,4}|E{1,4}")) {
            return "\\p{Alpha}{3,9}";
        }
        if (!run.matches("[yuMdDHmsS]+")) {
            throw new IllegalArgumentException(
                    "a date is written with yyyy, MM, dd and HH, or with ww or Q, and not with " + run);
        }
        return run.length() == 1 ? "\\d{1,4}" : "\\d{" + run.length() + "}";
    }

    private static DateTimeFormatter formatter(String pattern) {
        return new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(pattern)
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    /** Returns the length of the slices that the patterns name together. Beside a day, a week or a quarter only names a folder. */
    static Grain.Unit unit(List<DatePattern> patterns) {
        String letters = patterns.stream().map(DatePattern::letters).collect(joining());
        List<PeriodPattern> periods = periods(patterns);
        Optional<Grain.Unit> finest = periods.stream().map(PeriodPattern::unit).min(Comparator.naturalOrder());
        if (letters.matches("y*") && (!letters.isEmpty() || periods.stream().anyMatch(PeriodPattern::hasYear))) {
            return finest.orElse(Grain.Unit.YEAR);
        }
        if (finest.isPresent() && (letters.isEmpty() || (finest.get() == Grain.Unit.WEEK && !letters.contains("d")))) {
            throw new IllegalArgumentException(
                    "a %s goes with a year (yyyy) alone, or with a whole date".formatted(Words.of(finest.get())));
        }
        if (!letters.contains("y") || !letters.contains("M") || (letters.contains("H") && !letters.contains("d"))) {
            throw new IllegalArgumentException(
                    "its date needs a year (yyyy) and a month (MM), and a day (dd) if it has an hour"
                            + (letters.contains("m") ? ". The month is MM, since mm is the minute" : ""));
        }
        return letters.contains("H") ? Grain.Unit.HOUR : letters.contains("d") ? Grain.Unit.DAY : Grain.Unit.MONTH;
    }

    private static List<PeriodPattern> periods(List<DatePattern> patterns) {
        return patterns.stream().flatMap(pattern -> pattern.period.stream()).toList();
    }

    /** Writes a slice, as one of patterns that together have this unit. That says which year a year alone is: the date's, the week's or the fiscal one. */
    String format(Slice slice, Grain.Unit together, BusinessCalendar calendar) {
        if (period.isPresent()) {
            return period.get().format(calendar.grain(period.get().unit()).at(slice.first()));
        }
        return format.format(
                together.followsCalendar()
                        ? Year.of(
                                BusinessCalendar.yearOf(calendar.grain(together).at(slice.first())))
                        : slice.first());
    }

    /** The slice that the texts spell together. Where two give the same field, the later one counts: a file's name over its folder's. */
    static Optional<Slice> read(
            List<DatePattern> patterns, List<String> texts, ZoneId zone, BusinessCalendar calendar, Grain grain) {
        int[] values = {0, 1, 1, 0, 0};
        int number = 1;
        try {
            for (int i = 0; i < patterns.size(); i++) {
                Optional<PeriodPattern> period = patterns.get(i).period;
                if (period.isPresent()) {
                    if (period.get().unit() == grain.unit()) {
                        values[0] = period.get().read(texts.get(i), true).orElse(values[0]);
                        number = period.get().read(texts.get(i), false).orElseThrow();
                    } else if (values[0] == 0) {
                        values[0] = period.get().read(texts.get(i), true).orElse(0);
                    }
                    continue;
                }
                TemporalAccessor parsed = patterns.get(i).format.parse(texts.get(i));
                for (int field = 0; field < values.length; field++) {
                    if (parsed.isSupported(FIELDS.get(field))) {
                        values[field] = parsed.get(FIELDS.get(field));
                    }
                }
            }
            if (grain.unit().followsCalendar()) {
                return calendar.numbered(grain.unit(), values[0], number);
            }
            LocalDateTime local = LocalDateTime.of(values[0], values[1], values[2], values[3], values[4]);
            return Optional.of(
                    grain == Grain.HOUR
                            ? grain.at(
                                    local.atZone(zone)
                                            .withLaterOffsetAtOverlap()
                                            .toInstant(),
                                    zone)
                            : grain.at(local));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
