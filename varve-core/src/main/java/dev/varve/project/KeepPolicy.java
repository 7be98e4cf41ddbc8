package dev.varve.project;

import dev.varve.time.Grain;
import dev.varve.time.TimeSpan;
import java.util.List;
import java.util.Optional;

/** How long slices stay, counted back from the table's newest. */
public record KeepPolicy(Optional<TimeSpan> all, Optional<TimeSpan> monthEnds) {
    static Optional<KeepPolicy> read(YamlValue keep) {
        keep.allow(List.of("all", "month_ends"));
        KeepPolicy read = new KeepPolicy(
                keep.get("all").optional(TimeSpan::parse),
                keep.get("month_ends").optional(TimeSpan::parse));
        return read.all.isEmpty() && read.monthEnds.isEmpty() ? Optional.empty() : Optional.of(read);
    }

    /** Refuses minutes on slices of a day or more, which would drop all but the newest. */
    static void check(YamlValue keep, Grain grain) {
        for (YamlValue entry : keep.entries()) {
            Optional<TimeSpan> span = entry.optional(TimeSpan::parse);
            if (span.isPresent() && span.get().isTooFineFor(grain)) {
                throw entry.error("keep: " + span.get().explainTooFine());
            }
        }
    }
}
