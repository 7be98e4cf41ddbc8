package dev.varve.scaffold;

import static java.util.stream.Collectors.joining;

import dev.varve.project.FilePattern;
import dev.varve.schema.ColumnNames;
import dev.varve.time.Slice;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Files whose paths differ only in their dates and numbers.
 *
 * @param pattern relative to the folder that holds them
 * @param stem what their names have in common, as a table's name
 */
record FileFamily(String pattern, String stem, List<String> paths) {
    /** Stands for the date while paths are compared. No path holds it. */
    private static final String DATE = "\0";

    private static final List<Spelling> SPELLINGS = Stream.of(
                    Stream.of(new Spelling(
                            "(19|20)\\d\\d-\\d\\d-\\d\\d|(19|20)\\d\\d[01]\\d[0-3]\\d", List.of("{date}"))),
                    Stream.of("_", ".", "/")
                            .map(mark -> Spelling.of(mark, "(19|20)\\d\\d~\\d\\d~\\d\\d", "yyyy~MM~dd")),
                    Stream.of("-", "_", ".")
                            .map(mark -> Spelling.of(mark, "\\d\\d~\\d\\d~(19|20)\\d\\d", "MM~dd~yyyy", "dd~MM~yyyy")),
                    Stream.of("-", "_").map(mark -> Spelling.of(mark, "(19|20)\\d\\d~(0[1-9]|1[0-2])", "yyyy~MM")))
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

        String blank(String path) {
            return path.replaceAll("(?<!\\d)(" + regex + ")(?!\\d)", DATE);
        }
    }

    private record Key(List<String> patterns, String outline) {}

    static List<FileFamily> among(List<String> paths) {
        Map<Key, Map<String, String>> groups = new LinkedHashMap<>();
        for (String path : paths) {
            Optional<Spelling> spelling = SPELLINGS.stream()
                    .filter(each -> each.blank(path).contains(DATE))
                    .findFirst();
            String undated = spelling.map(each -> each.blank(path)).orElse(path);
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
                .mapToObj(
                        i -> pieces.stream().map(path -> path.get(i)).distinct().count() == 1
                                ? pieces.get(0).get(i)
                                : "")
                .toList();
        String glob = common.stream()
                .map(piece -> piece.isEmpty() ? "[0-9]*" : escape(piece))
                .collect(joining());
        List<String> fitting = datePatterns.stream()
                .map(date -> glob.replace(DATE, date))
                .filter(pattern -> undated.keySet().stream()
                        .allMatch(path -> FilePattern.parse(pattern).date(path).isPresent()))
                .toList();
        // Where the names leave open whether the day or the month comes first, neither is guessed.
        String pattern = fitting.size() == 1 || (datePatterns.size() == 1 && fitting.isEmpty())
                ? (fitting.isEmpty() ? glob.replace(DATE, datePatterns.get(0)) : fitting.get(0))
                : glob.replace(DATE, "[0-9]*");
        String stem = ColumnNames.normalize(String.join("", common).replaceFirst("(?i)\\.[a-z]+(\\.gz|\\.zst)?$", ""));
        FilePattern parsed = FilePattern.parse(pattern);
        return new FileFamily(
                pattern,
                stem,
                undated.keySet().stream()
                        .sorted(Comparator.comparing(
                                        (String path) -> parsed.date(path).orElse(Slice.WHOLE))
                                .thenComparing(path -> path))
                        .toList());
    }

    /** A path as a pattern that matches only itself. */
    static String escape(String path) {
        return path.replaceAll("[*?\\[{]", "[$0]");
    }

    boolean isDated() {
        return FilePattern.parse(pattern).grain().isPresent();
    }
}
