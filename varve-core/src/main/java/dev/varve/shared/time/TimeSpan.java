package dev.varve.shared.time;

import static java.util.Objects.requireNonNull;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A length of time as settings write it: {@code 26h}, {@code 3d}, {@code 10y}. From days up it follows the calendar. */
public record TimeSpan(int amount, String unit) {
    private static final Pattern TEXT = Pattern.compile("(\\d{1,6}) ?(s|m|h|d|w|mo|y)");
    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "s",
            ChronoUnit.SECONDS,
            "m",
            ChronoUnit.MINUTES,
            "h",
            ChronoUnit.HOURS,
            "d",
            ChronoUnit.DAYS,
            "w",
            ChronoUnit.WEEKS,
            "mo",
            ChronoUnit.MONTHS,
            "y",
            ChronoUnit.YEARS);

    public static TimeSpan parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw new UserError(Words.quote(text)
                    + " is not a length of time. Write a number and a unit, such as 30m, 26h, 3d, 2w, 6mo or 10y.");
        }
        return new TimeSpan(Integer.parseInt(parts.group(1)), parts.group(2));
    }

    public Instant after(Instant start, ZoneId zone) {
        return start.atZone(zone).plus(amount, requireNonNull(UNITS.get(unit))).toInstant();
    }

    public Instant before(Instant end, ZoneId zone) {
        return new TimeSpan(-amount, unit).after(end, zone);
    }

    @Override
    public String toString() {
        return amount + unit;
    }

    /** Returns whether it is counted in minutes or seconds while slices last a day or more, as when {@code 6m} is written for {@code 6mo}. */
    public boolean isTooFineFor(Grain grain) {
        return (unit.equals("m") || unit.equals("s")) && grain != Grain.HOUR && grain != Grain.WHOLE;
    }

    /** Says what {@link #isTooFineFor} has found. */
    public String explainTooFine() {
        return "%s is %s, and a slice lasts a day or more. For months, write %smo."
                .formatted(this, Words.count(amount, unit.equals("m") ? "minute" : "second"), amount);
    }
}
