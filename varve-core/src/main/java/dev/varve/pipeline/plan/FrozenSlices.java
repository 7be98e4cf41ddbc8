package dev.varve.pipeline.plan;

import dev.varve.shared.receipt.AppliedSettings;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.TimeSpan;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Which slices {@code freeze_after} holds, by the settings that the table was last written under and by today's.
 *
 * @param before the last instant at which a slice that was frozen begins; {@link Instant#MIN} if none was
 * @param now the same by today's settings
 */
record FrozenSlices(AppliedSettings applied, Optional<TimeSpan> setting, Instant before, Instant now, ZoneId zone) {
    /** @param newest the slice that is counted back from; asked for only if anything can be frozen */
    static FrozenSlices of(
            AppliedSettings applied, Optional<TimeSpan> setting, Supplier<Optional<Slice>> newest, ZoneId zone) {
        Optional<Slice> from =
                setting.isPresent() || applied.freezeAfter().isPresent() ? newest.get() : Optional.empty();
        Function<Optional<TimeSpan>, Instant> boundary =
                span -> span.flatMap(length -> from.map(slice -> length.before(slice.start(zone), zone)))
                        .orElse(Instant.MIN);
        Instant before = Collections.max(List.of(
                boundary.apply(applied.freezeAfter()), applied.frozenThrough().orElse(Instant.MIN)));
        return new FrozenSlices(
                applied,
                setting,
                before,
                setting.equals(applied.freezeAfter()) ? before : boundary.apply(setting),
                zone);
    }

    boolean isFrozen(Slice slice) {
        return isWithin(slice, now);
    }

    /** Returns whether the settings that the table was last written under freeze it. */
    boolean wasFrozen(Slice slice) {
        return isWithin(slice, before);
    }

    private boolean isWithin(Slice slice, Instant boundary) {
        return !slice.isWhole() && !slice.start(zone).isAfter(boundary);
    }

    /** Describes the edit that has unfrozen slices. */
    String edit() {
        String old = applied.freezeAfter().map(TimeSpan::toString).orElse("");
        return setting.map(span -> "freeze_after went from %s to %s".formatted(old, span))
                .orElse("freeze_after: " + old + " is gone");
    }

    /**
     * Returns the settings to store with the table after a plan.
     *
     * @param complete whether the plan covers every slice. Only then is a new {@code freeze_after} recorded
     * @param drops whether slices go, after which there may be no newest one that keeps the others frozen
     */
    AppliedSettings after(boolean complete, boolean drops) {
        if (setting.equals(applied.freezeAfter())
                || (!complete && applied.freezeAfter().isPresent())) {
            return AppliedSettings.ofModel(
                    applied.freezeAfter(),
                    drops && !before.equals(Instant.MIN) ? Optional.of(before) : applied.frozenThrough());
        }
        return AppliedSettings.ofModel(
                setting, drops && !now.equals(Instant.MIN) ? Optional.of(now) : Optional.empty());
    }
}
