package dev.varve.ingest.typing;

import dev.varve.ingest.format.FileNotes;
import dev.varve.receipt.Clues;
import dev.varve.receipt.Reading;
import dev.varve.schema.SettledType.DecimalMark;
import dev.varve.time.Slice;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What the rest of the table says about how one column is to be read.
 *
 * @param marksBeside those that the columns of this delivery show
 * @param pointsMayGroup whether it has a file in which {@code 1.250} may well be a whole number
 * @param readings takes how each column was read
 */
record TableHints(
        Optional<DecimalMark> given,
        Clues clues,
        Set<DecimalMark> marksBeside,
        boolean pointsMayGroup,
        Slice date,
        FileNotes.OnDoubt onDoubt,
        StoredValues stored,
        Consumer<String> warnings,
        Consumer<Reading> readings) {
    /** Raises a doubt that a setting would decide. */
    void doubt(AmbiguousFormat doubt, String takenAs) {
        if (onDoubt == FileNotes.OnDoubt.FAIL) {
            throw doubt;
        }
        warnings.accept("has a value that was read %s. As a source, it could be told otherwise: %s"
                .formatted(takenAs, doubt.getMessage()));
    }
}
