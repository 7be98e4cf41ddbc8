package dev.varve.lake.landing;

import dev.varve.lake.storage.Location;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Where landing files arrive. Varve only reads there. Paths are as a source's pattern spells them. */
public interface LandingZone {
    /** @param etag changes when the file may have */
    record Item(String path, long size, String etag) {}

    /** What to look for below a folder, which ends with a slash or is empty. */
    record Search(String folder, int depth, Predicate<String> entersFolder, Predicate<String> wantsPath) {}

    List<Item> list(Search search) throws IOException;

    Optional<Item> find(String path);

    /** A bucket has no folders that could be missing. */
    default boolean hasFolder(String folder) {
        return true;
    }

    /** Returns a local copy under the file's own name. A download fails if the file has changed since it was listed. */
    Location.LocalCopy hold(Item item);
}
