package dev.varve.pipeline.plan;

import dev.varve.project.Source;
import dev.varve.project.changelog.ChangeLogFormat;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Matches the files that are there with those that were loaded: through moves, reloads and names that are used again.
 *
 * @param receipts those of the source's grain, with what is now known of their files
 * @param amended those of them that have changed
 * @param listing of the files that are due, each under the path that its rows have or are to get
 */
record KnownFiles(NavigableMap<Slice, Receipt> receipts, List<Receipt> amended, Listing listing) {
    static KnownFiles of(
            Source source,
            TableState table,
            Listing found,
            PlanScope scope,
            SourceEvidence evidence,
            ZoneId zone,
            Consumer<String> warnings) {
        NavigableMap<Slice, Receipt> stored = new TreeMap<>(table.receipts());
        stored.keySet().removeIf(slice -> slice.grain() != source.tableGrain());
        MovedFiles moves = MovedFiles.find(
                source,
                stored,
                withoutFarFuture(
                        source,
                        table,
                        found,
                        Slice.of(scope.horizon().plusYears(1)).end(zone),
                        zone,
                        warnings));
        if (!moves.amended().isEmpty()) {
            warnings.accept("%s: the files of %s have moved, and are not loaded again."
                    .formatted(source.name(), Words.count(moves.amended().size(), "slice")));
        }
        Listing listing = source.changeLogFormat()
                .withReloadsMarked(
                        moves.listing(),
                        new ChangeLogFormat.Loaded(source.name(), moves.receipts(), source.landing()::excludes),
                        Slice.of(scope.today()),
                        warnings);
        if (source.isUndatedLog()) {
            listing = new ReusedFileNames(source, moves.receipts().values(), evidence).labelled(listing, warnings);
        }
        NavigableMap<Slice, Receipt> amended = new TreeMap<>();
        moves.amended().forEach(receipt -> amended.put(receipt.slice(), receipt));
        if (evidence.isProduction()) {
            new MissingFiles(source, moves.listing())
                    .amended(moves.receipts().values())
                    .forEach(receipt -> amended.put(receipt.slice(), receipt));
        }
        stored.putAll(amended);
        return new KnownFiles(stored, List.copyOf(amended.values()), listing);
    }

    /** A date more than a year ahead is a typo, which would become the latest state and stretch every reader's range. */
    private static Listing withoutFarFuture(
            Source source, TableState table, Listing listing, Instant limit, ZoneId zone, Consumer<String> warnings) {
        List<Listing.Arrival> due = new ArrayList<>();
        for (Listing.Arrival arrival : listing.files()) {
            if (source.tableGrain() != Grain.WHOLE
                    && arrival.date()
                            .filter(date -> !date.start(zone).isBefore(limit)
                                    && table.receipt(date).isEmpty())
                            .isPresent()) {
                warnings.accept(
                        "%s: %s waits, since its date %s is more than a year ahead. Rename it, or add it to exclude."
                                .formatted(
                                        source.name(),
                                        arrival.file().path(),
                                        arrival.date().orElseThrow()));
            } else {
                due.add(arrival);
            }
        }
        return listing.withFiles(due);
    }
}
