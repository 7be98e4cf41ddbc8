package dev.varve.project;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.sql.SqlText;
import java.util.Set;

/**
 * One of DuckDB's scalar or table macros.
 *
 * @param definition what follows {@code CREATE MACRO}, on the lines that it has in its file
 * @param tables those that it reads
 * @param isExpression whether it gives one value for each row or group, from nothing but its arguments
 */
public record Macro(String name, FileLine place, SqlText definition, Set<TableName> tables, boolean isExpression) {
    /** A macro as a recipe recalls it, which is only run, and never planned. */
    public static Macro recorded(String name, SqlText definition) {
        return new Macro(name, new FileLine("the recorded macro " + name, 1), definition, Set.of(), false);
    }
}
