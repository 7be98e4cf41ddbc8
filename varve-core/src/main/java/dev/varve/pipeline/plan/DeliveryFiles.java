package dev.varve.pipeline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.project.Source;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which files make up each of a source's deliveries: dating, {@code exclude}, {@code pick}, and files that are gone. */
final class DeliveryFiles {

    /**
     * The files that a slice should hold.
     *
     * @param present those that can be read now
     * @param gone those that only the table still has
     */
    record Wanted(List<LandedFile> present, List<LoadedFile> gone) {
        boolean isEmpty() {
            return present.isEmpty() && gone.isEmpty();
        }

        Set<String> paths() {
            return Stream.concat(
                            present.stream().map(LandedFile::path),
                            gone.stream().map(LoadedFile::path))
                    .collect(toSet());
        }
    }

    private final Source source;
    private final Collection<Receipt> receipts;
    private final Set<String> strays;
    private final List<Listing.Arrival> arrivals;
    private final Slice today;

    DeliveryFiles(Source source, Collection<Receipt> receipts, Listing listing, Slice today) {
        this.source = source;
        this.receipts = receipts;
        // A pattern that finds nothing is more likely a typo than a wish to withdraw every file.
        this.strays = listing.matchesNothing() ? Set.of() : listing.strays();
        this.arrivals = listing.files().stream()
                .filter(arrival -> !source.landing().excludes(arrival.file()))
                .toList();
        this.today = today;
    }

    /** Returns the files that each slice should hold, for every slice that has a file or a receipt. */
    NavigableMap<Slice, Wanted> wanted() {
        return source.isUndatedExport() ? wantedByContent() : wantedByPath();
    }

    private NavigableMap<Slice, Wanted> wantedByPath() {
        Map<String, Slice> loadedAt = new HashMap<>();
        receipts.forEach(receipt -> receipt.files().forEach(file -> loadedAt.put(file.path(), receipt.slice())));
        Optional<Slice> firstChange = Stream.concat(
                        arrivals.stream().flatMap(arrival -> arrival.date().stream()),
                        receipts.stream()
                                .filter(receipt -> receipt.files().stream()
                                        .anyMatch(file ->
                                                !source.changeLogFormat().isFullLoad(file.path()) && stays(file)))
                                .map(Receipt::slice))
                .min(Comparator.naturalOrder());
        Map<Slice, List<LandedFile>> present = arrivals.stream()
                .collect(groupingBy(
                        arrival -> {
                            String path = arrival.file().path();
                            if (source.delivery() == Source.Delivery.STATIC) {
                                return Slice.WHOLE;
                            }
                            return arrival.date()
                                    .or(() -> firstChange.filter(
                                            slice -> source.changeLogFormat().isFullLoad(path)))
                                    .orElse(loadedAt.getOrDefault(path, today));
                        },
                        Collectors.mapping(Listing.Arrival::file, Collectors.toList())));
        Set<String> paths =
                arrivals.stream().map(arrival -> arrival.file().path()).collect(toSet());
        NavigableMap<Slice, Wanted> wanted = new TreeMap<>();
        present.forEach((slice, files) -> wanted.put(slice, pick(files, List.of())));
        for (Receipt receipt : receipts) {
            List<LandedFile> files = present.getOrDefault(receipt.slice(), List.of());
            // Files under a new pattern replace those under the old one, and a static source holds only the files that
            // are there now.
            Predicate<LoadedFile> replaced = file -> !files.isEmpty()
                    && (receipt.slice().isWhole() || !source.landing().files().matches(file.location()));
            wanted.put(
                    receipt.slice(),
                    pick(
                            files,
                            receipt.files().stream()
                                    .filter(file -> stays(file) && !paths.contains(file.path()) && !replaced.test(file))
                                    .toList()));
        }
        return wanted;
    }

    /** An undated full export is the same file day after day, so only its content tells one delivery from the next. */
    private NavigableMap<Slice, Wanted> wantedByContent() {
        Map<String, LandedFile> present =
                arrivals.stream().map(Listing.Arrival::file).collect(toMap(LandedFile::path, file -> file));
        Predicate<LoadedFile> there = file -> present.containsKey(file.path())
                && requireNonNull(present.get(file.path()))
                        .hash()
                        .equals(file.file().hash());
        NavigableMap<Slice, Wanted> wanted = new TreeMap<>();
        for (Receipt receipt : receipts) {
            Map<Boolean, List<LoadedFile>> files = receipt.files().stream()
                    .filter(file -> !source.landing().excludes(file.file()))
                    .collect(Collectors.partitioningBy(there));
            wanted.put(
                    receipt.slice(),
                    pick(
                            files.getOrDefault(true, List.of()).stream()
                                    .map(file -> requireNonNull(present.get(file.path())))
                                    .toList(),
                            files.getOrDefault(false, List.of())));
        }
        Wanted last = receipts.stream()
                .sorted(Comparator.comparing(Receipt::version)
                        .thenComparing(Receipt::slice)
                        .reversed())
                .map(receipt -> requireNonNull(wanted.get(receipt.slice())))
                .filter(files -> !files.isEmpty())
                .findFirst()
                .orElse(new Wanted(List.of(), List.of()));
        List<LandedFile> now = pick(
                        List.copyOf(present.values()),
                        last.gone.stream()
                                .filter(file -> !present.containsKey(file.path()))
                                .toList())
                .present;
        if (!last.present.containsAll(now)) {
            wanted.put(today, new Wanted(now, List.of()));
        }
        return wanted;
    }

    private boolean stays(LoadedFile file) {
        return !source.landing().excludes(file.file()) && !strays.contains(file.location());
    }

    private Wanted pick(List<LandedFile> present, List<LoadedFile> gone) {
        if (present.size() + gone.size() <= 1) {
            return new Wanted(present, gone);
        }
        // Files whose paths give a column different values are no versions of each other.
        Set<String> last = Stream.concat(present.stream(), gone.stream().map(LoadedFile::file))
                .filter(any -> source.landing().picksLast())
                .collect(groupingBy(
                        file -> source.landing().files().values(file.location()),
                        Collectors.mapping(LandedFile::path, Collectors.toList())))
                .values()
                .stream()
                .map(LastExport::of)
                .collect(toSet());
        Predicate<String> picked = path -> last.isEmpty() || last.contains(path);
        return new Wanted(
                present.stream()
                        .filter(file -> picked.test(file.path()))
                        .sorted(Comparator.comparing(LandedFile::path))
                        .toList(),
                gone.stream().filter(file -> picked.test(file.path())).toList());
    }
}
