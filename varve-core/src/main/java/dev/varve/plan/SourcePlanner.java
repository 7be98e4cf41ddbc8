package dev.varve.plan;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.varve.project.Source;
import dev.varve.value.LandedFile;
import dev.varve.value.Listing;
import dev.varve.value.LoadedFile;
import dev.varve.value.Receipt;
import dev.varve.value.Slice;
import dev.varve.value.TableState;
import dev.varve.value.Words;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Compares a source's files with its receipts. */
public final class SourcePlanner {
    private final Source source;
    private final TableState state;
    private final Scope scope;
    private final ZoneId zone;
    private final String shape;

    public SourcePlanner(Source source, TableState state, Scope scope, ZoneId zone) {
        this.source = source;
        this.state = state;
        this.scope = scope;
        this.zone = zone;
        this.shape = source.shape(zone);
    }

    public SourcePlan plan(Listing listing) {
        boolean regrained = state.receipts().keySet().stream().anyMatch(slice -> slice.grain() != source.tableGrain());
        if (regrained) {
            Set<String> there = listing.files().stream()
                    .map(arrival -> arrival.file().path())
                    .collect(toSet());
            List<String> lost = state.receipts().values().stream()
                    .flatMap(receipt -> receipt.files().stream())
                    .map(LoadedFile::path)
                    .filter(path -> !there.contains(path)
                            && !listing.strays().contains(path)
                            && !source.landing().excludes(path))
                    .toList();
            if (!lost.isEmpty()) {
                String refusal =
                        "Its settings now slice it differently, and these loaded files are gone: %s. Bring them back, exclude them, or give the source a new name.";
                return new SourcePlan(
                        List.of(),
                        List.of(),
                        SourcePlan.Start.SETTLED,
                        Optional.of(refusal.formatted(Words.list(lost))),
                        listing.warnings());
            }
        }
        Map<Slice, Receipt> receipts = regrained ? Map.of() : state.receipts();
        NavigableMap<Slice, Deliveries.Wanted> wanted =
                new Deliveries(source, receipts.values(), listing, Slice.of(scope.today())).wanted();
        wanted.keySet().removeIf(slice -> Retention.staysDropped(receipts.get(slice), source.rules(), scope));
        List<SourcePlan.Load> loads = new ArrayList<>();
        List<Slice> drops = new ArrayList<>();
        wanted.forEach((slice, files) -> {
            if (files.isEmpty()) {
                drops.add(slice);
            } else {
                load(slice, files, Optional.ofNullable(receipts.get(slice))).ifPresent(loads::add);
            }
        });
        List<String> warnings = new ArrayList<>(listing.warnings());
        loads.forEach(load -> warnings.addAll(repeats(load)));
        return new SourcePlan(
                loads, drops, regrained ? SourcePlan.Start.EMPTY : start(wanted, loads), Optional.empty(), warnings);
    }

    private Optional<SourcePlan.Load> load(Slice slice, Deliveries.Wanted wanted, Optional<Receipt> receipt) {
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
        // Which row of a key came first depends on all the files.
        List<LandedFile> read = again.isPresent() || source.hasUniqueKey() ? wanted.present() : fresh;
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
                        .map(file -> file.path() + (loaded.containsKey(file.path()) ? " was corrected" : " arrived"))
                        .or(() -> withdrawn.stream().findFirst().map(path -> path + " was withdrawn"))
                        .or(() -> again)
                        .orElseThrow();
        return Optional.of(new SourcePlan.Load(slice, read, kept, reason));
    }

    private Optional<String> whyAgain(Receipt receipt) {
        if (scope.forces() && scope.covers(receipt.slice(), zone)) {
            return Optional.of("forced");
        }
        if (scope.repairs().contains(receipt.slice())) {
            return Optional.of("its last load was cut short");
        }
        return reshaped(receipt);
    }

    private Optional<String> reshaped(Receipt receipt) {
        return receipt.hasOtherSettingsThan(shape) ? Optional.of("its settings changed") : Optional.empty();
    }

    /** Rows whose files are gone cannot be read again, but new settings may put their events into other hours. */
    private Optional<String> retimed(Receipt receipt) {
        return reshaped(receipt).filter(reason -> source.eventTime().isPresent());
    }

    /** Columns are settled anew when no stored row stays, unless that is only because the files were corrected. */
    private SourcePlan.Start start(Map<Slice, Deliveries.Wanted> wanted, List<SourcePlan.Load> loads) {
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
        return nothingStays && !corrected && !loads.isEmpty() ? SourcePlan.Start.AFRESH : SourcePlan.Start.SETTLED;
    }

    /** A renamed or twice-sent file doubles its rows, which is by the rules but seldom meant. */
    private List<String> repeats(SourcePlan.Load load) {
        Map<String, String> seen = new HashMap<>();
        load.kept().stream()
                .filter(file -> file.rows() > 0)
                .forEach(file -> seen.put(file.file().hash(), file.path()));
        return load.read().stream()
                .filter(file -> seen.containsKey(file.hash()))
                .map(file ->
                        "%s has the same bytes as %s, and both are loaded. If that is not meant, add one to exclude."
                                .formatted(file.path(), seen.get(file.hash())))
                .toList();
    }
}
