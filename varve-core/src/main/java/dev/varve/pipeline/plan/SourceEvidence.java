package dev.varve.pipeline.plan;

import dev.varve.project.Source;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a source's planner may ask beyond the receipts and the listing. It asks only where a file or a setting has changed, since an answer may take reading rows. */
public interface SourceEvidence {
    /**
     * How a file's rows compare with those that were loaded under its name.
     *
     * @param shared how many of the stored rows it has
     * @param keepsEarliest of events: whether it has one at the time of the earliest stored one
     */
    record Overlap(long stored, long shared, boolean keepsEarliest) {}

    /** Returns false in an environment, which may be run where there are no landing files. */
    boolean isProduction();

    /** Returns whether a slice was loaded today by the clock, whatever the run's date. */
    boolean wasLoadedToday(Receipt receipt);

    /** Returns empty if the file is still being written. */
    Optional<Overlap> compare(Slice slice, LoadedFile loaded, LandedFile present);

    /**
     * Returns the slices in which some files' rows would have had other values under today's settings, each with the reason.
     *
     * @param before the hash of the settings before the edit
     */
    Map<Slice, String> changedByEdit(
            String before, Source edited, SourceChecks checks, Map<Slice, List<LoadedFile>> files);
}
