package dev.varve.pipeline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.project.FilePattern;
import dev.varve.project.Source;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Recognises the loaded files that have moved. When {@code files} no longer covers a loaded file, a file with the same name,
 * bytes and date is that file. Its rows stay as they are, with their {@code _file}, and its receipt learns where it lies.
 *
 * @param receipts those that were given, with the new locations
 * @param amended those of them that have changed
 * @param listing in which each file that has moved, now or earlier, goes by the path that its rows have
 */
record MovedFiles(NavigableMap<Slice, Receipt> receipts, List<Receipt> amended, Listing listing) {
    /** What identifies a file, wherever it lies. */
    record Identity(String name, String hash) {
        static Identity of(LandedFile file) {
            return new Identity(FilePattern.nameOf(file.location()), file.hash());
        }
    }

    static MovedFiles find(Source source, NavigableMap<Slice, Receipt> receipts, Listing listing) {
        Map<String, Listing.Arrival> byLocation =
                listing.files().stream().collect(toMap(arrival -> arrival.file().location(), arrival -> arrival));
        Set<String> taken = files(receipts).map(LoadedFile::location).collect(toSet());
        Map<Identity, List<Listing.Arrival>> unclaimed = listing.files().stream()
                .filter(arrival -> !taken.contains(arrival.file().location()))
                .collect(groupingBy(arrival -> Identity.of(arrival.file())));
        Map<String, LandedFile> destinations = new HashMap<>();
        NavigableMap<Slice, Receipt> updated = new TreeMap<>(receipts);
        List<Receipt> amended = new ArrayList<>();
        for (Receipt receipt : receipts.values()) {
            List<LoadedFile> files = new ArrayList<>();
            for (LoadedFile file : receipt.files()) {
                Optional<LandedFile> destination = Optional.empty();
                if (file.file().hasMoved() && byLocation.containsKey(file.path())) {
                    // Its old path is covered again, and whatever lies there is that file.
                    destination = Optional.of(
                            new LandedFile(file.path(), -1, "", file.file().hash()));
                } else if (!byLocation.containsKey(file.location())
                        && !source.landing().files().matches(file.location())
                        && !source.landing().excludes(file.file())) {
                    destination = Optional.ofNullable(destinations.get(file.location()))
                            .filter(found -> found.hash().equals(file.file().hash()))
                            .or(() -> claim(
                                    file,
                                    receipt.slice(),
                                    unclaimed.getOrDefault(Identity.of(file.file()), new ArrayList<>())));
                    destination.ifPresent(found -> destinations.put(file.location(), found));
                }
                files.add(destination.map(file::movedTo).orElse(file));
            }
            if (receipt.origin() instanceof Receipt.Delivered delivered && !files.equals(delivered.files())) {
                Receipt moved = receipt.withOrigin(delivered.withFiles(files));
                updated.put(receipt.slice(), moved);
                amended.add(moved);
            }
        }
        return new MovedFiles(updated, amended, relabelled(source, updated, listing));
    }

    private static Stream<LoadedFile> files(Map<Slice, Receipt> receipts) {
        return receipts.values().stream().flatMap(receipt -> receipt.files().stream());
    }

    /** Claims one of the new files with the same name and bytes. Both lists are sorted by path, so identical files pair up in order. */
    private static Optional<LandedFile> claim(LoadedFile file, Slice slice, List<Listing.Arrival> candidates) {
        Optional<Listing.Arrival> found = candidates.stream()
                .filter(arrival -> !file.file().hash().isEmpty()
                        && (slice.isWhole() || arrival.date().map(slice::equals).orElse(true)))
                .findFirst();
        found.ifPresent(candidates::remove);
        return found.map(Listing.Arrival::file);
    }

    /**
     * Gives each moved file the path that its rows were loaded under, even if it has been corrected since. Only in an undated export is new
     * content a new delivery, under its own path.
     */
    private static Listing relabelled(Source source, Map<Slice, Receipt> receipts, Listing listing) {
        Map<String, LandedFile> moved = files(receipts)
                .map(LoadedFile::file)
                .filter(LandedFile::hasMoved)
                .collect(toMap(LandedFile::location, file -> file, (older, newer) -> newer));
        List<Listing.Arrival> arrivals = listing.files().stream()
                .map(arrival -> {
                    LandedFile loaded = moved.get(arrival.file().location());
                    boolean same = loaded != null
                            && (!source.isUndatedExport()
                                    || loaded.hash().equals(arrival.file().hash()));
                    return same
                            ? new Listing.Arrival(
                                    arrival.file()
                                            .knownAs(requireNonNull(loaded).path()),
                                    arrival.date())
                            : arrival;
                })
                .toList();
        return listing.withFiles(arrivals);
    }
}
