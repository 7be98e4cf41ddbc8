package dev.varve.receipt;

import dev.varve.time.Slice;
import dev.varve.time.TimeSpan;
import java.time.Instant;
import java.util.Map;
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
 * @param keep the entries of {@code keep}
 */
public record AppliedSettings(
        Optional<String> files,
        Set<String> zonedColumns,
        Optional<TimeSpan> freezeAfter,
        Optional<Instant> frozenThrough,
        Optional<Instant> editedAt,
        Map<String, String> keep,
        SourceEdit edit) {
    public static final AppliedSettings NONE = ofModel(Optional.empty(), Optional.empty());

    /**
     * What a source's last edit has meant for the rows whose files are gone.
     *
     * @param accepted the hash of the settings that have been found harmless to them, or that {@code --keep-stored} has let pass
     * @param keptStored the slices that it let pass, each with the hash of the settings that its rows follow
     */
    public record SourceEdit(Optional<String> accepted, Map<Slice, String> keptStored) {
        public static final SourceEdit NONE = new SourceEdit(Optional.empty(), Map.of());
    }

    public static AppliedSettings ofSource(String files, Set<String> zonedColumns) {
        return new AppliedSettings(
                Optional.of(files),
                zonedColumns,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Map.of(),
                SourceEdit.NONE);
    }

    public static AppliedSettings ofModel(Optional<TimeSpan> freezeAfter, Optional<Instant> frozenThrough) {
        return new AppliedSettings(
                Optional.empty(), Set.of(), freezeAfter, frozenThrough, Optional.empty(), Map.of(), SourceEdit.NONE);
    }

    public AppliedSettings withEditedAt(Optional<Instant> end) {
        return new AppliedSettings(files, zonedColumns, freezeAfter, frozenThrough, end, keep, edit);
    }

    public AppliedSettings withKeep(Map<String, String> entries) {
        return new AppliedSettings(files, zonedColumns, freezeAfter, frozenThrough, editedAt, entries, edit);
    }

    public AppliedSettings withEdit(SourceEdit other) {
        return new AppliedSettings(files, zonedColumns, freezeAfter, frozenThrough, editedAt, keep, other);
    }
}
