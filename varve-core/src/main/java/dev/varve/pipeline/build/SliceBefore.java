package dev.varve.pipeline.build;

import dev.varve.lake.catalog.Catalog;
import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.pipeline.commit.PendingSlice;
import dev.varve.pipeline.commit.SliceResult;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.project.model.PreviousSlice;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The slice that comes before another in a model that is being built. It may be stored, or still wait for its commit.
 *
 * @param receipt nothing for the first slice
 */
public record SliceBefore(Optional<Receipt> receipt, Optional<Scan> rows) {
    /**
     * @param uncommitted the slices that have been built since the table's last commit, in date order
     * @param going the stored slices that the next commit removes
     */
    public static SliceBefore of(
            Slice slice, Catalog catalog, TableSnapshot table, List<SliceResult> uncommitted, Collection<Slice> going) {
        Optional<Receipt> stored = table.state().receipts().headMap(slice, false).descendingMap().values().stream()
                .filter(receipt -> receipt.slice().grain() == slice.grain() && !going.contains(receipt.slice()))
                .findFirst();
        if (!uncommitted.isEmpty()) {
            SliceResult last = uncommitted.get(uncommitted.size() - 1);
            if (stored.filter(receipt -> receipt.slice().compareTo(last.slice()) > 0)
                    .isEmpty()) {
                PendingSlice rows = last.rows();
                // A cached slice has no parts if it is empty, or if the stored files have its rows.
                return new SliceBefore(
                        Optional.of(rows.receipt()),
                        rows.parts().stream()
                                .findFirst()
                                .map(part -> Scan.of(part.written()))
                                .or(() -> Optional.of(catalog.scan(
                                                table,
                                                rows.keepsFiles() ? table.files(last.slice()) : rows.untouched()))
                                        .filter(scan -> !scan.files().isEmpty())));
            }
        }
        return new SliceBefore(stored, stored.map(receipt -> catalog.scan(table, table.files(receipt.slice()))));
    }

    /** Returns a build with the stamp of this slice, which the table's next version will hold. */
    public ModelPlan.Build stamp(ModelPlan.Build build, PreviousSlice previous, TableSnapshot table) {
        return build.after(previous.stamp(build.slice(), receipt, table.version() + 1));
    }
}
