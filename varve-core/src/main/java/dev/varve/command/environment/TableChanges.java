package dev.varve.command.environment;

import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How promoting would change one table.
 *
 * @param columnsChanged for each column, in how many rows
 * @param columnsRetyped for each column, its type before and after
 * @param slices those in which rows differ
 * @param key the columns by which rows were paired
 */
public record TableChanges(
        TableName table,
        long added,
        long removed,
        long changed,
        List<String> columnsAdded,
        List<String> columnsRemoved,
        Map<String, Long> columnsChanged,
        Map<String, String> columnsRetyped,
        List<Slice> slices,
        List<String> key,
        List<Sample> samples) {
    /** A row as text. One side is empty if the row is added or removed. */
    public record Sample(Map<String, @Nullable String> before, Map<String, @Nullable String> after) {}

    boolean isEmpty() {
        return added + removed + changed == 0
                && columnsAdded.isEmpty()
                && columnsRemoved.isEmpty()
                && columnsRetyped.isEmpty();
    }
}
