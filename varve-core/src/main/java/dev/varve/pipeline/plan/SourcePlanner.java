package dev.varve.pipeline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.project.Source;
import dev.varve.project.model.BlockedSlices;
import dev.varve.project.model.Blocker;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.LandedFile;
import dev.varve.shared.receipt.Listing;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.NotationHistory;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares a source's files with its receipts. */
public final class SourcePlanner {
    private final Source source;
    private final TableState state;
    private final PlanScope scope;
    private final SourceChecks checks;
    private final SourceEvidence evidence;
    private final ZoneId zone;
    private final String settingsHash;
    private final AppliedSettings settings;

    public SourcePlanner(
            Source source,
            TableState state,
            SourceChecks checks,
            SourceEvidence evidence,
            PlanScope scope,
            ZoneId zone) {
        this.evidence = evidence;
        this.checks = checks;
        this.source = source;
        this.state = state;
        this.scope = scope;
        this.zone = zone;
        this.settingsHash = source.settingsHash(zone);
        this.settings = AppliedSettings.NONE.withFiles(source.landing().files().toString());
    }

    /** Returns a plan that loads nothing. */
    private SourcePlan withoutLoads(
            SourcePlan.Start start, BlockedSlices blocked, AppliedSettings applied, Findings findings) {
        return new SourcePlan(
                source,
                List.of(),
                start == SourcePlan.Start.REPLACE_TABLE ? state.slices() : List.of(),
                blocked,
                SourcePlan.StoredFiles.NONE,
                checks,
                start,
                applied,
                findings);
    }

    private boolean changesGrain() {
        return state.grains().stream().anyMatch(grain -> grain != source.tableGrain());
    }

    /** Plans a feed. Only a run can tell what is new there, so this decides only what happens to the stored slices. */
    public SourcePlan planFeed() {
        if (!changesGrain()) {
            List<Slice> written = List.of(Slice.of(scope.today()));
            Optional<String> refusal =
                    withdrawals(Listing.NOTHING).refusalToKeep(keepEdit(), written, scope.endOfHorizon(zone));
            Map<Slice, List<LoadedFile>> stored = state.slices().stream()
                    .collect(toMap(
                            slice -> slice,
                            slice -> state.receipt(slice).orElseThrow().files()));
            // A table that is read whole replaces today's slice.
            stored.keySet()
                    .removeIf(slice ->
                            source.feed().orElseThrow().isWhole() && (slice.isWhole() || written.contains(slice)));
            return withoutLoads(
                    SourcePlan.Start.KEEP_COLUMNS,
                    BlockedSlices.NONE,
                    remembering(settings, stored),
                    new Findings(refusal, List.of()));
        }
        return withoutLoads(
                SourcePlan.Start.REPLACE_TABLE,
                BlockedSlices.NONE,
                settings,
                new Findings(withdrawals(Listing.NOTHING).refusalToRegrain(), List.of()));
    }

    private WithdrawnFiles withdrawals(Listing listing) {
        return new WithdrawnFiles(source, state, listing, scope);
    }

    private RetentionEdit keepEdit() {
        return new RetentionEdit(source.rules(), state, zone);
    }

    private AppliedSettings remembering(AppliedSettings applied, Map<Slice, List<LoadedFile>> gone) {
        return applied.withKeep(keepEdit().toRecord())
                .withEdit(new SourceEdits(source, state, settingsHash, checks, evidence).accept(gone, scope));
    }

    public SourcePlan plan(Listing found) {
        List<String> warnings = new ArrayList<>(found.warnings());
        KnownFiles known = KnownFiles.of(source, state, found, scope, evidence, zone, warnings::add);
        Map<Slice, Receipt> receipts = known.receipts();
        Listing listing = known.listing();
        Slice today = Slice.of(scope.today());
        NavigableMap<Slice, DeliveryFiles.Wanted> wanted =
                new DeliveryFiles(source, receipts.values(), listing, today).wanted();
        wanted.keySet().removeIf(slice -> scope.leavesDropped(receipts.get(slice), source.rules()));

        boolean regrained = changesGrain();
        WithdrawnFiles withdrawals = withdrawals(listing);
        Optional<String> refusal = regrained
                ? withdrawals.refusalToRegrain()
                : withdrawals
                        .refusal(receipts.values(), wanted)
                        .or(() -> withdrawals.refusalToKeep(
                                keepEdit(), List.copyOf(wanted.keySet()), scope.endOfHorizon(zone)))
                        .or(() -> refusalToReplace(receipts.get(today), wanted.get(today)));
        if (refusal.isPresent() || (regrained && wanted.isEmpty() && !scope.allowsLoss())) {
            return withoutLoads(
                    SourcePlan.Start.KEEP_COLUMNS,
                    BlockedSlices.NONE,
                    state.settings(),
                    new Findings(refusal, warnings));
        }
        List<SourcePlan.Load> loads = new ArrayList<>();
        List<Slice> drops = new ArrayList<>();
        Map<Slice, SourcePlan.Load> rereads = new TreeMap<>();
        NotationHistory notations = new NotationHistory(receipts.values());
        wanted.forEach((slice, files) -> {
            if (!files.isEmpty()) {
                SourcePlan.Load again = new SourcePlan.Load(slice, files.present(), List.of(), "");
                if (files.gone().isEmpty() && checks.blocker(slice).isEmpty()) {
                    rereads.put(slice, again);
                }
                load(slice, files, Optional.ofNullable(receipts.get(slice)))
                        .or(() -> notations
                                .contradicted(slice)
                                .filter(column -> files.gone().isEmpty())
                                .map(again::becauseOfContradiction))
                        .or(() -> loadOfReturnedFiles(slice, files))
                        .ifPresent(loads::add);
            } else if (!requireNonNull(receipts.get(slice)).isDropped()) {
                drops.add(slice);
            }
        });
        BlockedSlices blocked = takeBlocked(loads, drops);
        if (regrained && !blocked.isEmpty()) {
            return withoutLoads(SourcePlan.Start.KEEP_COLUMNS, blocked, state.settings(), Findings.of(warnings));
        }
        warnings.addAll(new DeliveryWarnings(source, state, scope, zone).of(loads, wanted));
        withdrawals.warning().ifPresent(warnings::add);
        if (!loads.isEmpty()) {
            MissingDeliveries.of(source, state, found, zone)
                    .warning(state, loads.stream().map(SourcePlan.Load::slice).toList())
                    .ifPresent(warnings::add);
        }

        return new SourcePlan(
                source,
                loads,
                drops,
                blocked,
                new SourcePlan.StoredFiles(rereads, known.amended()),
                checks,
                regrained ? SourcePlan.Start.REPLACE_TABLE : start(wanted, loads),
                remembering(settingsAfter(found, loads), goneOf(wanted)),
                Findings.of(warnings));
    }

    private static Map<Slice, List<LoadedFile>> goneOf(Map<Slice, DeliveryFiles.Wanted> wanted) {
        return wanted.entrySet().stream()
                .filter(entry -> !entry.getValue().gone().isEmpty())
                .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().gone()));
    }

    /** A slice that {@code --keep-stored} has left as it was is read by today's settings once all its files are back. */
    private Optional<SourcePlan.Load> loadOfReturnedFiles(Slice slice, DeliveryFiles.Wanted files) {
        return files.gone().isEmpty() && state.settings().edit().keptStored().containsKey(slice)
                ? Optional.of(new SourcePlan.Load(slice, files.present(), List.of(), "its files are back"))
                : Optional.empty();
    }

    private Optional<String> refusalToReplace(@Nullable Receipt stored, DeliveryFiles.@Nullable Wanted wanted) {
        if (!source.isUndatedExport()
                || stored == null
                || wanted == null
                || wanted.present().isEmpty()) {
            return Optional.empty();
        }
        Set<String> staying = Stream.concat(
                        wanted.present().stream(), wanted.gone().stream().map(LoadedFile::file))
                .map(LandedFile::hash)
                .collect(toSet());
        return stored.files().stream()
                        .anyMatch(file -> !staying.contains(file.file().hash())
                                && !source.landing().excludes(file.file()))
                ? ReplacedExport.refusal(state, stored, wanted.present().get(0).location(), scope, evidence)
                : Optional.empty();
    }

    /** Takes out the loads that cannot be checked now. Nothing is dropped meanwhile, since its rows may be about to move into one of them. */
    private BlockedSlices takeBlocked(List<SourcePlan.Load> loads, List<Slice> drops) {
        NavigableMap<Slice, Blocker> blocked = new TreeMap<>();
        loads.forEach(load -> checks.blocker(load.slice()).ifPresent(blocker -> blocked.put(load.slice(), blocker)));
        if (!blocked.isEmpty()) {
            loads.removeIf(load -> blocked.containsKey(load.slice()));
            drops.clear();
        }
        return BlockedSlices.of(blocked);
    }

    private AppliedSettings settingsAfter(Listing found, List<SourcePlan.Load> loads) {
        Optional<String> before = state.settings().files();
        if (found.matchesNothing()) {
            // Until a pattern finds something, the files that were loaded are still those of the one before.
            return before.map(pattern -> AppliedSettings.NONE
                            .withFiles(pattern)
                            .withEditedAt(state.settings().editedAt()))
                    .orElse(state.settings());
        }
        // A file with the wrong year must be as easy to take back as an edit, so it pauses keep too.
        boolean edited = (before.isPresent() && !before.equals(settings.files()))
                || new DeliveryWarnings(source, state, scope, zone)
                        .farBack(loads)
                        .isPresent();
        return settings.withEditedAt(DeliveryHorizon.editedAtAfter(
                state,
                loads.stream()
                        .map(SourcePlan.Load::slice)
                        .filter(slice -> state.receipt(slice).isEmpty())
                        .toList(),
                newest -> edited,
                zone));
    }

    private Optional<SourcePlan.Load> load(Slice slice, DeliveryFiles.Wanted wanted, Optional<Receipt> receipt) {
        if (receipt.filter(known -> whyAgain(known).isEmpty()
                        && known.files().size() == 1
                        && wanted.gone().isEmpty()
                        && wanted.present().equals(List.of(known.files().get(0).file())))
                .isPresent()) {
            return Optional.empty();
        }
        Map<String, LoadedFile> loaded = receipt.stream()
                .flatMap(known -> known.files().stream())
                .collect(toMap(LoadedFile::path, file -> file));
        Function<LandedFile, Optional<LoadedFile>> same = file -> Optional.ofNullable(loaded.get(file.path()))
                .filter(old -> old.file().hash().equals(file.hash()));
        List<LandedFile> fresh = wanted.present().stream()
                .filter(file -> same.apply(file).isEmpty())
                .toList();
        Set<String> withdrawn = new TreeSet<>(loaded.keySet());
        wanted.present().forEach(file -> withdrawn.remove(file.path()));
        wanted.gone().forEach(file -> withdrawn.remove(file.path()));
        Optional<String> again =
                receipt.flatMap(known -> wanted.present().isEmpty() ? retimed(known) : whyAgain(known));
        if (fresh.isEmpty() && withdrawn.isEmpty() && again.isEmpty()) {
            return Optional.empty();
        }
        // The last row of a key goes by the order of the paths, so old and new paths must not mix in a change log's
        // slice.
        boolean mixesPaths = !source.deliversEverything()
                && source.eventTime().isEmpty()
                && fresh.stream().anyMatch(file -> !loaded.containsKey(file.path()))
                && wanted.present().stream().anyMatch(file -> !file.path().equals(file.pathAtLocation()));
        List<LandedFile> read = again.isPresent() || mixesPaths || source.comparesRows() ? wanted.present() : fresh;
        List<LoadedFile> kept = Stream.concat(
                        wanted.gone().stream(),
                        wanted.present().stream()
                                .filter(file -> !read.contains(file))
                                .flatMap(file -> same.apply(file).stream()))
                .toList();
        String reason = loaded.isEmpty()
                ? "new"
                : fresh.stream()
                        .findFirst()
                        .map(file ->
                                file.location() + (loaded.containsKey(file.path()) ? " was corrected" : " arrived"))
                        .or(() -> withdrawn.stream().findFirst().map(path -> path + " was withdrawn"))
                        .or(() -> again)
                        .orElseThrow();
        return Optional.of(new SourcePlan.Load(
                slice,
                mixesPaths
                        ? read.stream()
                                .map(file -> file.knownAs(file.pathAtLocation()))
                                .toList()
                        : read,
                kept,
                reason));
    }

    private Optional<String> whyAgain(Receipt receipt) {
        if (scope.forces() && scope.covers(receipt.slice(), zone)) {
            return Optional.of("forced");
        }
        if (scope.repairs().slices().contains(receipt.slice())) {
            return Optional.of("its last load was cut short");
        }
        return settingsChange(receipt).or(() -> checks.stale(receipt));
    }

    private Optional<String> settingsChange(Receipt receipt) {
        return receipt.hasOtherSettingsThan(settingsHash) ? Optional.of("its settings changed") : Optional.empty();
    }

    /** Rows whose files are gone cannot be read again, but new settings may put their events into other hours. */
    private Optional<String> retimed(Receipt receipt) {
        return settingsChange(receipt).filter(reason -> source.eventTime().isPresent());
    }

    /**
     * Decides how much of the stored table the loads build on. Columns are inferred again when no stored row stays, unless that is only
     * because the files were corrected.
     */
    private SourcePlan.Start start(Map<Slice, DeliveryFiles.Wanted> wanted, List<SourcePlan.Load> loads) {
        Set<Slice> reread = loads.stream()
                .filter(load -> load.kept().isEmpty())
                .map(SourcePlan.Load::slice)
                .collect(toSet());
        Set<String> paths = loads.stream()
                .flatMap(load -> load.read().stream())
                .map(LandedFile::path)
                .collect(toSet());
        boolean nothingStays = wanted.entrySet().stream()
                .allMatch(entry -> entry.getValue().isEmpty() || reread.contains(entry.getKey()));
        boolean corrected = state.receipts().values().stream()
                .anyMatch(receipt -> whyAgain(receipt).isEmpty()
                        && receipt.files().stream().anyMatch(file -> paths.contains(file.path())));
        return nothingStays && !corrected && !loads.isEmpty()
                ? SourcePlan.Start.INFER_AGAIN
                : SourcePlan.Start.KEEP_COLUMNS;
    }
}
