package dev.varve.pipeline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.varve.project.Source;
import dev.varve.shared.error.Failure;
import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.receipt.LoadedFile;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Judges an edit to a source by what it would have made of the rows whose files are gone, since no load can apply it to those.
 *
 * @param hash of today's settings
 */
public record SourceEdits(Source source, TableState table, String hash, SourceChecks checks, SourceEvidence evidence) {
    /** Returns the slices whose rows {@code --keep-stored} has left as earlier settings read them. */
    public static List<Slice> keptStored(Source source, TableState table, ZoneId zone) {
        Map<Slice, String> kept = table.settings().edit().keptStored();
        String hash = kept.isEmpty() ? "" : source.settingsHash(zone);
        return table.slices().stream()
                .filter(slice -> !kept.getOrDefault(slice, hash).equals(hash))
                .toList();
    }

    /**
     * Returns what the table is to remember.
     *
     * @param gone for each slice that has any, the files that only the table still has
     * @throws Failure if those would have had other values, unless the run keeps them as they are stored
     */
    AppliedSettings.SourceEdit accept(Map<Slice, List<LoadedFile>> gone, PlanScope scope) {
        AppliedSettings.SourceEdit last = table.settings().edit();
        if (!evidence.isProduction()) {
            return last;
        }
        Map<Slice, String> kept = new TreeMap<>(last.keptStored());
        kept.keySet().retainAll(gone.keySet());
        Optional<String> before = last.accepted().or(this::ofLastLoad).filter(settings -> !settings.equals(hash));
        if (before.isEmpty()) {
            return new AppliedSettings.SourceEdit(last.accepted(), kept);
        }
        Map<Slice, List<LoadedFile>> older = new TreeMap<>(gone);
        older.keySet()
                .removeIf(slice -> kept.containsKey(slice)
                        ? hash.equals(kept.get(slice))
                        : !table.receipt(slice).orElseThrow().hasOtherSettingsThan(hash));
        Map<Slice, String> changed =
                older.isEmpty() ? Map.of() : evidence.changedByEdit(before.get(), source, checks, older);
        if (!changed.isEmpty() && !scope.consents().contains(PlanScope.Consent.KEEP_STORED)) {
            throw new Failure(refusal(changed));
        }
        changed.keySet().forEach(slice -> kept.putIfAbsent(slice, before.get()));
        return new AppliedSettings.SourceEdit(Optional.of(hash).filter(any -> !gone.isEmpty()), kept);
    }

    private Optional<String> ofLastLoad() {
        return table.stored()
                .max(Comparator.comparing(Receipt::version))
                .map(receipt -> ((Receipt.Delivered) receipt.origin()).settings());
    }

    private String refusal(Map<Slice, String> changed) {
        String slices = changed.keySet().stream()
                .collect(groupingBy(slice -> requireNonNull(changed.get(slice)), TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(group -> "%s (%s)"
                        .formatted(
                                group.getValue().contains(Slice.WHOLE) ? "all of them" : Slice.fold(group.getValue()),
                                group.getKey()))
                .collect(joining("; "));
        return "Its edited settings may have given other values to rows that cannot be read again: %s. Nothing was changed. %s, or leave those rows as they are with: varve run %s --keep-stored"
                .formatted(
                        slices,
                        source.feed().isPresent() ? "Take the edit back" : "Put their files back, take the edit back",
                        source.name());
    }
}
