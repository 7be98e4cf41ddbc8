package dev.varve.receipt;

import dev.varve.time.Slice;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What lies in a source's landing folder, before {@code exclude} and {@code pick}.
 *
 * @param files those that match, less any whose delivery is not ready
 * @param strays the locations of the loaded files that are still there, but no longer match
 * @param leftOut the locations of the files that match, and that {@code exclude} leaves out
 * @param matchesNothing whether the pattern finds no file at all, ready or not
 */
public record Listing(
        List<Arrival> files, Set<String> strays, Set<String> leftOut, boolean matchesNothing, List<String> warnings) {
    /** @param date the slice that the path names, if it names one */
    public record Arrival(LandedFile file, Optional<Slice> date) {}

    public Listing withFiles(List<Arrival> others) {
        return new Listing(others, strays, leftOut, matchesNothing, warnings);
    }
}
