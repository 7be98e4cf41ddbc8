package dev.varve.project;

import dev.varve.shared.receipt.TableState;
import dev.varve.shared.time.Grain;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.TimeSpan;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.IntStream;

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

    /** Returns the expired slices, counted back from the newest that begins before {@code reach}. That slice, later slices and pinned slices never expire. */
    public List<Slice> expired(TableState table, Instant reach, ZoneId zone) {
        List<Slice> slices = table.slices().stream()
                .filter(slice -> slice.start(zone).isBefore(reach))
                .toList();
        // Slices that an edit has added could push out real ones, and the edit may yet be taken back.
        return table.settings().editedAt().isPresent() ? List.of() : beyond(slices, table, zone);
    }

    /** Returns those of the slices, which are in order, that lie too far behind the last of them. */
    public List<Slice> beyond(List<Slice> slices, TableState table, ZoneId zone) {
        if (slices.isEmpty()) {
            return List.of();
        }
        Instant end = slices.get(slices.size() - 1).end(zone);
        BiPredicate<Optional<TimeSpan>, Slice> within =
                (span, slice) -> span.filter(length -> !slice.start(zone).isBefore(length.before(end, zone)))
                        .isPresent();
        Function<Slice, Slice> month = slice -> Grain.MONTH.at(slice.start(zone), zone);
        return IntStream.range(0, slices.size() - 1)
                .filter(i -> {
                    Slice slice = slices.get(i);
                    boolean endsMonth = !month.apply(slice).equals(month.apply(slices.get(i + 1)));
                    return !within.test(all, slice) && !(endsMonth && within.test(monthEnds, slice));
                })
                .mapToObj(slices::get)
                .filter(slice -> table.receipt(slice)
                        .filter(receipt -> !receipt.isPinned())
                        .isPresent())
                .toList();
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
