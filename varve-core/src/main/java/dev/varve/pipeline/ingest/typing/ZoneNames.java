package dev.varve.pipeline.ingest.typing;

import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The fixed offsets that names such as {@code BST} stand for. Java's parser would take such a name for some region, and then apply that region's summer time. */
final class ZoneNames {
    /** Section 5.1 of RFC 822. */
    private static final Map<String, Integer> AMERICAN =
            Map.of("EST", -5, "EDT", -4, "CST", -6, "CDT", -5, "MST", -7, "MDT", -6, "PST", -8, "PDT", -7);

    /** Java has these names for some regions that have long left them too. */
    private static final List<String> EUROPEAN = List.of("WET", "CET", "EET");

    private static final int MOST_REMEMBERED = 10_000;
    private static final Map<List<Object>, Set<ZoneOffset>> KNOWN = new ConcurrentHashMap<>();

    private ZoneNames() {}

    /** Returns what a name may mean in a year. It goes by the zone itself, then by RFC 822, and then by all zones. */
    static Set<ZoneOffset> meanings(String name, ZoneId zone, int year) {
        if (KNOWN.size() > MOST_REMEMBERED) {
            KNOWN.clear();
        }
        return KNOWN.computeIfAbsent(
                List.of(name, zone, year),
                any -> Stream.<Supplier<Stream<ZoneOffset>>>of(
                                () -> in(zone, name, year),
                                () -> Stream.ofNullable(AMERICAN.get(name.toUpperCase(Locale.ROOT)))
                                        .map(ZoneOffset::ofHours),
                                () -> EUROPEAN.stream().flatMap(id -> in(ZoneId.of(id), name, year)),
                                () -> ZoneId.getAvailableZoneIds().stream()
                                        .flatMap(id -> in(ZoneId.of(id), name, year)))
                        .map(found -> found.get().collect(toSet()))
                        .filter(found -> !found.isEmpty())
                        .findFirst()
                        .orElse(Set.of()));
    }

    private static Stream<ZoneOffset> in(ZoneId zone, String name, int year) {
        TimeZone names = TimeZone.getTimeZone(zone);
        List<Instant> seasons = Stream.of(1, 7)
                .map(month -> LocalDate.of(year, month, 15)
                        .atStartOfDay(ZoneOffset.UTC)
                        .toInstant())
                .toList();
        return seasons.stream()
                .filter(season -> Stream.of(TimeZone.SHORT, TimeZone.LONG)
                        .anyMatch(style -> names.getDisplayName(
                                        zone.getRules().isDaylightSavings(season), style, Locale.ENGLISH)
                                .equalsIgnoreCase(name)))
                .map(zone.getRules()::getOffset);
    }
}
