package dev.varve.pipeline.plan;

import static java.util.stream.Collectors.toMap;

import dev.varve.project.Source;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Notes in the receipts that a run has found a loaded file gone, where that tells the next file of its name from a correction or a mere touch. */
final class MissingFiles {
    private final Source source;
    private final Listing listing;
    private final Map<String, LandedFile> present;

    MissingFiles(Source source, Listing listing) {
        this.source = source;
        this.listing = listing;
        this.present =
                listing.files().stream().map(Listing.Arrival::file).collect(toMap(LandedFile::location, file -> file));
    }

    /** Returns those of the receipts that have something new to say. */
    List<Receipt> amended(Collection<Receipt> receipts) {
        if (!source.isUndatedLog() && !source.changeLogFormat().namesItsFiles()) {
            return List.of();
        }
        boolean changesAreGone = receipts.stream()
                .flatMap(receipt -> receipt.files().stream())
                .allMatch(file -> source.changeLogFormat().isFullLoad(file.path()) || isGone(file));
        UnaryOperator<LoadedFile> noted = file -> source.isUndatedLog()
                ? seen(file)
                : source.changeLogFormat().isFullLoad(file.path()) ? seenLoad(file, changesAreGone) : file;
        List<Receipt> amended = new ArrayList<>();
        for (Receipt receipt : receipts) {
            List<LoadedFile> files = receipt.files().stream().map(noted).toList();
            if (receipt.origin() instanceof Receipt.Delivered delivered && !files.equals(delivered.files())) {
                amended.add(receipt.withOrigin(delivered.withFiles(files)));
            }
        }
        return amended;
    }

    private LoadedFile seen(LoadedFile file) {
        return file.seenGone(isGone(file) || (file.seenGone() && same(file).isEmpty()));
    }

    /** A full load counts as gone only together with the changes. One that is touched once they have gone takes its new time stamps, so that this is said only once. */
    private LoadedFile seenLoad(LoadedFile file, boolean changesAreGone) {
        return changesAreGone ? same(file).map(seen(file)::movedTo).orElse(seen(file)) : file.seenGone(false);
    }

    private Optional<LandedFile> same(LoadedFile file) {
        return Optional.ofNullable(present.get(file.location()))
                .filter(now -> now.hash().equals(file.file().hash()));
    }

    private boolean isGone(LoadedFile file) {
        String location = file.location();
        return !present.containsKey(location)
                && !listing.unready().contains(location)
                && !listing.leftOut().contains(location)
                && source.landing().files().matches(location);
    }
}
