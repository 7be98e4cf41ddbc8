package dev.varve.plan;

import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.TableState;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a run asks of one table.
 *
 * @param today the run's date
 * @param horizon the later of that and the clock's. No slice past it makes older ones expire or freeze
 * @param allowsLoss whether slices may go that no run could bring back
 * @param repairs slices to do again although their receipts look right
 */
public record Scope(
        LocalDate today,
        LocalDate horizon,
        Optional<Slice> from,
        Optional<Slice> to,
        Effort effort,
        boolean allowsLoss,
        Pins pins,
        Set<Slice> repairs) {
    public enum Effort {
        STALE,
        /** The same, but a feed is asked only once in each period of its {@code poll}. */
        WATCH,
        /** What is stale, frozen or not. */
        THAW,
        FORCE
    }

    /** A slice of an input, in one version of its table. */
    public record Pin(Slice slice, TableState version) {}

    /**
     * @param release whether the pins that the slices in scope have now are lifted
     * @param renew inputs whose past is going, so that pins to them move to the same slice of the latest version
     */
    public record Pins(Map<TableName, Pin> set, boolean release, Set<TableName> renew) {
        public static final Pins UNCHANGED = new Pins(Map.of(), false, Set.of());
    }

    public static Scope erasing(LocalDate today, Set<TableName> tables, Effort effort) {
        return new Scope(
                today,
                today,
                Optional.empty(),
                Optional.empty(),
                effort,
                false,
                new Pins(Map.of(), false, tables),
                Set.of());
    }

    public static Scope everything(LocalDate today) {
        return new Scope(
                today, today, Optional.empty(), Optional.empty(), Effort.STALE, false, Pins.UNCHANGED, Set.of());
    }

    /** An ordinary run of the same date. */
    public Scope ordinary() {
        return new Scope(
                today, horizon, Optional.empty(), Optional.empty(), Effort.STALE, false, Pins.UNCHANGED, Set.of());
    }

    public Scope with(Effort other) {
        return new Scope(today, horizon, from, to, other, allowsLoss, pins, repairs);
    }

    public boolean coversAll() {
        return from.isEmpty() && to.isEmpty();
    }

    public Instant endOfHorizon(ZoneId zone) {
        return Slice.of(horizon).end(zone);
    }

    public Scope repairing(Set<Slice> slices) {
        return new Scope(today, horizon, from, to, effort, allowsLoss, pins, slices);
    }

    public boolean forces() {
        return effort == Effort.FORCE;
    }

    /** Whether any of the slice lies between {@code from} and {@code to}. */
    public boolean covers(Slice slice, ZoneId zone) {
        return from.map(first -> slice.end(zone).isAfter(first.start(zone))).orElse(true)
                && to.map(last -> slice.start(zone).isBefore(last.end(zone))).orElse(true);
    }
}
