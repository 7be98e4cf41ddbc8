package dev.varve.project.model;

import dev.varve.project.Model;
import dev.varve.shared.time.Slice;
import java.time.ZoneId;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** For each slice, the query over its inputs as of that slice. */
record SnapshotKind(Model model, ZoneId zone) implements ModelKind {
    @Override
    public Optional<SliceRange> range(Inputs inputs) {
        NavigableSet<Slice> dates = new TreeSet<>();
        NavigableSet<Slice> firsts = new TreeSet<>();
        for (InputTimeline timeline : inputs.sliced()) {
            List<Slice> delivered = timeline.delivered().stream()
                    .map(slice -> model.grain().at(slice.start(zone), zone))
                    .toList();
            dates.addAll(delivered);
            if (!delivered.isEmpty()
                    && !model.reads().optional().contains(timeline.input().table())) {
                firsts.add(delivered.get(0));
            }
        }
        return SliceRange.spanning(dates)
                .map(range -> firsts.isEmpty() ? range : range.from(firsts.last()))
                .map(range -> model.schedule().sparse() ? range.only(dates) : range);
    }

    @Override
    public Input.Semantics asInput() {
        return Input.Semantics.FULL;
    }

    @Override
    public boolean waitsForAllInputs() {
        return true;
    }
}
