package dev.varve.shared.receipt;

import dev.varve.shared.time.Slice;
import dev.varve.shared.time.TimeSpan;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * The settings that a table was last written under, apart from those in its receipts. They are stored with the table because an edit may
 * remove the very line that says a slice must be protected.
 *
 * @param files a source's pattern, which is empty for a feed; nothing for a model
 * @param frozenThrough slices that begin up to this instant stay frozen, although the slices that froze them were dropped
 * @param editedAt where the table ended before an edit gave it more slices. The edit may be taken back, so {@code keep} and {@code freeze_after} do not count from those slices until a delivery brings a newer one
 * @param keep the entries of {@code keep}
 */
public record AppliedSettings(
        Optional<String> files,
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

    public AppliedSettings withFiles(String pattern) {
        return new AppliedSettings(Optional.of(pattern), freezeAfter, frozenThrough, editedAt, keep, edit);
    }

    public static AppliedSettings ofModel(Optional<TimeSpan> freezeAfter, Optional<Instant> frozenThrough) {
        return new AppliedSettings(
                Optional.empty(), freezeAfter, frozenThrough, Optional.empty(), Map.of(), SourceEdit.NONE);
    }

    public AppliedSettings withEditedAt(Optional<Instant> end) {
        return new AppliedSettings(files, freezeAfter, frozenThrough, end, keep, edit);
    }

    public AppliedSettings withKeep(Map<String, String> entries) {
        return new AppliedSettings(files, freezeAfter, frozenThrough, editedAt, entries, edit);
    }

    public AppliedSettings withEdit(SourceEdit other) {
        return new AppliedSettings(files, freezeAfter, frozenThrough, editedAt, keep, other);
    }
}
