package dev.varve.plan;

import dev.varve.project.KeepPolicy;
import dev.varve.project.TableRules;
import dev.varve.receipt.Receipt;
import dev.varve.receipt.TableState;
import dev.varve.time.Grain;
import dev.varve.time.Slice;
import dev.varve.time.TimeSpan;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies {@code keep}. */
public final class Retention {
    private Retention() {}

    /**
     * Returns the expired slices, counted back from the newest that begins before {@code reach}. That slice, later slices and pinned slices
     * never expire.
     */
    public static List<Slice> expired(KeepPolicy keep, TableState table, Instant reach, ZoneId zone) {
        List<Slice> slices = table.slices().stream()
                .filter(slice -> slice.start(zone).isBefore(reach))
                .toList();
        // Slices that an edit has added could push out real ones, and the edit may yet be taken back.
        return table.settings().editedAt().isPresent() ? List.of() : beyond(keep, slices, table, zone);
    }

    /** Returns those of the slices, which are in order, that lie too far behind the last of them. */
    static List<Slice> beyond(KeepPolicy keep, List<Slice> slices, TableState table, ZoneId zone) {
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
                    return !within.test(keep.all(), slice) && !(endsMonth && within.test(keep.monthEnds(), slice));
                })
                .mapToObj(slices::get)
                .filter(slice -> table.receipt(slice)
                        .filter(receipt -> !receipt.isPinned())
                        .isPresent())
                .toList();
    }

    /** A dropped slice comes back only by force, once the table has no {@code keep}. */
    static boolean staysDropped(@Nullable Receipt receipt, TableRules rules, PlanScope scope) {
        return receipt != null
                && receipt.isDropped()
                && !(scope.forces() && rules.keep().isEmpty());
    }
}
