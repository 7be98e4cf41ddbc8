package dev.varve.value;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What lies in a source's landing folder, before {@code exclude} and {@code pick}.
 *
 * @param files those that match, less any whose delivery is not ready
 * @param strays the loaded files that are still there, but no longer match
 */
public record Listing(List<Arrival> files, Set<String> strays, List<String> warnings) {
    /** @param date the slice that the path names, if it names one */
    public record Arrival(LandedFile file, Optional<Slice> date) {}
}
