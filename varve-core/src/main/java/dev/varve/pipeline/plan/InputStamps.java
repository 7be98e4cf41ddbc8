package dev.varve.pipeline.plan;

import dev.varve.project.model.Input;
import dev.varve.project.model.InputTimeline;
import dev.varve.project.model.Inputs;
import dev.varve.project.model.ResolvedModel;
import dev.varve.shared.receipt.ColumnIds;
import dev.varve.shared.receipt.InputStamp;
import dev.varve.shared.receipt.Receipt;
import dev.varve.shared.receipt.TableState;
import dev.varve.shared.schema.Column;
import dev.varve.shared.schema.ColumnType;
import dev.varve.shared.schema.Schema;
import dev.varve.shared.schema.TableName;
import dev.varve.shared.text.Digest;
import dev.varve.shared.time.Slice;
import dev.varve.shared.time.Window;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Works out what a slice would read now, in the form that its receipt would keep. */
final class InputStamps {
    private final ResolvedModel resolved;
    private final Inputs inputs;
    private final Map<InputColumns, String> columns = new HashMap<>();

    /** @param awaited whether the input is optional, and reads as empty */
    private record InputColumns(InputTimeline timeline, boolean awaited) {}

    InputStamps(ResolvedModel resolved, Inputs inputs) {
        this.resolved = resolved;
        this.inputs = inputs;
    }

    InputStamp current(InputTimeline timeline, Slice slice) {
        return stamp(timeline, slice, resolved.window(timeline.input(), slice), Optional.empty());
    }

    InputStamp pinned(Input input, Slice slice, PlanScope.Pin pin) {
        return stamp(
                InputTimeline.pinned(input, pin.version(), pin.slice(), resolved.zone()),
                slice,
                window(input, slice, pin.slice()),
                Optional.of(pin.slice()));
    }

    /** Returns the stamp of a pin that an earlier run set. Its version never changes, so neither does its digest. */
    InputStamp held(Input input, Slice slice, InputStamp before) {
        return before.within(window(input, slice, before.pin().orElseThrow()));
    }

    /** Returns what a pinned slice reads. A pin on full or changed rows fixes their state, and a pin on events only limits the deliveries. */
    private Window window(Input input, Slice slice, Slice pin) {
        Window own = resolved.window(input, slice);
        return own.mode() == Window.Mode.AS_OF && input.semantics() != Input.Semantics.EVENTS
                ? Window.asOf(pin.end(resolved.zone()))
                : own;
    }

    private InputStamp stamp(InputTimeline timeline, Slice slice, Window window, Optional<Slice> pin) {
        TableName table = timeline.input().table();
        InputTimeline.Content read = timeline.read(window);
        boolean awaited =
                read.newest().isEmpty() && resolved.model().reads().optional().contains(table);
        boolean grouped = window.mode() == Window.Mode.BY && pin.isEmpty();
        String content =
                grouped ? inputs.groups().getOrDefault(table, Map.of()).getOrDefault(slice, "") : read.digest();
        return new InputStamp(
                table,
                timeline.state().version(),
                window,
                InputStamp.digest(content, columns.computeIfAbsent(new InputColumns(timeline, awaited), this::digest)),
                read.newest().map(Receipt::slice),
                read.newest().map(Receipt::version).orElse(-1L),
                pin,
                timeline.input().eventKey().map(key -> new InputStamp.EventKey(key, true)));
    }

    /** Digests the part of an input's schema that can change the slice's rows. */
    private String digest(InputColumns input) {
        Schema schema = input.timeline.schema();
        TableState state = input.timeline.state();
        // A query fails for the lack or the type of any column that it names, whether or not the values reach its
        // result.
        Predicate<String> bound = input.timeline
                .input()
                .used()
                .or(name -> resolved.names().contains(name) && !name.equals(ColumnIds.COLUMN_ORDER));
        // Where an optional input reads as empty, its first delivery changes nothing, unless it changes a type that the
        // query uses.
        String types = input.awaited
                ? schema.mapTypes(ColumnType::zoned).columns().stream()
                        .sorted(Comparator.comparing(Column::name))
                        .filter(column -> resolved.names().contains(column.name()))
                        .toList()
                        .toString()
                : state.typeIds().of(bound);
        return Digest.of(
                resolved.sensitiveColumns(input.timeline.input().table(), schema, state.addedColumns()) + types);
    }
}
