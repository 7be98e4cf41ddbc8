package dev.varve.shared.receipt;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.shared.sql.SqlDialect;
import dev.varve.shared.sql.SqlText;
import dev.varve.shared.text.Digest;
import dev.varve.shared.text.PythonText;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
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
    /** The label of the part that names the engine, unless that is DuckDB. */
    public static final String ENGINE = "engine";

    /** The detail that has the used columns of each input. */
    public static final String USES = "uses";

    /** Begins the label of a part that has a variable's value. */
    public static final String VARIABLE = "var ";

    /** The label of the part that has the SELECT, or for a Python model what that reads. */
    public static final String QUERY = "query";

    /** The label of a Python model's own code. */
    public static final String CODE = "code";

    /** Begins the label of a module that a Python model imports. */
    public static final String MODULE = "module ";

    public static final String TODAY = VARIABLE + "today";

    public static Recipe of(Map<String, String> parts, JsonNode details) {
        SortedMap<String, String> sorted = new TreeMap<>(parts);
        String[] meanings = sorted.entrySet().stream()
                .flatMap(part -> Stream.of(part.getKey(), meaning(parts, part.getKey())))
                .toArray(String[]::new);
        return new Recipe(Digest.of(meanings), Collections.unmodifiableMap(sorted), details);
    }

    /** Returns the labels of the parts that differ in the other recipe, ignoring comments and spacing. */
    public List<String> differences(Recipe other) {
        return Stream.concat(parts.keySet().stream(), other.parts.keySet().stream())
                .distinct()
                .filter(label -> !meaning(parts, label).equals(meaning(other.parts, label)))
                .toList();
    }

    /** Returns a hash that only an edit changes. That of a recipe with {@code $today} changes every day. */
    public String undatedHash() {
        if (!parts.containsKey(TODAY)) {
            return hash;
        }
        Map<String, String> undated = new TreeMap<>(parts);
        undated.remove(TODAY);
        return of(undated, details).hash;
    }

    /** The model's query or its Python, as it was written. */
    public String text() {
        return parts.getOrDefault(CODE, parts.getOrDefault(QUERY, "")).strip();
    }

    /** All parts but those in Python. */
    public Stream<SqlText> sql() {
        return parts.entrySet().stream()
                .filter(part -> !isPython(part.getKey()))
                .map(part -> new SqlText(part.getValue(), dialect()));
    }

    private static boolean isPython(String label) {
        return label.equals(CODE) || label.startsWith(MODULE);
    }

    public SqlDialect dialect() {
        return dialect(parts);
    }

    private static SqlDialect dialect(Map<String, String> parts) {
        return parts.containsKey(ENGINE)
                ? SqlDialect.valueOf(parts.get(ENGINE).toUpperCase(Locale.ROOT))
                : SqlDialect.DUCKDB;
    }

    private static String meaning(Map<String, String> parts, String label) {
        if (isPython(label)) {
            return new PythonText(parts.getOrDefault(label, "")).meaning();
        }
        // A variable's literal is Varve's own SQL, whichever engine the model has.
        return new SqlText(
                        parts.getOrDefault(label, ""), label.startsWith(VARIABLE) ? SqlDialect.DUCKDB : dialect(parts))
                .normalized();
    }
}
