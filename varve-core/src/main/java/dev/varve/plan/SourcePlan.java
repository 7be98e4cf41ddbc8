package dev.varve.plan;

import dev.varve.error.Failure;
import dev.varve.model.Blocker;
import dev.varve.project.Source;
import dev.varve.receipt.AppliedSettings;
import dev.varve.receipt.LandedFile;
import dev.varve.receipt.LoadedFile;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.time.Slice;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;

/**
 * What to do to a source.
 *
 * @param source as its files are to be read, which for an older table may differ from its declaration
 * @param loads in date order
 * @param rereads how to read a slice again, should a load contradict the way in which it was read
 * @param moved the receipts that only learn where their files lie now, or that they have gone
 * @param blocked the deliveries that wait for a table which their checks read
 * @param start how much of the stored table the loads build on
 * @param settings what the table is to remember
 */
public record SourcePlan(
        Source source,
        List<Load> loads,
        Map<Slice, Load> rereads,
        List<Slice> drops,
        List<Receipt> moved,
        SourceChecks checks,
        NavigableMap<Slice, Blocker> blocked,
        Start start,
        AppliedSettings settings,
        Optional<String> refusal,
        List<String> warnings) {
    public static final String WITHDRAWN = "its files were withdrawn";

    /** Returns this plan, or throws its refusal as the table's failure. */
    public SourcePlan accepted() {
        if (refusal.isPresent()) {
            throw new Failure(refusal.get());
        }
        return this;
    }

    public boolean isIdle() {
        return loads.isEmpty() && drops.isEmpty();
    }

    /** A plan that leaves the table as it is. */
    static SourcePlan idle(
            Source source,
            TableState state,
            SourceChecks checks,
            NavigableMap<Slice, Blocker> blocked,
            Optional<String> refusal,
            List<String> warnings) {
        return new SourcePlan(
                source,
                List.of(),
                Map.of(),
                List.of(),
                List.of(),
                checks,
                blocked,
                Start.KEEP_COLUMNS,
                state.settings(),
                refusal,
                warnings);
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
