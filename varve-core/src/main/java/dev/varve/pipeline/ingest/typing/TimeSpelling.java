package dev.varve.pipeline.ingest.typing;

import java.io.Serializable;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.TextStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Respells one column's dates and times for the parsers, which know only English months, offsets and microseconds. */
final class TimeSpelling implements Serializable {
    private static final Pattern BEYOND_MICROSECONDS = Pattern.compile("(?<=:\\d\\d[.,]\\d{6})\\d+");
    private static final Pattern ZONE_NAME = Pattern.compile(
            "(?i)(?<=\\d:\\d\\d(?:[.,]\\d{1,9})?(?:[ \\u202F]?[ap]m)?[ (]{0,2})(?![ap]m|utc\\b|gmt\\b)((?:\\pL+ ){1,4}Time|[a-z]{3,5})(?![\\pL/_+-])");
    private static final Pattern YEAR =
            Pattern.compile("(?<![\\d.,])(19|20)\\d\\d(?!\\d)|(?<=\\d\\.)(19|20)\\d\\d(?= )");
    private static final Pattern WORD = Pattern.compile("\\pL{3,}\\.?");
    private static final Pattern FIRST_IN_FRENCH = Pattern.compile("\\b1er\\b");
    private static final int USUAL_YEAR = 2024;

    private final ZoneId zone;
    private final Map<String, Month> months = new HashMap<>();
    private boolean cuts;
    private boolean hasCut;

    TimeSpelling(ZoneId zone, Optional<Locale> locale) {
        this.zone = zone;
        locale.ifPresent(language -> Stream.of(Month.values())
                .forEach(month -> namesOf(month, language).forEach(name -> months.put(name, month))));
    }

    /** Programs shorten a name in their own ways, so any start of it counts that no other month has. */
    private static Stream<String> namesOf(Month month, Locale language) {
        Function<Month, List<String>> names =
                any -> Stream.of(TextStyle.FULL, TextStyle.FULL_STANDALONE, TextStyle.SHORT, TextStyle.SHORT_STANDALONE)
                        .map(style -> plain(any.getDisplayName(style, language)))
                        .toList();
        List<String> others = Stream.of(Month.values())
                .filter(other -> other != month)
                .flatMap(other -> names.apply(other).stream())
                .toList();
        Stream<String> ofWindows = Stream.of("mrz")
                .filter(any -> month == Month.MARCH && language.getLanguage().equals("de"));
        return Stream.concat(
                ofWindows,
                names.apply(month).stream()
                        .flatMap(name ->
                                IntStream.rangeClosed(1, name.length()).mapToObj(length -> name.substring(0, length)))
                        .filter(start -> others.stream().noneMatch(other -> other.startsWith(start))));
    }

    private static String plain(String name) {
        return StringUtils.stripAccents(name).toLowerCase(Locale.ROOT).replace(".", "");
    }

    /** Lets the digits go that a timestamp cannot hold, as is right where the column is known to be a time. */
    void cutAtMicroseconds() {
        cuts = true;
    }

    boolean hasCut() {
        return hasCut;
    }

    void absorb(TimeSpelling other) {
        hasCut |= other.hasCut;
    }

    /** For a column without a format. */
    String of(String text) {
        return ParsedTime.isIso(text) ? text : inEnglish(withOffset(cut(text, "")), TextStyle.SHORT);
    }

    /** @param filler takes the place of each digit that goes */
    String cut(String text, String filler) {
        Matcher beyond = BEYOND_MICROSECONDS.matcher(text);
        if (text.length() <= "0:00:00.000000".length() || !beyond.find()) {
            return text;
        }
        boolean zeros = beyond.group().chars().allMatch(digit -> digit == '0');
        hasCut |= cuts && !zeros;
        return cuts || zeros ? beyond.replaceFirst(filler.repeat(beyond.group().length())) : text;
    }

    /** A name with several meanings is left unreadable. */
    String withOffset(String text) {
        Matcher name = ZONE_NAME.matcher(text);
        if (!name.find()) {
            return text;
        }
        Set<ZoneOffset> meanings = meanings(name.group(), text);
        return meanings.isEmpty()
                ? text
                : name.replaceFirst(
                        meanings.size() > 1 ? "?" : meanings.iterator().next().getId());
    }

    private Set<ZoneOffset> meanings(String name, String text) {
        return ZoneNames.meanings(
                name,
                zone,
                YEAR.matcher(text)
                        .results()
                        .findFirst()
                        .map(year -> Integer.parseInt(year.group()))
                        .orElse(USUAL_YEAR));
    }

    /** Returns the name of a zone in a text, if it has several meanings. */
    Optional<String> ambiguousZone(String text) {
        return ZONE_NAME
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .filter(name -> meanings(name, text).size() > 1)
                .findFirst();
    }

    String inEnglish(String text, TextStyle style) {
        return months.isEmpty()
                ? text
                : WORD.matcher(FIRST_IN_FRENCH.matcher(text).replaceFirst("1"))
                        .replaceAll(word -> Optional.ofNullable(months.get(plain(word.group())))
                                .map(month -> month.getDisplayName(style, Locale.ENGLISH))
                                .orElse(word.group()));
    }
}
