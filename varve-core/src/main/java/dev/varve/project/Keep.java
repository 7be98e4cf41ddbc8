package dev.varve.project;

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
}
