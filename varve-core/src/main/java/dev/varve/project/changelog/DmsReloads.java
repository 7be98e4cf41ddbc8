package dev.varve.project.changelog;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Recognises that AWS DMS has loaded a table anew. It then empties the folder and starts again at the same names. The new files are marked with the last change
 * before them, so that they stand beside the old ones, and earlier dates keep their state.
 */
final class DmsReloads {
    private final TableName source;
    private final NavigableMap<Slice, Receipt> receipts;
    private final Listing listing;
    private final List<LandedFile> loaded;
    private final Map<String, LandedFile> present;

    DmsReloads(ChangeLogFormat.Loaded table, Listing listing) {
        this.source = table.source();
        this.receipts = table.receipts();
        this.listing = listing;
        this.loaded = receipts.values().stream()
                .flatMap(receipt -> receipt.files().stream())
                .map(LoadedFile::file)
                .filter(table.excluded().negate())
                .toList();
        this.present = listing.files().stream()
                .map(Listing.Arrival::file)
                .filter(table.excluded().negate())
                .collect(toMap(LandedFile::location, file -> file));
    }

    private static boolean isLoad(LandedFile file) {
        return new DmsFormat().isFullLoad(file.path());
    }

    /** Returns the listing with the marks and dates of its full loads. */
    Listing marked(Slice today, Consumer<String> warnings) {
        String after = loaded.stream()
                .map(file -> DmsFormat.after(file.path()))
                .max(Comparator.naturalOrder())
                .orElse("");
        List<LandedFile> changes = loaded.stream().filter(file -> !isLoad(file)).toList();
        String lastChange = changes.stream()
                .map(file -> file.path().substring(file.path().lastIndexOf('/') + 1))
                .max(Comparator.naturalOrder())
                .orElse("");
        boolean changed = lastChange.compareTo(after) > 0;
        // Without changes since, only a file that has gone tells a new load from a corrected one.
        boolean emptied = changed
                ? changes.stream().noneMatch(this::isPresent)
                : loaded.stream()
                        .anyMatch(file ->
                                isLoad(file) && DmsFormat.after(file.path()).equals(after) && !isPresent(file));
        List<LoadedFile> load = receipts.values().stream()
                .flatMap(receipt -> receipt.files().stream())
                .filter(file ->
                        isLoad(file.file()) && DmsFormat.after(file.path()).equals(after))
                .toList();
        boolean isBack = changed && load.stream().anyMatch(file -> file.seenGone() && isPresent(file.file()));
        if (emptied && (isReplaced(after) || isBack)) {
            Slice date = Collections.max(
                    List.of(today, Slice.of(receipts.lastKey().first().toLocalDate())));
            warnings.accept(
                    "%s: a full load has come after the earlier files have gone, so the table has been reloaded. From %s on, its state is that load and the later changes."
                            .formatted(source, date));
            // Either mark sorts after the one before, and before the name of any later change file.
            return marked(changed ? lastChange : after + "0", date);
        }
        if (changed && !keepsLoadedFiles(after)) {
            warnings.accept(
                    "%s: a file of its full load is replaced, and the changes from before still count. If DMS has reloaded the table, remove the old change files from the folder, and restore the table to its version before this run."
                            .formatted(source));
        }
        if (changed
                && emptied
                && load.stream()
                        .anyMatch(file -> !present.getOrDefault(file.location(), file.file())
                                .etag()
                                .equals(file.file().etag()))) {
            warnings.accept(
                    "%s: the change files have gone, and its full load has been written again with the same bytes. DMS does that on a truncate or a reload, and the old changes then still count here. To start afresh, take the full load away, run, and put it back."
                            .formatted(source));
        }
        if (!loaded.isEmpty()
                && !present.isEmpty()
                && loaded.stream().noneMatch(this::isPresent)
                && present.values().stream().noneMatch(DmsReloads::isLoad)) {
            warnings.accept(
                    "%s: every loaded file has gone, and new changes have come. DMS does that on a truncate, and the old rows then stay here. To start afresh, reload the table in DMS, or add the old files to exclude, which also removes their history."
                            .formatted(source));
        }
        return receipts.values().stream()
                .filter(receipt -> !after.isEmpty()
                        && receipt.files().stream()
                                .anyMatch(file -> DmsFormat.after(file.path()).equals(after)))
                .findFirst()
                .map(receipt -> marked(after, receipt.slice()))
                .orElse(listing);
    }

    private boolean isPresent(LandedFile file) {
        return present.containsKey(file.location());
    }

    /** Returns whether the full load's files that are there are either new, or as they were loaded. */
    private boolean keepsLoadedFiles(String after) {
        return loaded.stream()
                .filter(file -> isLoad(file) && DmsFormat.after(file.path()).equals(after))
                .allMatch(file ->
                        present.getOrDefault(file.location(), file).hash().equals(file.hash()));
    }

    /** A file of the same load that is merely late finds the others as they were. */
    private boolean isReplaced(String after) {
        Set<List<String>> before = contents(
                loaded.stream().filter(file -> DmsFormat.after(file.path()).equals(after)));
        Set<List<String>> now = contents(present.values().stream());
        return !before.containsAll(now) && (before.isEmpty() || !now.containsAll(before));
    }

    private static Set<List<String>> contents(Stream<LandedFile> files) {
        return files.filter(DmsReloads::isLoad)
                .map(file -> List.of(file.location(), file.hash()))
                .collect(toSet());
    }

    private Listing marked(String after, Slice date) {
        return listing.withFiles(listing.files().stream()
                .map(arrival -> isLoad(arrival.file())
                        ? new Listing.Arrival(
                                arrival.file()
                                        .knownAs(DmsFormat.withAfter(
                                                arrival.file().path(), after)),
                                arrival.date().or(() -> Optional.of(date)))
                        : arrival)
                .toList());
    }
}
