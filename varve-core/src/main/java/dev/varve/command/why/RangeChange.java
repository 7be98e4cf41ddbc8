package dev.varve.command.why;

import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.project.model.SliceRange;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.time.Slice;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How a model's range moves as its inputs gain and lose slices. It tells with which cause a slice has come or gone. */
final class RangeChange {
    private final ResolvedModel model;
    private final List<TableChange> inputs;
    private final List<Cause> causes;
    private final Map<Integer, Optional<SliceRange>> ranges = new HashMap<>();

    /** @param inputs in the order of the model's */
    RangeChange(Differences differences, ResolvedModel model, List<TableChange> inputs) {
        this.model = model;
        this.inputs = inputs;
        this.causes = differences.inCommitOrder(Differences.union(IntStream.range(0, inputs.size())
                .boxed()
                .flatMap(at -> moving(at).map(inputs.get(at)::slice))
                .map(SliceChange::causesOfRange)));
    }

    /** Returns the slices of an input that can move the range. Any file of events may bring new times. */
    private Stream<Slice> moving(int position) {
        TableChange table = inputs.get(position);
        Input input = model.inputs().get(position);
        return table.slices().stream()
                .filter(slice -> input.isSliced() && !slice.isWhole())
                .filter(slice -> !table.isInBoth(slice) || input.semantics() == Input.Semantics.EVENTS);
    }

    /** Returns the cause after which the range holds a slice, or no longer does. It is empty if the inputs do not explain that. */
    Optional<Cause> ofChangeTo(boolean isHeld, Slice slice) {
        IntPredicate hasChanged = count -> isHeld
                == ranges.computeIfAbsent(count, this::after)
                        .filter(range -> range.contains(slice))
                        .isPresent();
        if (hasChanged.test(0) || !hasChanged.test(causes.size())) {
            return Optional.empty();
        }
        return Optional.of(causes.get(
                (int) CommitTimes.firstWhere(1, causes.size(), count -> hasChanged.test((int) count)) - 1));
    }

    private Optional<SliceRange> after(int count) {
        BitSet applied = Differences.setOf(causes.subList(0, count));
        List<InputTimeline> timelines = new ArrayList<>();
        for (int at = 0; at < inputs.size(); at++) {
            TableChange table = inputs.get(at);
            NavigableMap<Slice, Receipt> receipts =
                    new TreeMap<>(table.before().state().receipts());
            moving(at)
                    .forEach(slice -> receipts.compute(
                            slice,
                            (any, old) -> table.slice(slice)
                                    .receipt(applied)
                                    .or(() ->
                                            table.after().state().receipt(slice).filter(Receipt::isDropped))
                                    .orElse(null)));
            timelines.add(new InputTimeline(
                    model.inputs().get(at), table.before().state().withReceipts(receipts), model.zone()));
        }
        return model.kind().range(new Inputs(timelines, Map.of()).rangingOver(model.model()));
    }
}
