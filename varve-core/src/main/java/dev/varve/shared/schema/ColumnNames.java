package dev.varve.shared.schema;

import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;

/** How a header becomes a column's name, and when two headers mean one column. */
public final class ColumnNames {
    private static final Pattern OTHER = Pattern.compile("[^\\p{L}\\p{M}\\p{Nd}]+");
    private static final Pattern SPACE = Pattern.compile("[\\s\\h]+");

    private static final Pattern BETWEEN_WORDS =
            Pattern.compile("(?<=[\\p{L}\\p{M}\\p{Nd}])[\\h_-]++(?=[\\p{L}\\p{Nd}])");

    private ColumnNames() {}

    /** {@code Province/State} is {@code province_state}. */
    public static String normalize(String header) {
        return OTHER.matcher(lower(header)).replaceAll(" ").strip().replace(' ', '_');
    }

    /** As {@link #normalize}, but a leading underscore stays, unless the name would then be one of Varve's own. */
    public static String declared(String name) {
        String kept = name.strip().replaceFirst("(?s)[^_].*", "") + normalize(name);
        return normalize(name).isEmpty() || SystemColumns.isReserved(kept) ? normalize(name) : kept;
    }

    /** Returns only the letters and digits of a header. Two headers with the same result name the same column. */
    public static String fold(String header) {
        return OTHER.matcher(lower(header)).replaceAll("");
    }

    /** Returns a header without case and spaces. This tells apart headers for which {@link #fold} gives the same result. */
    public static String loose(String header) {
        return SPACE.matcher(lower(header)).replaceAll("");
    }

    /** Returns a key without case, and without the spaces, {@code _} and {@code -} between its words. */
    public static String joined(String key) {
        return BETWEEN_WORDS.matcher(lower(key).strip()).replaceAll("");
    }

    private static String lower(String header) {
        return Normalizer.normalize(header, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    }
}
