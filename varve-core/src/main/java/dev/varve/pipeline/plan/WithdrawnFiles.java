package dev.varve.pipeline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.project.FilePattern;
import dev.varve.project.Source;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.text.Words;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Asks the {@link LossGuard} about each loaded file whose rows a source's plan would remove. */
final class WithdrawnFiles {
    private final Source source;
    private final TableState state;
    private final Slice today;
    private final Listing listing;
    private final LossGuard guard;
    private final Optional<FilePattern> appliedPattern;
    private final List<Slice> excluded = new ArrayList<>();
    private final Set<String> presentPaths;
    private final Set<MovedFiles.Identity> presentFiles;

    WithdrawnFiles(Source source, TableState state, Listing listing, PlanScope scope) {
        this.source = source;
        this.state = state;
        this.today = Slice.of(scope.today());
        this.listing = listing;
        this.guard = new LossGuard(source.name(), scope);
        this.appliedPattern = state.settings().files().map(FilePattern::parse);
        this.presentPaths = listing.files().stream()
                .map(arrival -> arrival.file().location())
                .collect(toSet());
        this.presentFiles = listing.files().stream()
                .map(arrival -> MovedFiles.Identity.of(arrival.file()))
                .collect(toSet());
    }

    /** Returns the guard's refusal, if any, to replace all stored slices with slices of another grain. */
    Optional<String> refusalToRegrain() {
        String edit = "its settings now give it %s in place of %s"
                .formatted(describe(source.tableGrain()), describe(Collections.min(state.grains())));
        for (Receipt receipt : state.receipts().values()) {
            for (LoadedFile file : receipt.files()) {
                if (!source.landing().excludes(file.file())) {
                    guard.permits(receipt.slice(), irreplaceable(receipt, file), () -> Optional.of(edit));
                }
            }
        }
        return guard.refusal();
    }

    private static String describe(Grain grain) {
        return grain == Grain.WHOLE ? "no slices" : "slices by " + Grain.describe(grain.key());
    }

    /** Returns the guard's refusal, if any, to leave each slice with only the wanted files. */
    Optional<String> refusal(Collection<Receipt> receipts, Map<Slice, DeliveryFiles.Wanted> wanted) {
        Set<MovedFiles.Identity> stillWanted = new HashSet<>();
        Set<String> arriving = new HashSet<>();
        Set<String> loaded = receipts.stream()
                .flatMap(receipt -> receipt.files().stream())
                .map(LoadedFile::path)
                .collect(toSet());
        wanted.values().stream().flatMap(files -> files.present().stream()).forEach(file -> {
            stillWanted.add(MovedFiles.Identity.of(file));
            if (!loaded.contains(file.path())) {
                arriving.add(file.hash());
            }
        });
        for (Receipt receipt : receipts) {
            Set<String> staying = receipt.isDropped()
                    ? Set.of()
                    : requireNonNull(wanted.get(receipt.slice())).paths();
            for (LoadedFile file : receipt.files()) {
                // Rows that go to another slice, or come again under another name, are not lost.
                boolean moves = stillWanted.contains(MovedFiles.Identity.of(file.file()))
                        || arriving.contains(file.file().hash());
                boolean withdrawn = !moves
                        && !staying.contains(file.path())
                        && !source.landing().excludes(file.file());
                if (source.landing().excludes(file.file())
                        && !staying.contains(file.path())
                        && isOnlyCopy(receipt, file)) {
                    excluded.add(receipt.slice());
                }
                Optional<String> edit = withdrawn ? edit(receipt, file) : Optional.empty();
                // Without an edit, a newer file has corrected this one.
                if (edit.isPresent()) {
                    guard.permits(receipt.slice(), irreplaceable(receipt, file), () -> edit);
                }
            }
        }
        return guard.refusal();
    }

    /** Returns the guard's refusal, if any, of what an edit of {@code keep} would drop. */
    Optional<String> refusalToKeep(RetentionEdit edit, List<Slice> written, Instant horizon) {
        edit.guard(
                written,
                () -> horizon,
                receipt -> receipt.files().stream()
                        .flatMap(file -> irreplaceable(receipt, file).stream())
                        .findFirst(),
                guard);
        return guard.refusal();
    }

    private boolean isOnlyCopy(Receipt receipt, LoadedFile file) {
        return !listing.leftOut().contains(file.location())
                || !(receipt.slice().isWhole() || isDatedByName(receipt, file));
    }

    /** Tells how to get back what {@code exclude} removes, where taking the edit back would not. */
    Optional<String> warning() {
        return excluded.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "%s: exclude removes rows that a run cannot bring back as they were%s. If that is not meant, take the edit back and give: varve restore %1$s --version %s"
                                .formatted(
                                        source.name(),
                                        excluded.get(0).isWhole() ? "" : " (" + Slice.fold(excluded) + ")",
                                        state.version()));
    }

    private Optional<String> edit(Receipt receipt, LoadedFile file) {
        FilePattern pattern = source.landing().files();
        Optional<String> change = appliedPattern
                .map(FilePattern::toString)
                .filter(applied -> !applied.equals(pattern.toString()))
                .map(applied -> "files went from %s to %s".formatted(applied, pattern));
        if (!pattern.matches(file.location())) {
            return change.or(() -> Optional.of("files is " + pattern + ", which no longer covers what was loaded"));
        }
        if (source.landing().picksLast() && receipt.files().size() > 1) {
            return Optional.of("pick is last");
        }
        if (source.isUndatedExport() || receipt.slice().isWhole()) {
            return presentPaths.contains(file.location()) ? Optional.empty() : change;
        }
        // The same path stands in several slices only if they were loaded as an undated export.
        boolean redated = presentPaths.contains(file.location())
                && !source.changeLogFormat().isFullLoad(file.path())
                && !source.landing().picksLast();
        return redated ? change.or(() -> Optional.of("delivery is " + Words.of(source.delivery()))) : Optional.empty();
    }

    private Optional<Hold> irreplaceable(Receipt receipt, LoadedFile file) {
        Slice slice = receipt.slice();
        boolean comesBack =
                slice.isWhole() || isDatedByName(receipt, file) || (source.isUndatedExport() && slice.equals(today));
        if (!comesBack) {
            return Optional.of(Hold.DATED_BY_RUN);
        }
        boolean isThere = presentPaths.contains(file.location())
                || listing.strays().contains(file.location())
                || presentFiles.contains(MovedFiles.Identity.of(file.file()));
        return isThere ? Optional.empty() : Optional.of(Hold.FILES_GONE);
    }

    private boolean isDatedByName(Receipt receipt, LoadedFile file) {
        Optional<Slice> own = Optional.of(receipt.slice());
        return receipt.files().stream()
                        .anyMatch(any ->
                                source.changeLogFormat().dateOf(any.path()).equals(own))
                || Stream.concat(
                                appliedPattern.stream(),
                                Stream.of(source.landing().files()))
                        .anyMatch(pattern -> pattern.date(file.location()).equals(own));
    }
}
