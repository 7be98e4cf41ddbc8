package dev.varve.shared.time;

import static java.util.Objects.requireNonNull;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import java.io.Serializable;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.util.EnumSet;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a company's weeks and years begin, and what it calls them. A year has the number of the year in which it starts. A week has the number of the ISO week with which it
 * shares most days, so every calendar has the same names in the same order.
 */
public record BusinessCalendar(DayOfWeek weekStarts, Month yearStarts) implements Serializable {
    public static final BusinessCalendar USUAL = new BusinessCalendar(DayOfWeek.MONDAY, Month.JANUARY);

    static final int MONTHS_IN_A_QUARTER = 3;
    private static final int MONTHS = 12;
    private static final int HALF_A_WEEK = 3;
    private static final Pattern NAME = Pattern.compile("(?i)(\\d{4})(?:-?W(\\d\\d?)|-?Q(\\d))?");

    /** The inverse of {@link #startOf}. */
    static BusinessCalendar starting(String start) {
        return new BusinessCalendar(named(start, USUAL.weekStarts), named(start, USUAL.yearStarts));
    }

    private static <E extends Enum<E>> E named(String start, E usual) {
        return EnumSet.allOf(usual.getDeclaringClass()).stream()
                .filter(value -> start.equals("@" + Words.of(value)))
                .findFirst()
                .orElse(usual);
    }

    /** Returns what tells its slices of this unit from the usual ones, such as {@code @april}, or nothing. This is a stored format. */
    String startOf(Grain.Unit unit) {
        if (unit == Grain.Unit.WEEK) {
            return weekStarts == USUAL.weekStarts ? "" : "@" + Words.of(weekStarts);
        }
        return !unit.followsCalendar() || yearStarts == USUAL.yearStarts ? "" : "@" + Words.of(yearStarts);
    }

    public Grain grain(Grain.Unit unit) {
        return Grain.of(unit, this);
    }

    int monthsIntoYear(Month month) {
        return Math.floorMod(month.getValue() - yearStarts.getValue(), MONTHS);
    }

    /** Reads any slice that someone may ask for: those of {@link Slice#parse}, {@code 2024-W07}, {@code 2024-Q1} and {@code 2024}. */
    public Slice parse(String text) {
        Matcher name = NAME.matcher(text);
        if (text.length() > "2020-W26".length() || !name.matches()) {
            return Slice.parse(text, ", a week as 2020-W26, a quarter as 2020-Q2, a year as 2020");
        }
        Grain.Unit unit =
                name.group(2) != null ? Grain.Unit.WEEK : name.group(3) != null ? Grain.Unit.QUARTER : Grain.Unit.YEAR;
        int number = unit == Grain.Unit.YEAR
                ? 1
                : Integer.parseInt(requireNonNull(name.group(unit == Grain.Unit.WEEK ? 2 : 3)));
        return numbered(unit, Integer.parseInt(name.group(1)), number)
                .orElseThrow(() -> new UserError(
                        Words.quote(text) + " is not a slice: the calendar has no such " + Words.of(unit) + "."));
    }

    /** Returns a year's week or quarter of this number, if it has one, or the year itself. */
    public Optional<Slice> numbered(Grain.Unit unit, int year, int number) {
        // The 4th of January is always in the first ISO week.
        LocalDate first = unit == Grain.Unit.WEEK
                ? LocalDate.of(year, 1, 4)
                        .with(DayOfWeek.MONDAY)
                        .minusDays(HALF_A_WEEK)
                        .with(TemporalAdjusters.nextOrSame(weekStarts))
                : LocalDate.of(year, yearStarts, 1);
        return Optional.of(new Slice(grain(unit), first.atStartOfDay()).plus(number - 1L))
                .filter(slice -> yearOf(slice) == year);
    }

    /** Returns this calendar's slice of the same name. */
    public Slice own(Slice slice) {
        Grain.Unit unit = slice.grain().unit();
        return unit.followsCalendar()
                ? numbered(unit, yearOf(slice), numberOf(slice)).orElseThrow()
                : slice;
    }

    /** Returns the year in the name of a week, a quarter or a year. */
    public static int yearOf(Slice slice) {
        LocalDateTime first = slice.first();
        return slice.grain().unit() == Grain.Unit.WEEK
                ? first.plusDays(HALF_A_WEEK).get(IsoFields.WEEK_BASED_YEAR)
                : first.minusMonths(slice.grain().calendar().monthsIntoYear(first.getMonth()))
                        .getYear();
    }

    /** Returns which week or quarter of its year a slice is, from 1. */
    public static int numberOf(Slice slice) {
        return slice.grain().unit() == Grain.Unit.WEEK
                ? slice.first().plusDays(HALF_A_WEEK).get(IsoFields.WEEK_OF_WEEK_BASED_YEAR)
                : slice.grain().calendar().monthsIntoYear(slice.first().getMonth()) / MONTHS_IN_A_QUARTER + 1;
    }
}
