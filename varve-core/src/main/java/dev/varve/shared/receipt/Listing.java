package dev.varve.shared.receipt;

import dev.varve.shared.time.Slice;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What lies in a source's landing folder, before {@code exclude} and {@code pick}.
 *
 * @param files those that match, less any whose delivery is not ready
 * @param strays the locations of the loaded files that are still there, but no longer match
 * @param leftOut the locations of the files that match, and that {@code exclude} leaves out
 * @param unready the locations of the files that wait for {@code ready}
 * @param matchesNothing whether the pattern finds no file at all, ready or not
 */
public record Listing(
        List<Arrival> files,
        Set<String> strays,
        Set<String> leftOut,
        Set<String> unready,
        boolean matchesNothing,
        List<String> warnings) {
    /** That of a feed. */
    public static final Listing NOTHING = new Listing(List.of(), Set.of(), Set.of(), Set.of(), true, List.of());

    /** @param date the slice that the path names, if it names one */
    public record Arrival(LandedFile file, Optional<Slice> date) {}

    public Listing withFiles(List<Arrival> others) {
        return new Listing(others, strays, leftOut, unready, matchesNothing, warnings);
    }
}
