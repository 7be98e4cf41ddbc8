package dev.varve;

import dev.varve.command.inspect.SliceVersions;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One load or build of a slice.
 *
 * @param version the table's version that wrote it
 * @param timestamp null if vacuum has cleared that commit from the log
 * @param reason how its receipt differs from the one before
 */
public record SliceVersion(long version, @Nullable Instant timestamp, long rows, String reason) {
    static SliceVersion of(SliceVersions.Entry entry) {
        return new SliceVersion(
                entry.receipt().version(),
                entry.committed().orElse(null),
                entry.receipt().rows(),
                entry.reason());
    }
}
