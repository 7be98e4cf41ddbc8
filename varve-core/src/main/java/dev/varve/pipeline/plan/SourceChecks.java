package dev.varve.pipeline.plan;

import dev.varve.project.Source;
import dev.varve.project.model.Blocker;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.RecipeCodec;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.List;
import java.util.Optional;

/**
 * What a source's checks use besides the delivery: other tables, macros and variables. A delivery's receipt keeps it, and the delivery is loaded again when
 * it changes.
 */
public final class SourceChecks {
    private final ResolvedModel resolved;
    private final Inputs inputs;
    private final InputStamps stamps;

    /** @param resolved from {@link Source#checksAsModel} */
    public SourceChecks(ResolvedModel resolved, Inputs inputs) {
        this.resolved = resolved;
        this.inputs = inputs;
        this.stamps = new InputStamps(resolved, inputs);
    }

    /** Returns what the checks of a delivery would use now, or empty if they need nothing but its rows. */
    public Optional<Receipt.Computed> usedBy(Slice slice) {
        if (inputs.timelines().isEmpty() && !RecipeCodec.hasGlobals(resolved.recipe())) {
            return Optional.empty();
        }
        return Optional.of(new Receipt.Computed(
                resolved.recipe().hash(),
                inputs.timelines().stream()
                        .map(timeline -> stamps.current(timeline, slice))
                        .toList(),
                false));
    }

    /** Returns why a delivery cannot be checked now. */
    public Optional<Blocker> blocker(Slice slice) {
        for (InputTimeline timeline : inputs.timelines()) {
            Window window = resolved.window(timeline.input(), slice);
            Optional<Blocker> blocker = timeline.blocker(window);
            if (blocker.isPresent()) {
                return blocker;
            }
            if (timeline.delivered().isEmpty() || timeline.read(window).touchesDropped()) {
                return Optional.of(new Blocker(
                        Blocker.Cause.WAITING,
                        (timeline.delivered().isEmpty()
                                        ? "%s, which its checks read, has nothing yet"
                                        : "keep has dropped what its checks would read of %s")
                                .formatted(timeline.input().table())));
            }
        }
        return Optional.empty();
    }

    /** Returns why a stored delivery must be checked again. One whose tables {@code keep} has thinned stays as it is. */
    Optional<String> stale(Receipt receipt) {
        Optional<Receipt.Computed> now = usedBy(receipt.slice());
        List<InputStamp> reads = now.map(Receipt.Computed::inputs).orElse(List.of());
        if (receipt.isDropped()
                || reads.stream()
                        .anyMatch(stamp ->
                                inputs.of(stamp.table()).read(stamp.window()).touchesDropped())) {
            return Optional.empty();
        }
        if (!now.map(Receipt.Computed::recipe).equals(receipt.checked().map(Receipt.Computed::recipe))) {
            return Optional.of("what its checks use was edited");
        }
        return reads.stream()
                .filter(stamp -> receipt.checked().orElseThrow().inputs().stream()
                        .noneMatch(old -> old.table().equals(stamp.table())
                                && old.digest().equals(stamp.digest())))
                .findFirst()
                .map(stamp -> stamp.table() + ", which its checks read, changed");
    }
}
