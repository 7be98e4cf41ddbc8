package dev.varve.project;

import dev.varve.shared.error.UserError;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.Sql;
import dev.varve.shared.text.Words;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;

/**
 * The tables that a reader may see.
 *
 * @param patterns names, in which {@code *} stands for any text
 * @param provenance whether it also sees the columns that say where a row came from
 */
public record Grants(List<String> patterns, boolean provenance) {
    /** Those of the lake's owner. */
    public static final Grants ALL = new Grants(List.of("*", "*__rejects"), true);

    /** The columns that name landing files and the tables upstream, also as a join numbers them. */
    private static final Pattern PROVENANCE = Pattern.compile("(?i)_(file|sources)([_:]\\d+)?");

    public Grants {
        patterns = patterns.stream().map(Grants::checked).toList();
    }

    static String checked(String pattern) {
        if (TableName.tryParse(pattern.replace('*', 'x')).isEmpty()) {
            throw new UserError(Words.quote(pattern) + " is neither a table's name nor a pattern such as gold.*.");
        }
        return pattern.toLowerCase(Locale.ROOT);
    }

    /** Rejects hold raw rows that no check has passed, so a star alone does not reach them. */
    public boolean cover(TableName table) {
        String name = table.schema() + "." + table.table();
        return patterns.stream()
                .filter(pattern -> table.equals(table.owner()) || pattern.endsWith("__rejects"))
                .anyMatch(pattern -> FilenameUtils.wildcardMatch(
                        name,
                        pattern.contains(".") || pattern.startsWith("*")
                                ? pattern
                                : TableName.DEFAULT_SCHEMA + "." + pattern));
    }

    public boolean coverColumn(String column) {
        return provenance || !PROVENANCE.matcher(column).matches();
    }

    /** Returns the select list with the columns of a table that a reader may see. */
    public static String visibleColumns() {
        return "COLUMNS(lambda name: NOT %s)".formatted(Sql.matches("name", PROVENANCE.pattern()));
    }
}
