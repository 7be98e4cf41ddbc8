package dev.varve.project;

import dev.varve.time.Grain;
import dev.varve.time.TimeSpan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** How long slices stay, counted back from the table's newest. */
public record KeepPolicy(Optional<TimeSpan> all, Optional<TimeSpan> monthEnds) {
    static Optional<KeepPolicy> read(YamlValue keep) {
        keep.allow(List.of("all", "month_ends"));
        KeepPolicy read = new KeepPolicy(
                keep.get("all").optional(TimeSpan::parse),
                keep.get("month_ends").optional(TimeSpan::parse));
        return read.all.isEmpty() && read.monthEnds.isEmpty() ? Optional.empty() : Optional.of(read);
    }

    /** The inverse of {@link #entries}. */
    public static Optional<KeepPolicy> of(Map<String, String> entries) {
        Function<String, Optional<TimeSpan>> span =
                name -> Optional.ofNullable(entries.get(name)).map(TimeSpan::parse);
        return entries.isEmpty()
                ? Optional.empty()
                : Optional.of(new KeepPolicy(span.apply("all"), span.apply("month_ends")));
    }

    /** Returns the setting as a table remembers it. */
    public Map<String, String> entries() {
        Map<String, String> entries = new TreeMap<>();
        all.ifPresent(span -> entries.put("all", span.toString()));
        monthEnds.ifPresent(span -> entries.put("month_ends", span.toString()));
        return entries;
    }

    @Override
    public String toString() {
        return entries().toString().replace("=", ": ");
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
