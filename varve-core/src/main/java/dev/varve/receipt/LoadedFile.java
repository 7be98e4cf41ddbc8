package dev.varve.receipt;

import dev.varve.time.EventHours;

/**
 * One file of a loaded delivery.
 *
 * @param contentId changes whenever this file's rows may have
 * @param eventHours for an {@code events} source, the hours in which the file has events
 */
public record LoadedFile(
        LandedFile file, String contentId, long rows, long rejected, EventHours eventHours, ColumnIds columnIds) {
    public LoadedFile(LandedFile file, String contentId, long rows, long rejected, EventHours eventHours) {
        this(file, contentId, rows, rejected, eventHours, ColumnIds.of(contentId));
    }

    public LoadedFile withColumnIds(ColumnIds ids) {
        return new LoadedFile(file, contentId, rows, rejected, eventHours, ids);
    }

    public String path() {
        return file.path();
    }

    public String location() {
        return file.location();
    }

    /** Returns this file at its new location, with the same rows. */
    public LoadedFile movedTo(LandedFile present) {
        return new LoadedFile(present.knownAs(path()), contentId, rows, rejected, eventHours, columnIds);
    }
}
