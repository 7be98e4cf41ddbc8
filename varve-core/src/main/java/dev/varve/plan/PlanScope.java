package dev.varve.plan;

import static java.util.stream.Collectors.toSet;

import dev.varve.receipt.TableState;
import dev.varve.schema.TableName;
import dev.varve.time.Slice;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a run asks of one table.
 *
 * @param today the run's date
 * @param horizon the later of that and the clock's. No slice past it makes older ones expire or freeze
 *
 * @param repairs slices to do again although their receipts look right
 */
public record PlanScope(
        LocalDate today,
        LocalDate horizon,
        Optional<Slice> from,
        Optional<Slice> to,
        Mode mode,
        Set<Consent> consents,
        Pins pins,
        Set<Slice> repairs) {

    /** What a run may do although it would otherwise refuse. */
    public enum Consent {
        /** Slices may go that no run could bring back. */
        ALLOW_LOSS,
        /** Rows whose files are gone may stay as they are under settings that would have read them otherwise. */
        KEEP_STORED
    }

    public enum Mode {
        STALE,
        /** Stale slices are rebuilt, and a feed is read only once in each period of its {@code poll}. */
        WATCH,
        /** Stale slices are adopted from an environment where they can be, and rebuilt otherwise. */
        ADOPT,
        /** The slices to repair may hold erased rows, and are rebuilt even if they are frozen. */
        ERASE,
        FORCE
    }

    /** A slice of an input, in one version of its table. */
    public record Pin(Slice slice, TableState version) {}

    /**
     * @param release whether the pins that the slices in scope have now are lifted
     * @param renew inputs whose old versions are about to be deleted. The pins of the slices to repair move to the same slice of the latest version
     */
    public record Pins(Map<TableName, Pin> set, boolean release, Set<TableName> renew) {
        public static final Pins UNCHANGED = new Pins(Map.of(), false, Set.of());
    }

    public static PlanScope erasing(LocalDate today, Set<TableName> tables, Set<Slice> repairs) {
        return new PlanScope(
                today,
                today,
                Optional.empty(),
                Optional.empty(),
                Mode.ERASE,
                Set.of(),
                new Pins(Map.of(), false, tables),
                repairs);
    }

    public static PlanScope everything(LocalDate today) {
        return new PlanScope(
                today, today, Optional.empty(), Optional.empty(), Mode.STALE, Set.of(), Pins.UNCHANGED, Set.of());
    }

    /** An ordinary run of the same date. */
    public PlanScope ordinary() {
        return new PlanScope(
                today, horizon, Optional.empty(), Optional.empty(), Mode.STALE, Set.of(), Pins.UNCHANGED, Set.of());
    }

    public PlanScope with(Mode other) {
        return new PlanScope(today, horizon, from, to, other, consents, pins, repairs);
    }

    /** Returns the scope for a second plan within the same run, which forces and pins nothing. */
    public PlanScope again() {
        return new PlanScope(today, horizon, from, to, Mode.STALE, consents, Pins.UNCHANGED, Set.of());
    }

    public boolean allowsLoss() {
        return consents.contains(Consent.ALLOW_LOSS);
    }

    public boolean coversAll() {
        return from.isEmpty() && to.isEmpty();
    }

    public Instant endOfHorizon(ZoneId zone) {
        return Slice.of(horizon).end(zone);
    }

    public PlanScope repairing(Set<Slice> slices) {
        return new PlanScope(
                today,
                horizon,
                from,
                to,
                mode,
                consents,
                pins,
                Stream.concat(repairs.stream(), slices.stream()).collect(toSet()));
    }

    public boolean erases() {
        return mode == Mode.ERASE;
    }

    /** Returns whether an erase needs this slice to be built, whatever holds it. */
    public boolean thaws(Slice slice) {
        return erases() && repairs.contains(slice);
    }

    public boolean forces() {
        return mode == Mode.FORCE;
    }

    /** Returns whether a slice may have fewer rows than {@code max_drop} allows, because that is what the command is for. */
    public boolean acceptsDrop(Slice slice, ZoneId zone) {
        return erases() || (forces() && covers(slice, zone));
    }

    /** Returns whether any of the slice lies between {@code from} and {@code to}. */
    public boolean covers(Slice slice, ZoneId zone) {
        return from.map(first -> slice.end(zone).isAfter(first.start(zone))).orElse(true)
                && to.map(last -> slice.start(zone).isBefore(last.end(zone))).orElse(true);
    }
}
