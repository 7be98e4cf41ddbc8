package dev.varve.plan;

import dev.varve.project.KeepPolicy;
import dev.varve.project.TableRules;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.time.Slice;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Tells what an edit of {@code keep} would drop from what the passing of days does, and takes the former to the {@link LossGuard}. */
record KeepEdit(TableRules rules, TableState table, ZoneId zone) {
    /**
     * @param written the slices that the run is about to write
     * @param reach as for {@link Retention#expired}
     */
    void guard(
            List<Slice> written,
            Supplier<Instant> reach,
            Function<Receipt, Optional<LossGuard.Irreplaceable>> why,
            LossGuard guard) {
        Optional<KeepPolicy> before = KeepPolicy.of(table.settings().keep());
        if (rules.keep().isEmpty()
                || rules.keep().equals(before)
                || table.slices().isEmpty()) {
            return;
        }
        KeepPolicy keep = rules.keep().get();
        Instant end = reach.get();
        // An unedited keep has left nothing to drop among the stored slices, so they alone show an edit of an unknown
        // one.
        List<Slice> slices = Stream.concat(
                        table.slices().stream(), written.stream().filter(any -> !isUnknown()))
                .filter(slice -> !slice.isWhole() && slice.start(zone).isBefore(end))
                .distinct()
                .sorted()
                .toList();
        Set<Slice> anyway = Set.copyOf(
                before.map(old -> Retention.beyond(old, slices, table, zone)).orElse(List.of()));
        String edit = before.map(old -> "keep went from %s to %s".formatted(old, keep))
                .orElse("keep is " + keep);
        Retention.beyond(keep, slices, table, zone).stream()
                .filter(slice -> !anyway.contains(slice))
                .forEach(slice ->
                        guard.permits(slice, why.apply(table.receipt(slice).orElseThrow()), () -> Optional.of(edit)));
    }

    /** Returns whether {@code keep} has thinned the table, which does not say under what setting. */
    private boolean isUnknown() {
        return table.settings().keep().isEmpty()
                && table.receipts().values().stream().anyMatch(Receipt::isDropped);
    }

    /** Returns the setting for the table to remember. An unknown one is worth no commit of its own. */
    Map<String, String> toRecord(boolean commits) {
        return rules.keep()
                .filter(any -> commits || !isUnknown())
                .map(KeepPolicy::entries)
                .orElse(Map.of());
    }
}
