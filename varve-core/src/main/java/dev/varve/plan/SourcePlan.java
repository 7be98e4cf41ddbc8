package dev.varve.plan;

import dev.varve.value.LandedFile;
import dev.varve.value.LoadedFile;
import dev.varve.value.Slice;
import java.util.List;
import java.util.Optional;

/**
 * What to do to a source.
 *
 * @param loads in date order
 * @param start how much of the stored table the loads build on
 */
public record SourcePlan(
        List<Load> loads, List<Slice> drops, Start start, Optional<String> refusal, List<String> warnings) {
    public static final String WITHDRAWN = "its files were withdrawn";

    public enum Start {
        /** Its columns stay as they were settled. */
        SETTLED,
        /** Every file is read again, so the columns are settled anew. */
        AFRESH,
        /** Its slices are of another grain, and all go. */
        EMPTY
    }

    /**
     * The new content of one slice.
     *
     * @param read the files to read
     * @param kept the files whose stored rows stay
     */
    public record Load(Slice slice, List<LandedFile> read, List<LoadedFile> kept, String reason) {}
}
