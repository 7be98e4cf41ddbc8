package dev.varve.shared.time;

import static java.util.Objects.requireNonNull;

import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.Scalar;
import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.text.Words;
import java.io.Serializable;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.time.temporal.TemporalUnit;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * How finely a table is sliced. Hours are UTC, and all longer slices are those of the project's time zone. A grain of weeks, quarters or years also knows where its
 * calendar begins them. There is one instance of each grain.
 */
public final class Grain implements Comparable<Grain>, Serializable {
    private static final Map<String, Grain> BY_KEY = new ConcurrentHashMap<>();

    public static final Grain HOUR = BusinessCalendar.USUAL.grain(Unit.HOUR);
    public static final Grain DAY = BusinessCalendar.USUAL.grain(Unit.DAY);
    public static final Grain MONTH = BusinessCalendar.USUAL.grain(Unit.MONTH);
    /** Not sliced: the table is its one slice, {@link Slice#WHOLE}. */
    public static final Grain WHOLE = BusinessCalendar.USUAL.grain(Unit.WHOLE);

    /** The length of a slice, from the shortest to the longest. */
    @SuppressWarnings("ImmutableEnumChecker")
    public enum Unit {
        HOUR(ChronoUnit.HOURS),
        DAY(ChronoUnit.DAYS),
        WEEK(ChronoUnit.WEEKS),
        MONTH(ChronoUnit.MONTHS),
        QUARTER(IsoFields.QUARTER_YEARS),
        YEAR(ChronoUnit.YEARS),
        WHOLE(ChronoUnit.FOREVER);

        private final TemporalUnit length;

        Unit(TemporalUnit length) {
            this.length = length;
        }

        /** Returns whether a calendar decides where such a slice begins. */
        public boolean followsCalendar() {
            return this == WEEK || this == QUARTER || this == YEAR;
        }
    }

    private final Unit unit;
    private final transient BusinessCalendar calendar;
    private final String start;

    private Grain(Unit unit, BusinessCalendar calendar, String start) {
        this.unit = unit;
        this.calendar = calendar;
        this.start = start;
    }

    static Grain of(Unit unit, BusinessCalendar calendar) {
        String start = calendar.startOf(unit);
        return BY_KEY.computeIfAbsent(
                Words.of(unit) + start, any -> new Grain(unit, BusinessCalendar.starting(start), start));
    }

    /** The inverse of {@link #key}. */
    public static Grain stored(String key) {
        Grain known = BY_KEY.get(key);
        if (known != null) {
            return known;
        }
        String word = key.replaceFirst("@.*", "");
        return BusinessCalendar.starting(key.substring(word.length()))
                .grain(Unit.valueOf(word.toUpperCase(Locale.ROOT)));
    }

    /** Returns its name in a lake, which says where an unusual calendar begins it: {@code week}, but {@code week@sunday}. */
    public String key() {
        return this + start;
    }

    /** Puts a {@link #key} into words. */
    public static String describe(String key) {
        return key.replace("@", " from ");
    }

    String start() {
        return start;
    }

    public Unit unit() {
        return unit;
    }

    TemporalUnit length() {
        return unit.length;
    }

    /** Returns a calendar that has this grain. */
    BusinessCalendar calendar() {
        return requireNonNull(calendar);
    }

    /** The slice that holds an instant. */
    public Slice at(Instant instant, ZoneId zone) {
        return at(LocalDateTime.ofInstant(instant, clock(zone)));
    }

    /** The slice that holds a time, read on this grain's own clock. */
    public Slice at(LocalDateTime time) {
        return new Slice(this, floor(time));
    }

    /** The slice in which a span of time ends. */
    public Slice before(Instant end, ZoneId zone) {
        return at(end.minusNanos(1), zone);
    }

    /** Returns the slice of this grain that someone means by its name, or by a date in it. Any other slice is returned as it is. */
    public Slice find(Slice asked) {
        if (asked.grain().unit == unit) {
            return calendar().own(asked);
        }
        return asked.grain() == DAY && this != HOUR && this != WHOLE ? at(asked.first()) : asked;
    }

    /** Returns whether the slices of one grain lie across the bounds of the other's, as weeks do with months. */
    public boolean cutsAcross(Grain other) {
        Set<Unit> both = EnumSet.of(unit, other.unit);
        return both.contains(Unit.WEEK) && !Collections.disjoint(both, EnumSet.range(Unit.MONTH, Unit.YEAR));
    }

    /** Returns the column {@code _slice}, or empty for a table without slices. */
    public Optional<Column> column() {
        return this == WHOLE
                ? Optional.empty()
                : Optional.of(new Column(SystemColumns.SLICE, this == HOUR ? Scalar.TIMESTAMP : Scalar.DATE));
    }

    ZoneId clock(ZoneId zone) {
        return this == HOUR ? ZoneOffset.UTC : zone;
    }

    LocalDateTime floor(LocalDateTime time) {
        return switch (unit) {
            case HOUR, DAY -> time.truncatedTo(unit.length);
            case WEEK ->
                time.toLocalDate()
                        .with(TemporalAdjusters.previousOrSame(calendar.weekStarts()))
                        .atStartOfDay();
            case MONTH -> monthsBack(time, 0);
            case QUARTER ->
                monthsBack(time, calendar.monthsIntoYear(time.getMonth()) % BusinessCalendar.MONTHS_IN_A_QUARTER);
            case YEAR -> monthsBack(time, calendar.monthsIntoYear(time.getMonth()));
            case WHOLE -> LocalDateTime.MIN;
        };
    }

    private static LocalDateTime monthsBack(LocalDateTime time, int months) {
        return time.toLocalDate().withDayOfMonth(1).minusMonths(months).atStartOfDay();
    }

    /** The finer grain comes first. */
    @Override
    public int compareTo(Grain other) {
        return unit == other.unit ? start.compareTo(other.start) : unit.compareTo(other.unit);
    }

    private Object readResolve() {
        return stored(key());
    }

    @Override
    public String toString() {
        return Words.of(unit);
    }
}
