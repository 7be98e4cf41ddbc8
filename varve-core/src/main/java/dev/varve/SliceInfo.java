package dev.varve;

import dev.varve.command.inspect.TableStatus;
import dev.varve.lake.workspace.Workspace;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A stored slice, as its receipt tells of it.
 *
 * @param slice null for a table without slices, and for an scd2 as a whole
 * @param version the one that wrote it
 * @param query the one that computed it; null for a slice that was loaded
 * @param fellBack whether an input had no delivery of its date, so that an earlier one was read
 */
public record SliceInfo(
        @Nullable String slice,
        long rows,
        long version,
        @Nullable String query,
        boolean fellBack) {
    static List<SliceInfo> of(Workspace workspace, TableName name) {
        TableState table = workspace.catalog().state(name);
        Set<Slice> fallenBack = Set.copyOf(TableStatus.fallenBack(workspace.project(), table));
        return table.stored()
                .map(receipt -> new SliceInfo(
                        receipt.slice().label(),
                        receipt.rows(),
                        receipt.version(),
                        receipt.recipe()
                                .map(table.recipes()::get)
                                .map(recipe -> recipe.text())
                                .orElse(null),
                        fallenBack.contains(receipt.slice())))
                .toList();
    }
}
