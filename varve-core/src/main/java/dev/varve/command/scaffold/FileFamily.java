package dev.varve.command.scaffold;

import static java.util.stream.Collectors.joining;

import dev.varve.pipeline.ingest.RepeatedExports;
import dev.varve.project.FilePattern;
import dev.varve.shared.schema.ColumnNames;
import dev.varve.shared.time.Slice;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Files whose paths differ only in their dates and numbers.
 *
 * @param pattern relative to the folder that holds them
 * @param stem what their names have in common, as a table's name
 * @param doubt what had to be assumed about their dates
 */
record FileFamily(String pattern, String stem, List<String> paths, Optional<String> doubt) {
    /** These stand for the date and for a random id while paths are compared. No path holds them. */
    private static final String DATE = "\0";

    private static final String ID = "\1";

    private static final String YEAR = "(19|20)\\d\\d";
    private static final String MONTH = "(0[1-9]|1[0-2])";
    private static final String DAY = "(0[1-9]|[12]\\d|3[01])";
    private static final String NAME = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
    private static final String FULL_NAME =
            "(?i:january|february|march|april|may|june|july|august|september|october|november|december)";
    private static final Pattern RANDOM_ID = Pattern.compile(
            "(?<![\\p{Alnum}])(\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|(?=\\d*[a-f])(?=[a-f]*\\d)[0-9a-f]{8,})(?![\\p{Alnum}])");
    private static final int DIGITS_OF_A_COUNTER = 5;

    /** The more of a date a spelling has, the earlier it is tried. */
    private static final List<Spelling> SPELLINGS = Stream.of(
                    Stream.of(
                            new Spelling(
                                    YEAR + "-\\d\\d-\\d\\d|" + YEAR + MONTH + DAY
                                            + "(?=(\\d{4}|\\d{6}|\\d{9})?(?!\\d))",
                                    List.of("{date}")),
                            Spelling.of("/", YEAR + "~month=\\d\\d~day=\\d\\d", "yyyy'/month='MM'/day='dd")),
                    Spelling.each("_./", YEAR + "~\\d\\d~\\d\\d", "yyyy~MM~dd"),
                    Spelling.each("-_.", "\\d\\d~\\d\\d~" + YEAR, "dd~MM~yyyy", "MM~dd~yyyy"),
                    Spelling.each("-_.", YEAR + "~\\d\\d?~\\d\\d?", "yyyy~M~d"),
                    Spelling.each("-_.", "\\d\\d?~\\d\\d?~" + YEAR, "d~M~yyyy", "M~d~yyyy"),
                    Spelling.each(
                            "-_ ", "\\d\\d?~(" + NAME + "|" + FULL_NAME + ")~" + YEAR, "d~MMM~yyyy", "d~MMMM~yyyy"),
                    Spelling.each(
                            "-_ ", "(" + NAME + "|" + FULL_NAME + ")~\\d\\d?~" + YEAR, "MMM~d~yyyy", "MMMM~d~yyyy"),
                    Stream.of(
                            Spelling.of("", "\\d\\d" + NAME + YEAR, "ddMMMyyyy"),
                            Spelling.of(
                                    "", "(" + DAY + MONTH + "|" + MONTH + DAY + ")" + YEAR, "ddMMyyyy", "MMddyyyy")),
                    Spelling.each("-_.", "\\d\\d~\\d\\d~\\d\\d", "yy~MM~dd", "dd~MM~yy", "MM~dd~yy"),
                    Spelling.each("-_./", YEAR + "~" + MONTH, "yyyy~MM"),
                    Spelling.each("-_.", MONTH + "~" + YEAR, "MM~yyyy"),
                    Spelling.each("-_ ", "(" + NAME + "|" + FULL_NAME + ")~" + YEAR, "MMM~yyyy", "MMMM~yyyy"),
                    Spelling.each("-_ ", YEAR + "~(" + NAME + "|" + FULL_NAME + ")", "yyyy~MMM", "yyyy~MMMM"),
                    Stream.of(
                            Spelling.of("", NAME + YEAR, "MMMyyyy"),
                            Spelling.of("", "20\\d\\d" + MONTH, "yyyyMM"),
                            Spelling.of("", "[12]\\d" + MONTH + DAY, "yyMMdd", "ddMMyy")))
            .flatMap(some -> some)
            .toList();

    /** A way to write a date in a path, and the patterns that it may mean. */
    private record Spelling(String regex, List<String> patterns) {
        static Spelling of(String mark, String regex, String... patterns) {
            return new Spelling(
                    regex.replace("~", "[" + mark + "]"),
                    Stream.of(patterns)
                            .map(pattern -> "{date:" + pattern.replace("~", mark) + "}")
                            .toList());
        }

        static Stream<Spelling> each(String marks, String regex, String... patterns) {
            return marks.chars().mapToObj(mark -> of(Character.toString(mark), regex, patterns));
        }

        /** Only the first spelling may have a time's digits right behind it. */
        String blank(String path) {
            return path.replaceAll("(?<!\\d)(" + regex + (patterns.contains("{date}") ? ")" : ")(?!\\d)"), DATE);
        }
    }

    private record Key(List<String> patterns, String outline) {}

    static List<FileFamily> among(List<String> paths) {
        Map<Key, Map<String, String>> groups = new LinkedHashMap<>();
        for (String path : paths) {
            String plain = RANDOM_ID.matcher(path).replaceAll(ID);
            Optional<Spelling> spelling = SPELLINGS.stream()
                    .filter(each -> each.blank(plain).contains(DATE))
                    .findFirst();
            String undated = spelling.map(each -> each.blank(plain)).orElse(plain);
            groups.computeIfAbsent(
                            new Key(
                                    spelling.map(Spelling::patterns).orElse(List.of()),
                                    undated.replaceAll("\\d+", "0")),
                            key -> new LinkedHashMap<>())
                    .put(path, undated);
        }
        return groups.entrySet().stream()
                .map(group -> of(group.getKey().patterns, group.getValue()))
                .toList();
    }

    private static FileFamily of(List<String> datePatterns, Map<String, String> undated) {
        List<List<String>> pieces = undated.values().stream()
                .map(path -> List.of(path.split("(?<=\\d)(?=\\D)|(?<=\\D)(?=\\d)", -1)))
                .toList();
        List<String> common = IntStream.range(0, pieces.get(0).size())
                .mapToObj(i ->
                        pieces.stream().map(path -> path.get(i)).distinct().count() == 1 && !mayVary(pieces.get(0), i)
                                ? pieces.get(0).get(i)
                                : "")
                .toList();
        String glob = common.stream()
                .map(piece -> piece.isEmpty() ? "[0-9]*" : FilePattern.escape(piece))
                .collect(joining())
                .replace(ID, "*");
        // The reading in which the dates lie closest together is the likeliest.
        List<String> fitting = datePatterns.stream()
                .map(date -> glob.replace(DATE, date))
                .filter(pattern -> datePatterns.size() == 1
                        || dates(pattern, undated.keySet()).getCount() == undated.size())
                .sorted(Comparator.comparingLong(
                        pattern -> dates(pattern, undated.keySet()).getMax()
                                - dates(pattern, undated.keySet()).getMin()))
                .toList();
        String pattern = fitting.isEmpty() ? glob.replace(DATE, "*") : fitting.get(0);
        Optional<String> doubt = fitting.stream()
                .skip(1)
                .filter(other -> !other.contains("MMM"))
                .findFirst()
                .map(other -> "The dates in these names could also be read as " + other + ". Check which is right.");
        String stem = ColumnNames.normalize(String.join("", common)
                .replaceAll("(?<=" + DATE + ")T[-_.:]*Z?|(year|date|dt)=(?=" + DATE + ")", "")
                .replaceFirst("(?i)\\.[a-z]+(\\.gz|\\.zst)?$", ""));
        FilePattern parsed = FilePattern.parse(pattern);
        return new FileFamily(
                pattern,
                stem,
                undated.keySet().stream()
                        .sorted(Comparator.comparing(
                                        (String path) -> parsed.date(path).orElse(Slice.WHOLE))
                                .thenComparing(path -> path))
                        .toList(),
                doubt);
    }

    /** A number after the date is a time or counts parts, and a long one counts jobs. Tomorrow's may be another, although all so far are the same. */
    private static boolean mayVary(List<String> pieces, int position) {
        String before = String.join("", pieces.subList(0, position));
        return pieces.get(position).matches("\\d+")
                && (before.contains(DATE)
                        || pieces.get(position).length() >= DIGITS_OF_A_COUNTER
                        || before.matches("(?is).*(part|batch|chunk|page)[-_]?"));
    }

    /** The days since 1970 that a pattern finds in the paths. */
    private static LongSummaryStatistics dates(String pattern, Set<String> paths) {
        FilePattern parsed = FilePattern.parse(pattern);
        return paths.stream()
                .flatMap(path -> parsed.date(path).stream())
                .mapToLong(slice -> slice.first().toLocalDate().toEpochDay())
                .summaryStatistics();
    }

    /** Returns whether the files of one date may be versions of one export: by their times, or by a number after a v. */
    boolean hasVersions() {
        return pattern.matches("(?is).*[-_. ]v\\[0-9].*")
                || RepeatedExports.differingByTime(paths)
                        .filter(any -> isDated())
                        .isPresent();
    }

    boolean isDated() {
        return FilePattern.parse(pattern).grain().isPresent();
    }
}
