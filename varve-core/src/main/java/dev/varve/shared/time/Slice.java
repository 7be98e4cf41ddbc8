package dev.varve.shared.time;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Words;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One partition of a table: {@code 2020-06-25T14}, {@code 2020-06-25}, {@code 2020-W26}, {@code 2020-06}, {@code 2020-Q2} or {@code 2020}. */
public record Slice(Grain grain, LocalDateTime first) implements Comparable<Slice> {
    /** The only slice of a table that is not sliced. */
    public static final Slice WHOLE = new Slice(Grain.WHOLE, LocalDateTime.MIN);

    private static final int LAST_YEAR = 9999;
    private static final String WHOLE_TEXT = "all";
    private static final Pattern TEXT = Pattern.compile("\\d{4}-\\d\\d(-\\d\\d(T\\d\\d)?)?");

    public Slice {
        if (!grain.floor(first).equals(first)) {
            throw new IllegalArgumentException(first + " does not begin a " + grain);
        }
    }

    public static Slice of(LocalDate day) {
        return new Slice(Grain.DAY, day.atStartOfDay());
    }

    /** Reads an hour, a day or a month, which are the same in every {@link BusinessCalendar}. */
    public static Slice parse(String text) {
        return parse(text, "");
    }

    /** @param others the further ways to write a slice, for the error */
    static Slice parse(String text, String others) {
        Grain grain = text.length() == "2020-06".length() ? Grain.MONTH : text.contains("T") ? Grain.HOUR : Grain.DAY;
        try {
            if (TEXT.matcher(text).matches()) {
                return new Slice(
                        grain,
                        LocalDateTime.of(
                                Integer.parseInt(text, 0, 4, 10),
                                twoDigits(text, 5),
                                grain == Grain.MONTH ? 1 : twoDigits(text, 8),
                                grain == Grain.HOUR ? twoDigits(text, 11) : 0,
                                0));
            }
        } catch (DateTimeException e) {
            throw new UserError(Words.quote(text) + " is not a slice: the calendar has no such " + grain + ".", e);
        }
        throw new UserError(Words.quote(text) + " is not a slice. Write a day as 2020-06-25, a month as 2020-06"
                + others + ", or a UTC hour as 2020-06-25T14.");
    }

    private static int twoDigits(String text, int at) {
        return Integer.parseInt(text, at, at + 2, 10);
    }

    /** The inverse of {@link #key}. */
    public static Slice stored(String text) {
        int start = text.indexOf('@');
        if (start >= 0) {
            return BusinessCalendar.starting(text.substring(start)).parse(text.substring(0, start));
        }
        return text.equals(WHOLE_TEXT) ? WHOLE : BusinessCalendar.USUAL.parse(text);
    }

    /** Returns its name in a lake, which needs no calendar to be read: {@code 2024-Q1}, but {@code 2024-Q1@april} in a year from April. */
    public String key() {
        return this + grain.start();
    }

    public boolean isWhole() {
        return grain == Grain.WHOLE;
    }

    /** Returns whether its year can be written in four digits, as receipts and partitions need. */
    public boolean hasOrdinaryYear() {
        return isWhole() || (first.getYear() >= 0 && first.getYear() <= LAST_YEAR);
    }

    public Slice plus(long slices) {
        return new Slice(grain, first.plus(slices, grain.length()));
    }

    /** How many slices lie from this one up to, but without, the other. */
    public long until(Slice other) {
        return grain.length().between(first, other.first);
    }

    public Instant start(ZoneId zone) {
        return isWhole() ? Instant.MIN : first.atZone(grain.clock(zone)).toInstant();
    }

    /** Returns the first instant after the slice. */
    public Instant end(ZoneId zone) {
        return isWhole() ? Instant.MAX : plus(1).start(zone);
    }

    /** Returns whether two slices, of whatever grains, share some time. A table without slices has none. */
    public boolean overlaps(Slice other, ZoneId zone) {
        return !isWhole()
                && !other.isWhole()
                && start(zone).isBefore(other.end(zone))
                && other.start(zone).isBefore(end(zone));
    }

    /** The value of {@code _slice}: a date, or an instant at hour grain. */
    public Object value() {
        return grain == Grain.HOUR ? first.toInstant(ZoneOffset.UTC) : first.toLocalDate();
    }

    /** The slice as reports show it: null where the table has none. */
    public @Nullable String label() {
        return isWhole() ? null : toString();
    }

    /** {@code silver.staff 2020-06-25}, or the bare name for a table without slices. */
    public String in(TableName table) {
        return isWhole() ? table.toString() : table + " " + this;
    }

    /** As {@link #in(TableName)}, for several slices. */
    public static String in(TableName table, Collection<Slice> slices) {
        return slices.contains(WHOLE) ? table.toString() : table + " " + fold(slices);
    }

    /** Lists slices, with neighbours joined into ranges: {@code 2020-06-01..2020-06-20, 2020-06-25}. */
    public static String fold(Collection<Slice> slices) {
        List<String> runs = new ArrayList<>();
        List<Slice> sorted = slices.stream().distinct().sorted().toList();
        int from = 0;
        for (int i = 0; i < sorted.size(); i++) {
            if (i + 1 == sorted.size()
                    || sorted.get(i).isWhole()
                    || !sorted.get(i).plus(1).equals(sorted.get(i + 1))) {
                runs.add(from == i ? sorted.get(i).toString() : sorted.get(from) + ".." + sorted.get(i));
                from = i + 1;
            }
        }
        return Words.list(runs);
    }

    @Override
    public int compareTo(Slice other) {
        int byTime = first.compareTo(other.first);
        return byTime != 0 ? byTime : grain.compareTo(other.grain);
    }

    @Override
    public String toString() {
        return switch (grain.unit()) {
            case HOUR -> first.toLocalDate() + (first.getHour() < 10 ? "T0" : "T") + first.getHour();
            case DAY -> first.toLocalDate().toString();
            case WEEK ->
                String.format(
                        Locale.ROOT, "%04d-W%02d", BusinessCalendar.yearOf(this), BusinessCalendar.numberOf(this));
            case MONTH -> YearMonth.from(first).toString();
            case QUARTER ->
                String.format(Locale.ROOT, "%04d-Q%d", BusinessCalendar.yearOf(this), BusinessCalendar.numberOf(this));
            case YEAR -> String.format(Locale.ROOT, "%04d", BusinessCalendar.yearOf(this));
            case WHOLE -> WHOLE_TEXT;
        };
    }
}
