package dev.varve.pipeline.plan;

import dev.varve.project.Source;
import dev.varve.project.model.BlockedSlices;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Map;

/**
 * What to do to a source.
 *
 * @param loads in date order
 * @param blocked the deliveries that wait for a table which their checks read
 * @param start how much of the stored table the loads build on
 * @param settings what the table is to remember
 */
public record SourcePlan(
        Source source,
        List<Load> loads,
        List<Slice> drops,
        BlockedSlices blocked,
        StoredFiles stored,
        SourceChecks checks,
        Start start,
        AppliedSettings settings,
        Findings findings) {
    public static final String WITHDRAWN = "its files were withdrawn";

    /** Returns this plan, or throws its refusal as the table's failure. */
    public SourcePlan accepted() {
        findings.throwRefusal();
        return this;
    }

    public boolean isIdle() {
        return loads.isEmpty() && drops.isEmpty();
    }

    /** Returns whether it neither writes nor waits for anything. */
    public boolean changesNothing(TableState table) {
        return isIdle()
                && start != Start.REPLACE_TABLE
                && blocked.isEmpty()
                && stored.amended.isEmpty()
                && findings.refusal().isEmpty()
                && settings.equals(table.settings());
    }

    /** Returns the slices that the plan removes from the table as it is stored. */
    public List<Slice> removedFrom(TableState table) {
        return start == Start.REPLACE_TABLE ? table.slices() : drops;
    }

    /**
     * What the plan knows of the files that have been loaded before.
     *
     * @param rereads how to read a slice again, should a load contradict its notations
     * @param amended the receipts that only learn where their files lie now, or that they have gone
     */
    public record StoredFiles(Map<Slice, Load> rereads, List<Receipt> amended) {
        static final StoredFiles NONE = new StoredFiles(Map.of(), List.of());
    }

    public enum Start {
        /** Its columns stay as they were settled. */
        KEEP_COLUMNS,
        /** Every file is read again, so the columns are settled anew. */
        INFER_AGAIN,
        /** Its slices are of another grain, and all go. */
        REPLACE_TABLE
    }

    /**
     * The new content of one slice.
     *
     * @param read the files to read
     * @param kept the files whose stored rows stay
     */
    public record Load(Slice slice, List<LandedFile> read, List<LoadedFile> kept, String reason) {
        public Load becauseOfContradiction(String column) {
            return new Load(slice, read, kept, "another delivery contradicts how " + column + " was read");
        }
    }
}
