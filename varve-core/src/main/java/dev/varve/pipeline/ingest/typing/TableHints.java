package dev.varve.pipeline.ingest.typing;

import dev.varve.pipeline.ingest.format.FileNotes;
import dev.varve.shared.receipt.ColumnNotation;
import dev.varve.shared.receipt.NeighbourNotations;
import dev.varve.shared.schema.SettledType.DecimalMark;
import dev.varve.shared.time.Slice;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What the rest of the table says about how one column is to be read.
 *
 * @param marksBeside those that the columns of this delivery show
 * @param pointsMayGroup whether it has a file in which {@code 1.250} may well be a whole number
 * @param notations takes how each column was read
 */
record TableHints(
        Optional<DecimalMark> given,
        NeighbourNotations neighbours,
        Set<DecimalMark> marksBeside,
        boolean pointsMayGroup,
        Slice date,
        FileNotes.OnDoubt onDoubt,
        StoredValues stored,
        Consumer<String> warnings,
        Consumer<ColumnNotation> notations) {
    /** Raises a doubt that a setting would decide. */
    void doubt(AmbiguousFormat doubt, String takenAs) {
        if (onDoubt == FileNotes.OnDoubt.FAIL) {
            throw doubt;
        }
        warnings.accept("has a value that was read %s. As a source, it could be told otherwise: %s"
                .formatted(takenAs, doubt.getMessage()));
    }
}
