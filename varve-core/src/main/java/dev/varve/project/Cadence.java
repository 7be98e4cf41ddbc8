package dev.varve.project;

import dev.varve.shared.time.BusinessCalendar;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.DayOfWeek;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * When a source's deliveries are due.
 *
 * @param every empty if the project does not say
 * @param except the times in which nothing is due
 */
public record Cadence(Optional<Every> every, List<Slice> except, BusinessCalendar calendar) {
    public static final Cadence UNSTATED = new Cadence(Optional.empty(), List.of(), BusinessCalendar.USUAL);

    public enum Every {
        DAY,
        WEEKDAY,
        WEEK,
        MONTH,
        QUARTER,
        YEAR,
        SOMETIMES
    }

    /** @param files the grain of the dates in its files' names, if they have any */
    static Cadence read(YamlValue source, Optional<Grain> files, BusinessCalendar calendar) {
        if (files.isEmpty()) {
            Stream.of("every", "except")
                    .forEach(
                            key -> source.get(key)
                                    .refuse(
                                            "applies to files with {date} in their names. For any other source, use fresh_within."));
        }
        Cadence cadence = new Cadence(
                source.get("every").choice(Every.class),
                source.get("except").items().stream()
                        .map(item -> item.as(calendar::parse))
                        .toList(),
                calendar);
        files.filter(named -> cadence.period()
                        .filter(period -> period.compareTo(named) < 0 || period.cutsAcross(named))
                        .isPresent())
                .ifPresent(named -> source.get("every")
                        .refuse("does not fit files that are named by the %s. Change one of the two."
                                .formatted(named)));
        return cadence;
    }

    /** Returns the length of time in which one delivery is due, if there is such a rule. */
    public Optional<Grain> period() {
        return every.filter(rule -> rule != Every.SOMETIMES)
                .map(rule -> rule == Every.WEEKDAY ? Grain.DAY : calendar.grain(Grain.Unit.valueOf(rule.name())));
    }

    public boolean isDue(Slice period, ZoneId zone) {
        boolean isWeekend = period.first().getDayOfWeek().compareTo(DayOfWeek.SATURDAY) >= 0;
        return !(isWeekend && every.equals(Optional.of(Every.WEEKDAY)))
                && except.stream().noneMatch(free -> free.overlaps(period, zone));
    }

    /** Returns whether a newer delivery than this one should have come by the end of a reader's slice. Without a rule, one should in every slice. */
    public boolean expectsNewer(Slice newest, Slice reader, ZoneId zone) {
        if (every.equals(Optional.of(Every.SOMETIMES))) {
            return false;
        }
        Grain grain = period().orElse(newest.grain());
        // The period of the reader's own date counts only once it has ended, unless it is the files' own.
        Slice last = grain == newest.grain()
                ? grain.before(reader.end(zone), zone)
                : grain.at(reader.end(zone), zone).plus(-1);
        return Stream.iterate(
                        grain.at(newest.start(zone), zone).plus(1), due -> due.compareTo(last) <= 0, due -> due.plus(1))
                .anyMatch(due -> isDue(due, zone));
    }
}
