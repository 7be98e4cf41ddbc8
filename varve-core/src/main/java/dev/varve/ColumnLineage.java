package dev.varve;

import dev.varve.command.inspect.ColumnTracer;
import dev.varve.shared.text.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column, and those that it is made from or that use it. One of {@code inputs} and {@code readers} is null, by the direction that was asked for.
 *
 * @param how {@code copy}, {@code derive}, or {@code filter} for a join, a condition, a grouping or an order; null for the column that was asked for
 * @param headers for a source's column, its spellings in the landing files
 * @param repeated whether its inputs or readers are left out, since the tree has them further up
 */
public record ColumnLineage(
        String table,
        String column,
        @Nullable String how,
        List<String> headers,
        boolean repeated,
        @Nullable List<ColumnLineage> inputs,
        @Nullable List<ColumnLineage> readers) {
    static ColumnLineage of(ColumnTracer.Node node, boolean down) {
        List<ColumnLineage> next =
                node.next().stream().map(each -> of(each, down)).toList();
        return new ColumnLineage(
                node.table().toString(),
                node.column(),
                node.how().map(Words::of).orElse(null),
                node.headers(),
                node.repeated(),
                down ? null : next,
                down ? next : null);
    }
}
