package dev.varve.sqlport.dialect.function;

import static java.util.Objects.requireNonNullElse;

import dev.varve.sqlport.dialect.value.Casts;
import dev.varve.sqlport.dialect.value.Expression;
import dev.varve.sqlport.types.PgType;
import dev.varve.sqlport.types.WireType;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code AT TIME ZONE}. */
final class TimeZones {
    /** A POSIX zone counts its hours to the west, so {@code UTC+3} lies three hours behind. */
    private static final Pattern POSIX = Pattern.compile("(?:utc|gmt)?([+-]?)(\\d|0\\d|1[0-5])(?::([0-5]\\d))?");

    /** An abbreviation is one offset all year, also where the time zone database has a region of that name. */
    private static final Map<String, Integer> ABBREVIATIONS = Map.ofEntries(
            Map.entry("utc", 0),
            Map.entry("gmt", 0),
            Map.entry("z", 0),
            Map.entry("bst", 1),
            Map.entry("cet", 1),
            Map.entry("cest", 2),
            Map.entry("eet", 2),
            Map.entry("eest", 3),
            Map.entry("jst", 9),
            Map.entry("est", -5),
            Map.entry("edt", -4),
            Map.entry("cst", -6),
            Map.entry("cdt", -5),
            Map.entry("mst", -7),
            Map.entry("mdt", -6),
            Map.entry("pst", -8),
            Map.entry("pdt", -7));

    private TimeZones() {}

    static Expression at(Expression zone, Expression given) {
        Expression time = given.type().is(WireType.TIMESTAMP) ? given : Casts.implicit(given, PgType.TIMESTAMPTZ);
        PgType type = time.type().is(WireType.TIMESTAMP) ? PgType.TIMESTAMPTZ : PgType.TIMESTAMP;
        if (zone.type().is(WireType.INTERVAL)) {
            return shifted(
                    time,
                    type,
                    zone.unless(
                            "year(#1) <> 0 OR month(#1) <> 0 OR day(#1) <> 0", "A zone cannot have days or months."));
        }
        Expression name = Casts.implicit(zone, PgType.TEXT);
        Optional<Integer> minutes = name.constant()
                .flatMap(any -> name.requireConstant(""))
                .flatMap(text -> minutesEast(text.toLowerCase(Locale.ROOT)));
        if (minutes.isPresent()) {
            return shifted(time, type, Expression.raw(PgType.INTERVAL, "to_minutes(" + minutes.get() + ")"));
        }
        return Expression.of(
                type,
                "timezone(#1, #2)",
                name.unless(
                        "NOT regexp_full_match(#1, '[A-Za-z]+/[\\w/+-]+|UTC')",
                        "Give a zone as a region, such as Europe/Berlin."),
                time);
    }

    private static Optional<Integer> minutesEast(String name) {
        Matcher posix = POSIX.matcher(name);
        return posix.matches()
                ? Optional.of((posix.group(1).equals("-") ? 1 : -1)
                        * (Integer.parseInt(posix.group(2)) * 60
                                + Integer.parseInt(requireNonNullElse(posix.group(3), "0"))))
                : Optional.ofNullable(ABBREVIATIONS.get(name)).map(hours -> hours * 60);
    }

    private static Expression shifted(Expression time, PgType type, Expression east) {
        return Expression.of(
                type,
                type.is(WireType.TIMESTAMP) ? "timezone('UTC', #1) + #2" : "timezone('UTC', #1 - #2)",
                time,
                east);
    }
}
