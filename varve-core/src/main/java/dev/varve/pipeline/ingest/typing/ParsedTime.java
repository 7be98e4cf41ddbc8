package dev.varve.pipeline.ingest.typing;

import static java.util.Objects.requireNonNullElse;

import dev.varve.shared.schema.SettledType.DateOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.function.IntBinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A text that spells a date, perhaps with a time, perhaps with an offset. */
record ParsedTime(
        LocalDate date, @Nullable LocalTime time, @Nullable ZoneOffset offset) {

    private static final int SHORTEST = 6;
    private static final int LONGEST = 60;
    /** As in POSIX, a year of two digits lies between 1969 and 2068. */
    private static final int PIVOT = 69;

    private static final List<String> MONTHS = List.of(
            "january",
            "february",
            "march",
            "april",
            "may",
            "june",
            "july",
            "august",
            "september",
            "october",
            "november",
            "december");
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?";
    private static final String TIME =
            "(?:(?:T|,? +)(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?(?:[ \\u202F]?(?<half>[ap])\\.?m\\.?)?"
                    + "(?: ?(?<zone>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?))?)?";
    private static final Pattern YEAR_FIRST =
            pattern("(?<year>\\d{4})(?:(?<mark>[-/.])|年)(?<month>\\d\\d?)(?:\\k<mark>|月)(?<day>\\d\\d?)日?");
    private static final Pattern DAY_AND_NAME =
            pattern(WEEKDAY + "(?<day>\\d\\d?)[-. /]{0,2}(?<month>[a-z]{3,9})[-., /]{0,2}(?<year>\\d{4}|\\d\\d)");
    private static final Pattern NAME_AND_DAY =
            pattern(WEEKDAY + "(?<month>[a-z]{3,9})\\.?[- ](?<day>\\d\\d?)(?:st|nd|rd|th)?,?[- ](?<year>\\d{4})");
    /** With a short year, only slashes and padded dots are taken for a date: {@code 1.2.10} is a version, and {@code 10-11-12} a code. */
    private static final Pattern YEAR_LAST = pattern(
            "(?=\\d\\d?([-/.])\\d\\d?\\1\\d{4}|\\d\\d?/|\\d\\d\\.\\d\\d\\.)(?<day>\\d\\d?)(?<mark>[-/.])(?<month>\\d\\d?)\\k<mark>(?<year>\\d{4}|\\d\\d)");

    /** The commonest spellings, with a 0 for each digit. They are read without a regular expression, which takes most of a small file's time. */
    private static final List<String> ISO = List.of(
            "0000-00-00",
            "0000-00-00T00:00:00",
            "0000-00-00 00:00:00",
            "0000-00-00T00:00:00Z",
            "0000-00-00T00:00:00.000Z",
            "0000-00-00T00:00:00.000000Z",
            "0000-00-00 00:00:00.000",
            "0000-00-00 00:00:00.000000");

    private static final int END_OF_SECONDS = 19;

    static boolean isIso(String text) {
        for (String shape : ISO) {
            int at = 0;
            while (shape.length() == text.length()
                    && at < text.length()
                    && (shape.charAt(at) == '0'
                            ? text.charAt(at) >= '0' && text.charAt(at) <= '9'
                            : shape.charAt(at) == text.charAt(at))) {
                at++;
            }
            if (at == shape.length()) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable ParsedTime ofIso(String text) {
        boolean isUtc = text.endsWith("Z");
        int end = text.length() - (isUtc ? 1 : 0);
        IntBinaryOperator digits = (from, count) -> Integer.parseInt(text, from, from + count, 10);
        int fraction = end - END_OF_SECONDS - 1;
        try {
            return checked(
                    LocalDate.of(digits.applyAsInt(0, 4), digits.applyAsInt(5, 2), digits.applyAsInt(8, 2)),
                    end < END_OF_SECONDS
                            ? null
                            : LocalTime.of(
                                    digits.applyAsInt(11, 2),
                                    digits.applyAsInt(14, 2),
                                    digits.applyAsInt(17, 2),
                                    fraction < 0
                                            ? 0
                                            : digits.applyAsInt(END_OF_SECONDS + 1, fraction)
                                                    * (fraction == 3 ? 1_000_000 : 1_000)),
                    isUtc ? ZoneOffset.UTC : null);
        } catch (DateTimeException e) {
            return null;
        }
    }

    private static Pattern pattern(String date) {
        return Pattern.compile(date + TIME, Pattern.CASE_INSENSITIVE);
    }

    /** Returns whether the order can matter to this text. */
    static boolean hasOrder(String text) {
        return text.length() >= SHORTEST
                && text.length() <= LONGEST
                && !isIso(text)
                && YEAR_LAST.matcher(text).matches();
    }

    static @Nullable ParsedTime parse(String text, DateOrder order) {
        if (text.length() < SHORTEST || text.length() > LONGEST) {
            return null;
        }
        if (isIso(text)) {
            return ofIso(text);
        }
        for (Pattern pattern : List.of(YEAR_FIRST, YEAR_LAST, DAY_AND_NAME, NAME_AND_DAY)) {
            Matcher parts = pattern.matcher(text);
            if (parts.matches()) {
                boolean swapped = pattern.equals(YEAR_LAST) && order == DateOrder.MONTH_FIRST;
                return of(parts, parts.group(swapped ? "day" : "month"), parts.group(swapped ? "month" : "day"));
            }
        }
        return null;
    }

    private static @Nullable ParsedTime of(Matcher parts, String month, String day) {
        int year = Integer.parseInt(parts.group("year"));
        String name = month.toLowerCase(Locale.ROOT);
        int number = Character.isDigit(name.charAt(0))
                ? Integer.parseInt(name)
                : 1
                        + IntStream.range(0, MONTHS.size())
                                .filter(i -> MONTHS.get(i).startsWith(name))
                                .findFirst()
                                .orElse(-1);
        try {
            LocalDate date = LocalDate.of(
                    parts.group("year").length() == 2 ? year + (year < PIVOT ? 2000 : 1900) : year,
                    number,
                    Integer.parseInt(day));
            String zone = parts.group("zone");
            return checked(
                    date,
                    parts.group("hour") == null ? null : time(parts),
                    zone == null ? null : Character.isLetter(zone.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(zone));
        } catch (DateTimeException e) {
            return null;
        }
    }

    private static LocalTime time(Matcher parts) {
        int hour = Integer.parseInt(parts.group("hour"));
        String half = parts.group("half");
        if (half != null) {
            hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
        }
        String nanoseconds = (requireNonNullElse(parts.group("fraction"), "") + "000000000").substring(0, 9);
        return LocalTime.of(
                hour,
                Integer.parseInt(parts.group("minute")),
                Integer.parseInt(requireNonNullElse(parts.group("second"), "0")),
                Integer.parseInt(nanoseconds));
    }

    /** Returns null for a value that a table cannot hold exactly: a fraction finer than a microsecond, or a year outside 1 to 9999. */
    static @Nullable ParsedTime checked(LocalDate date, @Nullable LocalTime time, @Nullable ZoneOffset offset) {
        return date.getYear() < 1 || date.getYear() > 9999 || (time != null && time.toNanoOfDay() % 1000 != 0)
                ? null
                : new ParsedTime(date, time, offset);
    }

    /** A time that a clock change repeats is the later one, as it is to the engine. */
    Instant instant(ZoneId zone) {
        return offset != null
                ? local().toInstant(offset)
                : local().atZone(zone).withLaterOffsetAtOverlap().toInstant();
    }

    boolean isSkippedIn(ZoneId zone) {
        return time != null
                && offset == null
                && zone.getRules().getValidOffsets(local()).isEmpty();
    }

    LocalDateTime local() {
        return date.atTime(requireNonNullElse(time, LocalTime.MIDNIGHT));
    }
}
