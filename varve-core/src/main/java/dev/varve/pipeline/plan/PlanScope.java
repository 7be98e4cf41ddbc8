package dev.varve.pipeline.plan;

import dev.varve.project.TableRules;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.time.Slice;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a run asks of one table.
 *
 * @param today the run's date
 * @param horizon the later of that and the clock's. No slice past it makes older ones expire or freeze
 */
public record PlanScope(
        LocalDate today,
        LocalDate horizon,
        Optional<Slice> from,
        Optional<Slice> to,
        Mode mode,
        Set<Consent> consents,
        Pins pins,
        Repairs repairs) {
    /** What a run may do although it would otherwise refuse. */
    public enum Consent {
        /** Slices may go that no run could bring back. */
        ALLOW_LOSS,
        /** Rows whose files are gone may stay as they are under settings that would have read them otherwise. */
        KEEP_STORED,
        /** For a plan that is never committed: stored slices are built although they are closed. */
        RECOMPUTE_CLOSED,
        /** For such a plan too: nothing is closed. */
        AS_IF_REOPENED
    }

    public enum Mode {
        STALE,
        /** Stale slices are rebuilt, and a feed is read only once in each period of its {@code poll}. */
        WATCH,
        /** Stale slices are taken from a build cache where they can be, and rebuilt otherwise. */
        MOSTLY_CACHED,
        FORCE
    }

    /** A slice of an input, in one version of its table. */
    public record Pin(Slice slice, TableState version) {}

    /** @param release whether the pins that the slices in scope have now are lifted */
    public record Pins(Map<TableName, Pin> set, boolean release) {
        public static final Pins UNCHANGED = new Pins(Map.of(), false);
    }

    public static PlanScope everything(LocalDate today) {
        return new PlanScope(
                today, today, Optional.empty(), Optional.empty(), Mode.STALE, Set.of(), Pins.UNCHANGED, Repairs.none());
    }

    /** An ordinary run of the same date. */
    public PlanScope ordinary() {
        return new PlanScope(
                today,
                horizon,
                Optional.empty(),
                Optional.empty(),
                Mode.STALE,
                Set.of(),
                Pins.UNCHANGED,
                Repairs.none());
    }

    public PlanScope with(Repairs other) {
        return new PlanScope(today, horizon, from, to, mode, consents, pins, other);
    }

    public PlanScope with(Consent consent) {
        return new PlanScope(
                today, horizon, from, to, mode, EnumSet.of(consent, consents.toArray(Consent[]::new)), pins, repairs);
    }

    public PlanScope with(Mode other) {
        return new PlanScope(today, horizon, from, to, other, consents, pins, repairs);
    }

    /** Returns the scope for a second plan within the same run, which forces and pins nothing. */
    public PlanScope again() {
        return new PlanScope(today, horizon, from, to, Mode.STALE, consents, Pins.UNCHANGED, Repairs.none());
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
        return with(repairs.plus(slices));
    }

    /** A slice that {@code keep} has dropped comes back only by force, once its table has no {@code keep}. */
    boolean leavesDropped(@Nullable Receipt receipt, TableRules rules) {
        return receipt != null
                && receipt.isDropped()
                && !(forces() && rules.keep().isEmpty());
    }

    public boolean forces() {
        return mode == Mode.FORCE;
    }

    /** Returns whether a slice may have fewer rows than {@code max_drop} allows, because that is what the command is for. */
    public boolean acceptsDrop(Slice slice, ZoneId zone) {
        return !repairs.trustsStoredRows() || (forces() && covers(slice, zone));
    }

    /** Returns whether any of the slice lies between {@code from} and {@code to}. */
    public boolean covers(Slice slice, ZoneId zone) {
        return from.map(first -> slice.end(zone).isAfter(first.start(zone))).orElse(true)
                && to.map(last -> slice.start(zone).isBefore(last.end(zone))).orElse(true);
    }
}
