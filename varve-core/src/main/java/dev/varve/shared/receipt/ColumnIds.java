package dev.varve.shared.receipt;

import dev.varve.shared.text.Digest;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * An id for each column of something that is written again and again. Between two versions, the columns whose ids are the same hold the same values,
 * and in the same combinations.
 *
 * @param base the id of the number of rows, and of every column that is not listed
 * @param changed by name in lower case
 */
public record ColumnIds(String base, SortedMap<String, String> changed) {
    /** Stands for the order of each key's rows in a change log, as if that were a column. */
    public static final String ROW_ORDER = "#order";

    /** Stands for the order of all rows of a slice. */
    public static final String SEQUENCE = "#sequence";

    /** Changes when {@code keep} drops a slice. Only a reader that sees all that is left counts it. */
    public static final String DROPPED = "#dropped";

    /** The names that have ids, and are no columns. */
    public static final Set<String> MARKS = Set.of(ROW_ORDER, SEQUENCE, DROPPED);

    /** Stands for the order of a table's columns, which matters only to a query with a star. */
    public static final String COLUMN_ORDER = "*";

    public static ColumnIds of(String id) {
        return new ColumnIds(id, Collections.emptySortedMap());
    }

    public ColumnIds changing(Collection<String> columns, String id) {
        SortedMap<String, String> all = new TreeMap<>(changed);
        columns.forEach(column -> all.put(column.toLowerCase(Locale.ROOT), id));
        return new ColumnIds(base, Collections.unmodifiableSortedMap(all));
    }

    /** Returns one id for some columns together. It is the base while none of them has changed. */
    public String of(Predicate<String> columns) {
        if (changed.isEmpty()) {
            return base;
        }
        List<String> ids = changed.entrySet().stream()
                .filter(entry -> columns.test(entry.getKey()))
                .map(entry -> Digest.of(entry.getKey(), entry.getValue()))
                .toList();
        return ids.isEmpty() ? base : Digest.of(base, String.join("", ids));
    }

    /** The columns that have this id, unless it is the base. */
    public List<String> changedBy(String id) {
        return changed.entrySet().stream()
                .filter(entry -> entry.getValue().equals(id))
                .map(Map.Entry::getKey)
                .toList();
    }
}
