package dev.varve.project.model;

import dev.varve.project.Model;
import dev.varve.shared.sql.Relation;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.ZoneId;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** For each slice, the query over the events of that slice, and other inputs as of it. */
record IntervalKind(Model model, ZoneId zone) implements ModelKind {
    @Override
    public Optional<SliceRange> range(Inputs inputs) {
        List<InputTimeline> timed = inputs.timelines().stream()
                .filter(timeline -> timeline.input().hasEvents()
                        && model.reads().by(timeline.input().table()).isEmpty())
                .toList();
        if (timed.isEmpty() && inputs.groups().isEmpty()) {
            return new SnapshotKind(model, zone).range(inputs);
        }
        NavigableSet<Slice> slices = new TreeSet<>();
        timed.forEach(timeline ->
                timeline.eventTimes().forEach(time -> slices.add(model.grain().at(time, zone))));
        inputs.groups().values().forEach(groups -> slices.addAll(groups.keySet()));
        return SliceRange.spanning(slices).map(range -> model.schedule().sparse() ? range.only(slices) : range);
    }

    @Override
    public Window window(Input input, Slice slice, ZoneId zone) {
        return input.hasEvents() ? Window.of(Window.Mode.EVENTS, slice, zone) : Window.asOf(slice.end(zone));
    }

    @Override
    public Relation rowsOfSlice(Relation query, Slice slice) {
        return model.options()
                .timeColumn()
                .map(column -> InputRows.during(Window.of(Window.Mode.EVENTS, slice, zone), column, query))
                .orElse(query);
    }

    @Override
    public Input.Semantics asInput() {
        return Input.Semantics.TIMED;
    }

    @Override
    public boolean goesByEventTime() {
        return true;
    }
}
