package dev.varve.receipt;

import dev.varve.time.TimeSpan;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * The settings that a table was last written under, apart from those in its receipts. They are stored with the table because an edit may
 * remove the very line that says a slice must be protected.
 *
 * @param files a source's pattern, which is empty for a feed; nothing until a commit has recorded one
 * @param zonedColumns columns declared {@code timestamp_ntz} that are still stored as {@code timestamp}
 * @param frozenThrough slices that begin up to this instant stay frozen, although the slices that froze them were dropped
 * @param editedAt where the table ended before an edit gave it more slices. Until a delivery gives it a newer one, those make no slice old
 */
public record AppliedSettings(
        Optional<String> files,
        Set<String> zonedColumns,
        Optional<TimeSpan> freezeAfter,
        Optional<Instant> frozenThrough,
        Optional<Instant> editedAt) {
    public static final AppliedSettings NONE = ofModel(Optional.empty(), Optional.empty());

    public static AppliedSettings ofSource(String files, Set<String> zonedColumns) {
        return new AppliedSettings(
                Optional.of(files), zonedColumns, Optional.empty(), Optional.empty(), Optional.empty());
    }

    public static AppliedSettings ofModel(Optional<TimeSpan> freezeAfter, Optional<Instant> frozenThrough) {
        return new AppliedSettings(Optional.empty(), Set.of(), freezeAfter, frozenThrough, Optional.empty());
    }

    public AppliedSettings withEditedAt(Optional<Instant> end) {
        return new AppliedSettings(files, zonedColumns, freezeAfter, frozenThrough, end);
    }
}
