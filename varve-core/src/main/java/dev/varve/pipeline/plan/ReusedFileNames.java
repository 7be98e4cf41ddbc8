package dev.varve.pipeline.plan;

import static java.util.stream.Collectors.groupingBy;

import dev.varve.project.LandingSettings;
import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Decides what an undated file of events or changes is when it comes again under its old name: a correction, which replaces the stored rows, or the next batch. A later batch has a
 * number in its path, so that it stands beside the earlier ones.
 */
record ReusedFileNames(Source source, Collection<Receipt> receipts, SourceEvidence evidence) {
    /** In {@code _file}, stands between the path and the number of a batch. This is a stored format. */
    private static final String BATCH = "#batch=";

    private record Loaded(Slice slice, LoadedFile file) {
        int batch() {
            int mark = file.path().lastIndexOf(BATCH);
            return mark < 0 ? 1 : Integer.parseInt(file.path().substring(mark + BATCH.length()));
        }
    }

    /**
     * Returns the listing in which each file goes by the path that its rows have, or are to get.
     *
     * @throws Failure if that cannot be told of one
     */
    Listing labelled(Listing listing, Consumer<String> warnings) {
        Map<String, List<Loaded>> byLocation = receipts.stream()
                .flatMap(receipt -> receipt.files().stream().map(file -> new Loaded(receipt.slice(), file)))
                .collect(groupingBy(loaded -> loaded.file.location()));
        List<Listing.Arrival> arrivals = new ArrayList<>();
        for (Listing.Arrival arrival : listing.files()) {
            LandedFile file = arrival.file();
            pathOf(file, byLocation.getOrDefault(file.location(), List.of()), warnings)
                    .ifPresentOrElse(
                            path -> arrivals.add(new Listing.Arrival(file.knownAs(path), arrival.date())),
                            () -> warnings.accept("%s: %s is still being written, and waits for the next run."
                                    .formatted(source.name(), file.location())));
        }
        return listing.withFiles(arrivals);
    }

    private Optional<String> pathOf(LandedFile file, List<Loaded> namesakes, Consumer<String> warnings) {
        Optional<Loaded> last =
                namesakes.stream().max(Comparator.comparing(Loaded::batch).thenComparing(Loaded::slice));
        // An event happens once, but a change may well set a value back to what an earlier batch had.
        Optional<Loaded> same = (source.deliversChanges() ? last.stream() : namesakes.stream())
                .filter(loaded -> loaded.file.file().hash().equals(file.hash()))
                .findFirst();
        // A file that cannot be read has no hash, and fails where it is loaded.
        if (last.isEmpty()
                || same.isPresent()
                || file.hash().isEmpty()
                || last.get().file.rows() == 0
                || source.landing().excludes(file)) {
            return Optional.of(
                    same.or(() -> last).map(loaded -> loaded.file.path()).orElse(file.path()));
        }
        Loaded before = last.get();
        return source.landing()
                .sameName()
                .or(() -> evidence.compare(before.slice, before.file, file)
                        .map(overlap -> judge(before, overlap, warnings)))
                .map(verdict -> verdict == LandingSettings.SameName.CORRECTED
                        ? before.file.path()
                        : String.format(Locale.ROOT, "%s%s%06d", file.location(), BATCH, before.batch() + 1));
    }

    private LandingSettings.SameName judge(Loaded before, SourceEvidence.Overlap overlap, Consumer<String> warnings) {
        boolean resembles =
                source.eventTime().isPresent() ? overlap.keepsEarliest() : overlap.shared() * 2 > overlap.stored();
        if (before.file.seenGone() && overlap.shared() == 0) {
            return LandingSettings.SameName.NEW;
        }
        if (overlap.shared() == overlap.stored() || (!before.file.seenGone() && resembles)) {
            if (overlap.shared() < overlap.stored()) {
                warnings.accept(
                        "%s: %s counts as corrected, which replaces %s of the %s that it had. If it is the next batch, set same_name: new, and restore the version before."
                                .formatted(
                                        source.name(),
                                        before.file.location(),
                                        overlap.stored() - overlap.shared(),
                                        Words.count(overlap.stored(), "row")));
            }
            return LandingSettings.SameName.CORRECTED;
        }
        throw new Failure(
                ("%s has come again with %s of the %s that it had in %s. It may be the next batch, or a correction that replaces them. Nothing was changed."
                                + " Say which every such file is, with same_name: new or same_name: corrected.")
                        .formatted(
                                before.file.location(),
                                overlap.shared(),
                                Words.count(overlap.stored(), "row"),
                                before.slice));
    }
}
