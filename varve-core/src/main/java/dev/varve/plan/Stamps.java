package dev.varve.plan;

import dev.varve.model.Blueprint;
import dev.varve.model.Input;
import dev.varve.model.Inputs;
import dev.varve.model.Timeline;
import dev.varve.value.Column;
import dev.varve.value.ColumnType;
import dev.varve.value.Digest;
import dev.varve.value.InputStamp;
import dev.varve.value.Receipt;
import dev.varve.value.Schema;
import dev.varve.value.Slice;
import dev.varve.value.TableName;
import dev.varve.value.Window;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Works out what a slice would read now, in the form that its receipt would keep. */
final class Stamps {
    private final Blueprint blueprint;
    private final Inputs inputs;
    private final Map<Shape, String> columns = new HashMap<>();

    /** @param awaited whether the input is optional, and reads as empty */
    private record Shape(Timeline timeline, boolean awaited) {}

    Stamps(Blueprint blueprint, Inputs inputs) {
        this.blueprint = blueprint;
        this.inputs = inputs;
    }

    InputStamp current(Timeline timeline, Slice slice) {
        return stamp(timeline, slice, blueprint.window(timeline.input(), slice), Optional.empty());
    }

    InputStamp pinned(Input input, Slice slice, Scope.Pin pin) {
        return stamp(
                Timeline.pinned(input, pin.version(), pin.slice(), blueprint.zone()),
                slice,
                window(input, slice, pin.slice()),
                Optional.of(pin.slice()));
    }

    /** A pin that was set earlier. Its version never changes, so neither does its digest. */
    InputStamp held(Input input, Slice slice, InputStamp before) {
        return new InputStamp(
                before.table(),
                before.tableVersion(),
                window(input, slice, before.pin().orElseThrow()),
                before.digest(),
                before.newest(),
                before.newestVersion(),
                before.pin());
    }

    /** A pin on a state means that state, whatever the slice; a pin on events only limits the deliveries. */
    private Window window(Input input, Slice slice, Slice pin) {
        Window own = blueprint.window(input, slice);
        return own.mode() == Window.Mode.AS_OF && input.nature() != Input.Nature.EVENTS
                ? Window.asOf(pin.end(blueprint.zone()))
                : own;
    }

    private InputStamp stamp(Timeline timeline, Slice slice, Window window, Optional<Slice> pin) {
        TableName table = timeline.input().table();
        Timeline.Reading reading = timeline.read(window);
        boolean awaited = reading.newest().isEmpty()
                && blueprint.model().reads().optional().contains(table);
        boolean grouped = window.mode() == Window.Mode.BY && pin.isEmpty();
        String content =
                grouped ? inputs.groups().getOrDefault(table, Map.of()).getOrDefault(slice, "") : reading.content();
        return new InputStamp(
                table,
                timeline.state().version(),
                window,
                InputStamp.digest(content, columns.computeIfAbsent(new Shape(timeline, awaited), this::digest)),
                reading.newest().map(Receipt::slice),
                reading.newest().map(Receipt::version).orElse(-1L),
                pin);
    }

    /** As much of the input's schema as can change the slice's rows. */
    private String digest(Shape input) {
        Schema schema = input.timeline.schema();
        // Where an optional input reads as empty, its first delivery changes nothing, unless it changes a type that the
        // query uses.
        String types = input.awaited
                ? schema.mapTypes(ColumnType::zoned).columns().stream()
                        .sorted(Comparator.comparing(Column::name))
                        .filter(column -> blueprint.names().contains(column.name()))
                        .toList()
                        .toString()
                : input.timeline.state().generation();
        return Digest.of(blueprint.heeded(schema, input.timeline.state().addedColumns()) + types);
    }
}
