package dev.varve.project.model;

import static java.util.stream.Collectors.toSet;

import dev.varve.shared.schema.SystemColumns;
import dev.varve.shared.schema.TableName;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * One way in which a query depends on a stored table.
 *
 * @param column in lower case. It is empty where only the rows count, and it may be a name that the table does not have
 * @param allBut if given, the use is of every column but these
 */
public record ColumnUse(TableName table, String column, Optional<Set<String>> allBut, How how) {
    /** Each is further from the value than the one before. */
    public enum How {
        COPY,
        DERIVE,
        /** In a join, a condition, a grouping or an order. */
        FILTER
    }

    static ColumnUse of(TableName table, String column) {
        return new ColumnUse(table, column, Optional.empty(), How.COPY);
    }

    static ColumnUse ofAll(TableName table, Set<String> except) {
        return new ColumnUse(table, "", Optional.of(except), How.COPY);
    }

    /** The same uses, one step further on. */
    public static Set<ColumnUse> as(How step, Collection<ColumnUse> uses) {
        return uses.stream()
                .map(use -> step.compareTo(use.how) > 0 ? new ColumnUse(use.table, use.column, use.allBut, step) : use)
                .collect(toSet());
    }

    /** A star does not give the system columns. */
    public boolean covers(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return column.equals(lower)
                || allBut.filter(except -> !except.contains(lower) && !SystemColumns.includes(lower))
                        .isPresent();
    }
}
