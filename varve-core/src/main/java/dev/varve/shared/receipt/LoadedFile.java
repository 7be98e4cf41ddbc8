package dev.varve.shared.receipt;

import dev.varve.shared.text.Digest;
import dev.varve.shared.time.EventHours;

/**
 * One file of a loaded delivery.
 *
 * @param contentId changes whenever this file's rows may have
 * @param eventHours for an {@code events} source, the hours in which the file has events
 * @param seenGone whether a run has found the file missing since it was loaded. It is kept only where that tells a new delivery from an old one
 * @param unended whether its last line had no end
 */
public record LoadedFile(
        LandedFile file,
        String contentId,
        long rows,
        long rejected,
        EventHours eventHours,
        ColumnIds columnIds,
        boolean seenGone,
        boolean unended) {
    public LoadedFile(LandedFile file, String contentId, long rows, long rejected, EventHours eventHours) {
        this(file, contentId, rows, rejected, eventHours, ColumnIds.of(contentId), false, false);
    }

    public LoadedFile seenGone(boolean gone) {
        return new LoadedFile(file, contentId, rows, rejected, eventHours, columnIds, gone, unended);
    }

    public LoadedFile unended(boolean open) {
        return new LoadedFile(file, contentId, rows, rejected, eventHours, columnIds, seenGone, open);
    }

    /** Returns this file with other rows, which have nothing in common with the old ones. */
    public LoadedFile renewed(EventHours hours) {
        return new LoadedFile(file, Digest.randomId(), rows, rejected, hours)
                .seenGone(seenGone)
                .unended(unended);
    }

    public LoadedFile withColumnIds(ColumnIds ids) {
        return new LoadedFile(file, contentId, rows, rejected, eventHours, ids, seenGone, unended);
    }

    public String path() {
        return file.path();
    }

    public String location() {
        return file.location();
    }

    /** Returns this file at its new location, with the same rows. */
    public LoadedFile movedTo(LandedFile present) {
        return new LoadedFile(
                present.knownAs(path()), contentId, rows, rejected, eventHours, columnIds, seenGone, unended);
    }
}
