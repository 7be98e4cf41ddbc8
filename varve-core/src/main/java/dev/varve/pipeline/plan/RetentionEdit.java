package dev.varve.pipeline.plan;

import dev.varve.project.KeepPolicy;
import dev.varve.project.TableRules;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Slice;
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
record RetentionEdit(TableRules rules, TableState table, ZoneId zone) {
    /**
     * @param written the slices that the run is about to write
     * @param reach as for {@link KeepPolicy#expired}
     */
    void guard(List<Slice> written, Supplier<Instant> reach, Function<Receipt, Optional<Hold>> why, LossGuard guard) {
        Optional<KeepPolicy> before = KeepPolicy.of(table.settings().keep());
        if (rules.keep().isEmpty()
                || rules.keep().equals(before)
                || table.slices().isEmpty()) {
            return;
        }
        KeepPolicy keep = rules.keep().get();
        Instant end = reach.get();
        List<Slice> slices = Stream.concat(table.slices().stream(), written.stream())
                .filter(slice -> !slice.isWhole() && slice.start(zone).isBefore(end))
                .distinct()
                .sorted()
                .toList();
        Set<Slice> anyway =
                Set.copyOf(before.map(old -> old.beyond(slices, table, zone)).orElse(List.of()));
        String edit = before.map(old -> "keep went from %s to %s".formatted(old, keep))
                .orElse("keep is " + keep);
        keep.beyond(slices, table, zone).stream()
                .filter(slice -> !anyway.contains(slice))
                .forEach(slice ->
                        guard.permits(slice, why.apply(table.receipt(slice).orElseThrow()), () -> Optional.of(edit)));
    }

    /** Returns the setting for the table to remember. */
    Map<String, String> toRecord() {
        return rules.keep().map(KeepPolicy::entries).orElse(Map.of());
    }
}
