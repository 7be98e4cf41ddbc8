package dev.varve.project.model;

import static java.util.stream.Collectors.toCollection;

import dev.varve.project.Model;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.time.ZoneId;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** For each slice of the input that it follows, the query over that slice's stored rows, and other inputs as of it. */
record AppendKind(Model model, ZoneId zone) implements ModelKind {
    @Override
    public Optional<SliceRange> range(Inputs inputs) {
        NavigableSet<Slice> slices = inputs.of(model.reads().follows().orElseThrow()).delivered().stream()
                .map(slice -> model.grain().at(slice.start(zone), zone))
                .collect(toCollection(TreeSet::new));
        return SliceRange.spanning(slices).map(range -> range.only(slices));
    }

    @Override
    public Window window(Input input, Slice slice, ZoneId zone) {
        return model.reads().follows().equals(Optional.of(input.table()))
                ? Window.of(Window.Mode.STORED, slice, zone)
                : Window.asOf(slice.end(zone));
    }

    @Override
    public Input.Semantics asInput() {
        return Input.Semantics.TIMED;
    }
}
