package dev.varve.shared.schema;

import dev.varve.shared.error.UserError;
import dev.varve.shared.text.Words;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** A table's name, in lower case. Its parts are safe as folder names. */
public record TableName(String schema, String table) implements Comparable<TableName> {
    public static final String DEFAULT_SCHEMA = "default";
    private static final String REJECTS = "__rejects";
    private static final Pattern PART = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}_]{0,119}");

    public TableName {
        schema = schema.toLowerCase(Locale.ROOT);
        table = table.toLowerCase(Locale.ROOT);
        if (!isPart(schema) || !isPart(table)) {
            throw notAName(schema.equals(DEFAULT_SCHEMA) ? table : schema + "." + table);
        }
    }

    public static TableName parse(String text) {
        return tryParse(text).orElseThrow(() -> notAName(text));
    }

    public static Optional<TableName> tryParse(String text) {
        int dot = text.indexOf('.');
        String schema = dot < 0 ? DEFAULT_SCHEMA : text.substring(0, dot);
        String table = text.substring(dot + 1);
        return isPart(schema) && isPart(table) ? Optional.of(new TableName(schema, table)) : Optional.empty();
    }

    private static boolean isPart(String text) {
        return PART.matcher(text).matches();
    }

    private static UserError notAName(String text) {
        return new UserError(
                Words.quote(text)
                        + " is not a table name. Write table or schema.table, in letters, digits and _, beginning with a letter or digit.");
    }

    /** Returns where this table's quarantined rows go. */
    public TableName rejects() {
        return new TableName(schema, table + REJECTS);
    }

    /** The table whose rejects this one holds, or else this table. */
    public TableName owner() {
        return table.endsWith(REJECTS)
                ? new TableName(schema, table.substring(0, table.length() - REJECTS.length()))
                : this;
    }

    @Override
    public int compareTo(TableName other) {
        return toString().compareTo(other.toString());
    }

    @Override
    public String toString() {
        return schema.equals(DEFAULT_SCHEMA) ? table : schema + "." + table;
    }
}
