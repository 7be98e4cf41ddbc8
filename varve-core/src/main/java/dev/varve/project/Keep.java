package dev.varve.project;

import dev.varve.value.Grain;
import dev.varve.value.Span;
import java.util.List;
import java.util.Optional;

/** How long slices stay, counted back from the table's newest. */
public record Keep(Optional<Span> all, Optional<Span> monthEnds) {
    static Optional<Keep> read(Setting keep) {
        keep.allow(List.of("all", "month_ends"));
        Keep read = new Keep(
                keep.get("all").optional(Span::parse), keep.get("month_ends").optional(Span::parse));
        return read.all.isEmpty() && read.monthEnds.isEmpty() ? Optional.empty() : Optional.of(read);
    }

    /** Refuses minutes on slices of a day or more, which would drop all but the newest. */
    static void check(Setting keep, Grain grain) {
        for (Setting entry : keep.entries()) {
            Optional<Span> span = entry.optional(Span::parse);
            if (span.isPresent() && span.get().isTooFineFor(grain)) {
                throw entry.mistake("keep: " + span.get().explainTooFine());
            }
        }
    }
}
