package dev.varve.project;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.shared.sql.SqlText;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A change to a definition, word by word, so that comments and layout do not count. */
record TextEdit(List<String> before, List<String> after) {
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_]+|[^\\s\"']");

    static List<String> words(String text) {
        return WORD.matcher(text).results().map(MatchResult::group).toList();
    }

    static List<String> wordsOfModel(String file) {
        return Stream.concat(
                        ModelReader.HEADER
                                .matcher(file)
                                .results()
                                .limit(1)
                                .flatMap(header -> words(header.group(1)).stream()),
                        new SqlText(file).tokens().stream().map(SqlText.Token::text))
                .toList();
    }

    /**
     * Returns whether a third text has this edit, perhaps beside others. It does if it has each word that the edit has brought in, and no pair of neighbours that the edit has parted.
     */
    boolean isIn(List<String> other) {
        if (other.equals(before) || other.equals(after) || before.equals(after)) {
            return other.equals(after) || before.equals(after);
        }
        Set<String> added = new HashSet<>(after);
        before.forEach(added::remove);
        Map<List<String>, Long> left = pairs(after);
        Map<List<String>, Long> there = pairs(other);
        return Set.copyOf(other).containsAll(added)
                && pairs(before).entrySet().stream()
                        .noneMatch(pair -> left.getOrDefault(pair.getKey(), 0L) < pair.getValue()
                                && there.getOrDefault(pair.getKey(), 0L) >= pair.getValue());
    }

    private static Map<List<String>, Long> pairs(List<String> words) {
        return IntStream.rangeClosed(0, words.size())
                .mapToObj(at -> List.of(at == 0 ? "" : words.get(at - 1), at == words.size() ? "" : words.get(at)))
                .collect(groupingBy(pair -> pair, Collectors.counting()));
    }
}
