package dev.varve.law;

import java.time.LocalDate;
import java.util.Map;
import java.util.TreeMap;

/** The few days in which a history happens, and the calendar with which it begins. */
record Season(LocalDate firstDay, String calendar) {
    static final int DAYS = 6;
    static final Season USUAL = new Season(LocalDate.of(2020, 6, 28), "{}");

    /** Each has a new year, a new quarter or a change of the clocks in its zone. Those of Havana go back over midnight. */
    static final Map<String, LocalDate> EVENTFUL = new TreeMap<>(Map.of(
            "Pacific/Auckland", LocalDate.of(2020, 12, 30),
            "America/New_York", LocalDate.of(2018, 12, 28),
            "Europe/Berlin", LocalDate.of(2021, 3, 27),
            "Europe/London", LocalDate.of(2021, 10, 29),
            "America/Havana", LocalDate.of(2020, 10, 29)));

    /** East of Greenwich, the last events fall on the day after. */
    LocalDate lastDay() {
        return firstDay.plusDays(equals(USUAL) ? DAYS - 1 : DAYS);
    }
}
