package dev.varve.value;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Everything besides its inputs' rows that decides what a slice holds: the query, its views, and the settings around them.
 * It is stored once in the table, and receipts refer to it by its hash.
 *
 * @param parts by label, such as {@code query} or {@code view silver.it}; SQL is kept as it was written
 * @param details the same settings in a form that can be read back; they do not count in the hash
 */
public record Recipe(String hash, Map<String, String> parts, JsonNode details) {
    public static Recipe of(Map<String, String> parts, JsonNode details) {
        SortedMap<String, String> sorted = new TreeMap<>(parts);
        String[] meanings = sorted.entrySet().stream()
                .flatMap(part -> Stream.of(part.getKey(), meaning(part.getValue())))
                .toArray(String[]::new);
        return new Recipe(Digest.of(meanings), Collections.unmodifiableMap(sorted), details);
    }

    /** The labels of the parts that mean something else in the other recipe. */
    public List<String> differences(Recipe other) {
        return Stream.concat(parts.keySet().stream(), other.parts.keySet().stream())
                .distinct()
                .filter(label ->
                        !meaning(parts.getOrDefault(label, "")).equals(meaning(other.parts.getOrDefault(label, ""))))
                .toList();
    }

    private static String meaning(String part) {
        return new SqlText(part).normalized();
    }
}
