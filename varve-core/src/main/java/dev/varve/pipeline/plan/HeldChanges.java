package dev.varve.pipeline.plan;

import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.Slice;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The changes that a plan holds back.
 *
 * @param pending those to closed slices, which include slices that would be added or dropped
 * @param frozen those to the slices that {@code freeze_after} holds
 */
public record HeldChanges(NavigableMap<Slice, Change> pending, NavigableMap<Slice, Change> frozen) {
    public static final HeldChanges NONE =
            new HeldChanges(Collections.emptyNavigableMap(), Collections.emptyNavigableMap());

    /** @param news differs for each change that is worth telling, and is empty for one that is not */
    public record Change(String reason, String news) {}

    /** @param origins what each slice in the model's range would be made from now */
    static HeldChanges of(ModelState state, Map<Slice, Verdict> verdicts, Map<Slice, Receipt.Computed> origins) {
        HeldChanges changes = new HeldChanges(new TreeMap<>(), new TreeMap<>());
        verdicts.forEach((slice, verdict) -> {
            if (verdict instanceof Verdict.Held held && held.staleBecause().isPresent()) {
                String reason = held.staleBecause().get();
                String build = state.stored(slice).map(Receipt::buildId).orElse("none");
                if (held.hold() == Hold.CLOSED) {
                    changes.pending.put(
                            slice,
                            new Change(
                                    reason,
                                    Digest.of(build, madeFrom(state, Optional.ofNullable(origins.get(slice))))));
                } else if (held.hold() == Hold.FROZEN) {
                    // LossGuard tells of a slice that has left the range.
                    boolean isNews = origins.containsKey(slice) && !reason.equals(StaleReasons.NEW_DATE);
                    changes.frozen.put(slice, new Change(reason, isNews ? build : ""));
                }
            }
        });
        return changes;
    }

    /** Leaves out what may change every night, which is the date, and the inputs that are read as they are now. */
    private static String madeFrom(ModelState state, Optional<Receipt.Computed> origin) {
        return origin.stream()
                .flatMap(own -> own.inputs().stream())
                .filter(stamp -> stamp.window().hasEnd()
                        && state.resolved().input(stamp.table()).isSliced())
                .map(InputStamp::digest)
                .collect(Collectors.joining(" ", state.resolved().recipe().undatedHash(), ""));
    }

    /** Returns all of them, each with why its slice is stale. */
    public NavigableMap<Slice, String> reasons() {
        NavigableMap<Slice, String> reasons = new TreeMap<>();
        Stream.of(pending, frozen).forEach(some -> some.forEach((slice, change) -> reasons.put(slice, change.reason)));
        return reasons;
    }
}
