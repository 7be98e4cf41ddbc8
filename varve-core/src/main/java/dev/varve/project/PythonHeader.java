package dev.varve.project;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The settings of a Python model, which stand in comments between two lines of {@code # ---}. */
final class PythonHeader {
    private static final Pattern RULE = Pattern.compile("# *---\\s*");
    private static final Pattern SETTING = Pattern.compile("# *(kind|inputs) *:.*");

    private PythonHeader() {}

    /** Returns them as YAML in which each line keeps its number, or nothing. */
    static String of(String text) {
        List<String> comments = text.lines()
                .takeWhile(line -> line.isBlank() || line.startsWith("#"))
                .toList();
        int[] rules = IntStream.range(0, comments.size())
                .filter(line -> RULE.matcher(comments.get(line)).matches())
                .limit(2)
                .toArray();
        return rules.length < 2
                ? ""
                : IntStream.range(0, rules[1])
                        .mapToObj(line ->
                                line <= rules[0] ? "" : comments.get(line).replaceFirst("^# ?", ""))
                        .collect(joining("\n"));
    }

    /** Returns the line of a setting that the header does not have, although the author meant it to. */
    static Optional<Integer> misplaced(String text) {
        List<String> lines = text.lines().toList();
        String header = of(text);
        int end = (int) header.lines().count();
        return IntStream.range(end, lines.size())
                .filter(line -> SETTING.matcher(lines.get(line)).matches())
                .filter(line ->
                        header.isEmpty() || RULE.matcher(lines.get(line - 1)).matches())
                .mapToObj(line -> line + 1)
                .findFirst();
    }
}
