package dev.varve.pipeline.commit;

import dev.varve.lake.parquet.Scan;
import dev.varve.lake.table.Commit;
import dev.varve.lake.table.TableSnapshot;
import dev.varve.pipeline.execution.RunLog;
import dev.varve.pipeline.plan.ModelPlan;
import dev.varve.pipeline.plan.SourcePlan;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.time.Slice;
import java.util.Map;
import java.util.Optional;

/**
 * Slices of one table that have been loaded or built elsewhere. One whose receipt says what a planned step would say is taken with its files
 * and its ids, and is not computed again. Only one thread may use it.
 */
public interface BuildCache {
    /** The table that has the slices. */
    TableSnapshot table();

    /** Returns the receipt of the slice that can stand for a build. */
    Optional<Receipt> find(ModelPlan.Build build);

    /** Returns the receipt of the slice that can stand for a load. Its files are then known as they lie here. */
    Optional<Receipt> find(SourcePlan.Load load, SourcePlan plan);

    /**
     * Returns a slice that has been found, ready for its commit.
     *
     * @param columns those that the step would have given
     */
    SliceResult take(Receipt receipt, Schema columns, String reason);

    /** Returns all rows of a history, if the table is to have exactly the slices that are here. */
    Optional<PendingSlice> history(Map<Slice, Receipt> receipts);

    /** All rows that are here. */
    Scan rows();

    /** Adds what else must come along to a commit that takes slices from here. */
    void complete(Commit commit);

    /** Tells the run's report of a slice that has been taken, if that is news. */
    void report(RunLog.Outcome outcome, Slice slice, String reason, RunLog.Counts counts);
}
